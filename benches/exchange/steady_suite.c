/* Exchanges on a forest that has been used many times. */
#include <stdlib.h>

#include "contest.h"
#include "harness/timing.h"
#include "harness/util.h"
#include "suites.h"

enum { DEFAULT_CASES = 360 };
enum { ENTRIES, OUR_TIME, PEER_TIME, HAND_TIME, PEER_GAIN, HAND_GAIN };

static const Column COLUMNS[] = {
    [ENTRIES] = {.heading = "entries"},
    [OUR_TIME] = {"sfpack", 3, .averaged = true},
    [PEER_TIME] = {"petsc", 3, .averaged = true},
    [HAND_TIME] = {"hand", 3, .averaged = true},
    [PEER_GAIN] = {"petsc/sfpack", 2, true, AT_LEAST, 1},
    [HAND_GAIN] = {"hand/sfpack", 2, true, AT_LEAST, 1},
};

static const char LEGEND[] =
    "Times are microseconds for a Begin and its End, on the slower rank. A ratio above 1 means that sfpack is faster.\n"
    "entries is the number of leaves on each rank: small is under 1,000 and large is 10,000 or more.\n";

static void run_hand(void *contest) { contender_run(contest, HAND); }
static void run_peer(void *contest) { contender_run(contest, PEER); }
static void run_ours(void *contest) { contender_run(contest, OURS); }

static void measure(void *series, int index, int effort, Row *row) {
  static const Contender contenders[CONTENDER_COUNT] = {
      [HAND] = {.run = run_hand}, [PEER] = {.run = run_peer}, [OURS] = {.run = run_ours}};
  Contest contest;
  Estimate times[CONTENDER_COUNT];
  contest_open(&contest, series, index, row);
  time_contenders(contenders, CONTENDER_COUNT, &contest, effort, times);

  double *values = row->values;
  values[ENTRIES] = contest.exchange.graph.edge_count;
  values[OUR_TIME] = times[OURS].median / 1e3;
  values[PEER_TIME] = times[PEER].median / 1e3;
  values[HAND_TIME] = times[HAND].median / 1e3;
  values[PEER_GAIN] = values[PEER_TIME] / values[OUR_TIME];
  values[HAND_GAIN] = values[HAND_TIME] / values[OUR_TIME];
  contest_close(&contest);
}

void run_steady_suite(Series series, const Options *options) {
  const Suite suite = {series.name, LEGEND, CASE_LABELS, CASE_LABEL_COUNT, COLUMNS, LENGTH(COLUMNS), measure};
  const int count = sample_size(options, DEFAULT_CASES);
  series.cases = draw_cases(options, count);
  run_and_report(&suite, &series, count, options);
  free(series.cases);
}
