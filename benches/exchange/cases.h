/* The cases of the exchange suites. Every rank draws the same ones. */
#ifndef BENCH_EXCHANGE_CASES_H
#define BENCH_EXCHANGE_CASES_H

#include "harness/options.h"
#include "harness/report.h"

typedef enum { BCAST, REDUCE, FETCH, OPERATION_COUNT } Operation;
typedef enum { MESH, RANDOM, GRID, PATTERN_COUNT } Pattern;

enum { WIDEST_BLOCK = 5, CASE_LABEL_COUNT = 4 };

typedef struct {
  Operation operation;
  Pattern pattern;
  int block;   /* doubles in a unit */
  int entries; /* edges on each rank; a grid only comes close */
  uint64_t seed;
} Case;

extern const char *const CASE_LABELS[CASE_LABEL_COUNT];

Case *draw_cases(const Options *, int count);

/* Fills in the name and the labels. */
void describe_case(const Case *, int edge_count, const char *shape, Row *);

#endif
