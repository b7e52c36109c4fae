#include "report.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stats.h"
#include "timing.h"
#include "util.h"

enum { NAME_WIDTH = 52, CLASS_WIDTH = 9, GROUP_WIDTH = 18, REPEAT_EFFORT = 3 };

typedef struct {
  int index;
  Row first;
  Row repeat; /* kept apart: means that took second tries of only the bad cases would flatter us */
  bool repeated;
  double badness;
} Result;

typedef struct {
  const Suite *suite;
  void *context;
  Result *results;
  int count;
} Report;

static int column_width(const Column *column) { return (int)fmax(8, (double)strlen(column->heading)); }

static void print_value(const Column *column, double value) {
  if (isnan(value)) printf(" %*s", column_width(column), "-");
  else if (isinf(value)) printf(" %*s", column_width(column), "never");
  else printf(" %*.*f", column_width(column), column->decimals, value);
}

static void print_headings(const Suite *suite, bool only_averaged) {
  for (const Column *column = suite->columns; column < suite->columns + suite->column_count; column++)
    if (column->averaged || !only_averaged) printf(" %*s", column_width(column), column->heading);
}

static void print_case_headings(const Suite *suite) {
  printf("%4s %-*s %-*s", "case", NAME_WIDTH, "", CLASS_WIDTH, suite->labels[0]);
  print_headings(suite, false);
  putchar('\n');
}

static void print_case(const Suite *suite, int index, const Row *row) {
  printf("%4d %-*s %-*s", index + 1, NAME_WIDTH, row->name, CLASS_WIDTH, row->labels[0]);
  for (int c = 0; c < suite->column_count; c++) print_value(&suite->columns[c], row->values[c]);
}

static FILE *open_csv(const Suite *suite, const char *prefix) {
  char *path;
  if (asprintf(&path, "%s-%s.csv", prefix, suite->name) < 0) die("no memory for a file name");
  FILE *csv = fopen(path, "w");
  if (!csv) die("cannot write %s: %s", path, strerror(errno));
  free(path);
  fputs("seed,case,name", csv);
  for (int l = 0; l < suite->label_count; l++) fprintf(csv, ",%s", suite->labels[l]);
  for (int c = 0; c < suite->column_count; c++) fprintf(csv, ",%s", suite->columns[c].heading);
  fputc('\n', csv);
  return csv;
}

static void write_csv(FILE *csv, const Suite *suite, uint64_t seed, const Result *result) {
  fprintf(csv, "%llu,%d,%s", (unsigned long long)seed, result->index + 1, result->first.name);
  for (int l = 0; l < suite->label_count; l++) fprintf(csv, ",%s", result->first.labels[l]);
  for (int c = 0; c < suite->column_count; c++) {
    fputc(',', csv);
    if (!isnan(result->first.values[c])) fprintf(csv, "%.7g", result->first.values[c]);
  }
  fputc('\n', csv);
}

/* The first value of a label that sorts after `previous`, or null. */
static const char *next_value(const Report *report, int label, const char *previous) {
  const char *next = NULL;
  for (int r = 0; r < report->count; r++) {
    const char *value = report->results[r].first.labels[label];
    if (strverscmp(value, previous) > 0 && (!next || strverscmp(value, next) < 0)) next = value;
  }
  return next;
}

/* A null class or value stands for all. */
static void print_group(const Report *report, const char *class, int label, const char *value) {
  const Suite *suite = report->suite;
  GeometricMean means[MOST_COLUMNS] = {{0}};
  int cases = 0;
  for (int r = 0; r < report->count; r++) {
    const Row *row = &report->results[r].first;
    if ((class && strcmp(row->labels[0], class)) || (value && strcmp(row->labels[label], value))) continue;
    cases++;
    for (int c = 0; c < suite->column_count; c++) geometric_add(&means[c], row->values[c]);
  }
  if (!cases) return;
  printf("  %-8s %-*s %5d", suite->labels[label], GROUP_WIDTH - 9, value ? value : "all", cases);
  for (int c = 0; c < suite->column_count; c++)
    if (suite->columns[c].averaged) print_value(&suite->columns[c], geometric_mean(means[c]));
  putchar('\n');
}

