/* The command line, which all suites share. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *suite;                           /* null for all */
  const char *ops, *types, *blocks, *patterns; /* comma-separated names; null for all */
  long fewest_entries, most_entries;           /* 0 for the suite's own range */
  uint64_t seed;
  int cases;     /* 0 for the suite's default */
  int only_case; /* 0 for all */
  int worst;
  const char *csv_prefix;
} Options;

/* `usage` describes the program's own filters. */
Options parse_options(int argc, char **argv, const char *usage);

/* The size of the sample: small by default when there is a filter, so that a narrow run takes seconds. */
int sample_size(const Options *, int unfiltered);

/* Marks the names that a filter lists, or all if it is null. Dies on a name that is not among them. */
void apply_filter(const char *filter, const char *what, const char *const *names, int count, bool *chosen);

#endif
