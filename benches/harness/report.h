/* Runs the cases of a suite and reports them: a line each, geometric means, and the worst cases measured again. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdbool.h>

#include "options.h"

enum { MOST_LABELS = 6, MOST_COLUMNS = 16 };

typedef struct {
  const char *heading;
  int decimals;
  bool averaged;
  enum { UNJUDGED, AT_LEAST, AT_MOST } judged; /* a judged column gets a list of its worst cases */
  double limit;
} Column;

typedef struct {
  char name[96];
  const char *labels[MOST_LABELS]; /* static strings by which cases are grouped; the first is the size class */
  double values[MOST_COLUMNS];     /* NaN where there is no figure */
} Row;

typedef struct {
  const char *name, *legend;
  const char *const *labels;
  int label_count;
  const Column *columns;
  int column_count;
  void (*measure)(void *context, int index, int effort, Row *); /* may be called again for one index */
} Suite;

void run_and_report(const Suite *, void *context, int case_count, const Options *);

#endif
