/* Making a forest and using it a few times. */
#include <stdlib.h>

#include "contest.h"
#include "harness/timing.h"
#include "harness/util.h"
#include "suites.h"

enum { DEFAULT_CASES = 120, MANY_USES = 10 };
enum { OURS_ONCE, PEER_ONCE, OURS_MANY, PEER_MANY, TIME_COUNT };
enum { ENTRIES, TIMES, ONCE_COST = TIMES + TIME_COUNT, MANY_COST };

static const Column COLUMNS[] = {
    [ENTRIES] = {.heading = "entries"},
    [TIMES + OURS_ONCE] = {"sfpack", .decimals = 1},
    [TIMES + PEER_ONCE] = {"petsc", .decimals = 1},
    [TIMES + OURS_MANY] = {"sfpack*10", .decimals = 1},
    [TIMES + PEER_MANY] = {"petsc*10", .decimals = 1},
    [ONCE_COST] = {"1-use", 2, true, AT_MOST, 1.25},
    [MANY_COST] = {"10-uses", 2, true, AT_MOST, 1},
};

static const char LEGEND[] =
    "Times are microseconds to make a forest and use it once (*10: ten times), on the slower rank. 1-use and 10-uses\n"
    "are sfpack's time as a share of PETSc's: below 1 means that sfpack is faster.\n";

static void create_and_use(Contest *contest, int contender, int uses) {
  contender_create(contest, contender);
  while (uses--) contender_run(contest, contender);
}

static void ours_once(void *contest) { create_and_use(contest, OURS, 1); }
static void peer_once(void *contest) { create_and_use(contest, PEER, 1); }
static void ours_many(void *contest) { create_and_use(contest, OURS, MANY_USES); }
static void peer_many(void *contest) { create_and_use(contest, PEER, MANY_USES); }

/* The hand loop brings the arrays into the caches, so that everybody starts from that state. */
static void prepare(void *contest) {
  contender_destroy(contest, OURS);
  contender_destroy(contest, PEER);
  contender_run(contest, HAND);
}

static void measure(void *series, int index, int effort, Row *row) {
  static const Contender contenders[TIME_COUNT] = {[OURS_ONCE] = {ours_once, .before = prepare},
                                                   [PEER_ONCE] = {peer_once, .before = prepare},
                                                   [OURS_MANY] = {ours_many, .before = prepare},
                                                   [PEER_MANY] = {peer_many, .before = prepare}};
  Contest contest;
  Estimate times[TIME_COUNT];
  contest_open(&contest, series, index, row);
  time_contenders(contenders, TIME_COUNT, &contest, effort, times);

  row->values[ENTRIES] = contest.exchange.graph.edge_count;
  for (int t = 0; t < TIME_COUNT; t++) row->values[TIMES + t] = times[t].median / 1e3;
  row->values[ONCE_COST] = times[OURS_ONCE].median / times[PEER_ONCE].median;
  row->values[MANY_COST] = times[OURS_MANY].median / times[PEER_MANY].median;
  contest_close(&contest);
}

void run_setup_suite(Series series, const Options *options) {
  const Suite suite = {series.name, LEGEND, CASE_LABELS, CASE_LABEL_COUNT, COLUMNS, LENGTH(COLUMNS), measure};
  const int count = sample_size(options, DEFAULT_CASES);
  series.cases = draw_cases(options, count);
  run_and_report(&suite, &series, count, options);
  free(series.cases);
}