static void print_mean_headings(const Suite *suite, const char *scope) {
  printf("\nGeometric means, %s\n  %-*s %5s", scope, GROUP_WIDTH, "", "cases");
  print_headings(suite, true);
  putchar('\n');
}

static void print_groups(const Report *report, const char *class, int label) {
  for (const char *value = ""; (value = next_value(report, label, value));) print_group(report, class, label, value);
}

static void print_means(const Report *report) {
  const Suite *suite = report->suite;
  for (const char *class = ""; (class = next_value(report, 0, class));) {
    print_mean_headings(suite, class);
    for (int label = 1; label < suite->label_count; label++) print_groups(report, class, label);
  }
  print_mean_headings(suite, suite->name);
  for (int label = 1; label < suite->label_count; label++) print_groups(report, NULL, label);
  print_groups(report, NULL, 0);
  print_group(report, NULL, 0, NULL);
}

/* Positive where the value misses the column's limit. */
static double badness(const Column *column, double value) {
  if (isnan(value)) return -INFINITY;
  return column->judged == AT_LEAST ? column->limit - value : value - column->limit;
}

static int worst_first(const void *left, const void *right) {
  double a = ((const Result *)left)->badness, b = ((const Result *)right)->badness;
  return (a < b) - (a > b);
}

static void print_worst(Report *report, int c, int wanted) {
  const Suite *suite = report->suite;
  const Column *column = &suite->columns[c];
  int figures = 0, misses = 0;
  for (Result *result = report->results; result < report->results + report->count; result++) {
    result->badness = badness(column, result->first.values[c]);
    figures += !isnan(result->first.values[c]);
    misses += result->badness > 0;
  }
  if (!figures) return;
  printf("\n%s is %s %g in %d of %d cases.\n", column->heading, column->judged == AT_LEAST ? "below" : "above",
         column->limit, misses, figures);
  int shown = wanted < figures ? wanted : figures;
  if (!shown) return;

  qsort(report->results, (size_t)report->count, sizeof(Result), worst_first);
  for (Result *result = report->results; result < report->results + shown; result++) {
    if (!result->repeated) suite->measure(report->context, result->index, REPEAT_EFFORT, &result->repeat);
    result->repeated = true;
    result->badness = badness(column, result->repeat.values[c]);
  }
  qsort(report->results, (size_t)shown, sizeof(Result), worst_first);
  puts("The worst, measured again:");
  print_case_headings(suite);
  for (Result *result = report->results; result < report->results + shown; result++) {
    print_case(suite, result->index, &result->repeat);
    printf("  (first %.*f)\n", column->decimals, result->first.values[c]);
  }
}

void run_and_report(const Suite *suite, void *context, int case_count, const Options *options) {
  const double start = now_ns();
  Report report = {suite, context, allocate((size_t)case_count, sizeof(Result)), 0};
  FILE *csv = options->csv_prefix ? open_csv(suite, options->csv_prefix) : NULL;

  printf("\n== %s ==\n%s\n", suite->name, suite->legend);
  print_case_headings(suite);
  for (int index = options->only_case ? options->only_case - 1 : 0; index < case_count; index++) {
    Result *result = &report.results[report.count++];
    result->index = index;
    suite->measure(context, index, options->only_case ? REPEAT_EFFORT : 1, &result->first);
    print_case(suite, index, &result->first);
    putchar('\n');
    if (csv) write_csv(csv, suite, options->seed, result);
  }
  if (csv && fclose(csv)) die("cannot write the CSV file: %s", strerror(errno));

  if (!options->only_case) {
    print_means(&report);
    for (int c = 0; c < suite->column_count; c++)
      if (suite->columns[c].judged) print_worst(&report, c, options->worst);
  }
  printf("\n%s took %.0f s with --seed %llu\n", suite->name, (now_ns() - start) / 1e9,
         (unsigned long long)options->seed);
  free(report.results);
}
