/* Index lists, drawn from a seed. */
#ifndef BENCH_LAYOUT_H
#define BENCH_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "harness/random.h"

typedef enum { STEP, BACKSTEP, FACE2, FACE3, BOX2, BOX3, RUNS, RANDOM, PATTERN_COUNT } Pattern;

extern const char *const PATTERN_NAMES[PATTERN_COUNT];

typedef struct {
  Pattern pattern;
  long count;
  long span; /* every index is below this; for RUNS only roughly */
  long start, length[3], step[3]; /* regular patterns: three nested loops, the innermost first */
  long longest_gap;               /* RUNS */
  uint64_t seed;                  /* RUNS and RANDOM */
} Layout;

/* Grids come only near `count`. */
Layout draw_layout(Pattern, long count, Random *);

bool layout_is_regular(const Layout *);
void layout_indices(const Layout *, int *indices);
void layout_describe(const Layout *, char *text, size_t capacity);

#endif
