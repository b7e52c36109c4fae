/* What a link and a plan cost to make, and how soon that is repaid. */
#include <math.h>
#include <stdlib.h>

#include "contest.h"
#include "harness/util.h"
#include "suites.h"

enum { DEFAULT_CASES = 64, MANY_USES = 10 };

enum { OURS_ONCE, BARE_ONCE, PEER_ONCE, FOREST_ONCE, OURS_MANY, START_COUNT };
enum { ENTRIES, TIMES, ONCE_COST = TIMES + START_COUNT, FOREST_COST, MANY_COST, REPAID_PEER, REPAID_BARE };

static const Column COLUMNS[] = {
    [ENTRIES] = {.heading = "entries"},
    [TIMES + OURS_ONCE] = {"plan", .decimals = 2},
    [TIMES + BARE_ONCE] = {"noplan", .decimals = 2},
    [TIMES + PEER_ONCE] = {"petsc", .decimals = 2},
    [TIMES + FOREST_ONCE] = {"forest", .decimals = 2},
    [TIMES + OURS_MANY] = {"plan*10", .decimals = 2},
    [ONCE_COST] = {"plan/petsc", 2, true, AT_MOST, 1.25},
    [FOREST_COST] = {"plan/forest", 2, .averaged = true},
    [MANY_COST] = {"10-uses", 2, .averaged = true},
    [REPAID_PEER] = {"repaid-petsc", 0, false, AT_MOST, MANY_USES},
    [REPAID_BARE] = {.heading = "repaid-noplan"},
};

static const char LEGEND[] =
    "Times are microseconds to make a link and a plan and use them once (plan*10: ten times). petsc is PETSc's\n"
    "link, plan and kernel alone; forest is a whole PetscSF, made and used once. A ratio below 1 means that sfpack\n"
    "is faster; 10-uses is plan/petsc after ten uses. repaid is the number of uses from which the plan is ahead of\n"
    "PETSc, and of sfpack without a plan.\n";

/* What a timed call makes, for `clean_up` to free untimed. */
typedef struct {
  const Contest *contest;
  Forest unused_forest, forest;
  PeerPlan *peer_plan;
  Ours ours;
} Start;

/* Only PETSc needs the forest, but making it disturbs the caches, so everybody starts from that state. */
static void prepare(void *context) {
  Start *start = context;
  start->unused_forest = forest_create(&start->contest->work, start->contest->work.count);
}

static void clean_up(void *context) {
  Start *start = context;
  if (start->ours.link) ours_destroy(&start->ours);
  peer_plan_destroy(&start->peer_plan);
  forest_destroy(&start->forest);
  forest_destroy(&start->unused_forest);
}

static void start_ours(Start *start, bool with_plan, int uses) {
  start->ours = ours_create(&start->contest->work, with_plan);
  while (uses--) ours_run(&start->ours, start->ours.plan, &start->contest->work);
}

static void run_ours_once(void *context) { start_ours(context, true, 1); }
static void run_bare_once(void *context) { start_ours(context, false, 1); }
static void run_ours_many(void *context) { start_ours(context, true, MANY_USES); }

static void run_peer_once(void *context) {
  Start *start = context;
  start->peer_plan = peer_plan_create(&start->contest->work);
  forest_run(start->unused_forest, &start->contest->work);
}

/* The empty forest has its link already, so this is the call's own overhead and nothing more. */
static void run_peer_overhead(void *context) {
  const Contest *contest = ((Start *)context)->contest;
  forest_run(contest->empty_forest, &contest->work);
}

static void run_forest_once(void *context) {
  Start *start = context;
  start->forest = forest_create(&start->contest->work, start->contest->work.count);
  forest_run(start->forest, &start->contest->work);
}

typedef struct {
  double once, many, each; /* the time up to the first use, up to MANY_USES, and for each use from there on */
} Cost;

static Cost linear_cost(double once, double each) { return (Cost){once, once + (MANY_USES - 1) * each, each}; }

/* Counts from `many`, not `once`, so that work which a plan puts off until a later use is paid for too. */
static double uses_to_repay(Cost ours, Cost rival) {
  const double debt = ours.many - rival.many, gain = rival.each - ours.each;
  if (ours.once <= rival.once && debt <= 0) return 1;
  if (gain <= 0) return INFINITY;
  return fmax(2, ceil(MANY_USES + debt / gain));
}

static void measure(void *context, int index, int effort, Row *row) {
  static const Contender contenders[START_COUNT] = {
      [OURS_ONCE] = {run_ours_once, NULL, prepare, clean_up},
      [BARE_ONCE] = {run_bare_once, NULL, prepare, clean_up},
      [PEER_ONCE] = {run_peer_once, run_peer_overhead, prepare, clean_up},
      [FOREST_ONCE] = {run_forest_once, NULL, prepare, clean_up},
      [OURS_MANY] = {run_ours_many, NULL, prepare, clean_up},
  };
  Contest contest;
  Estimate steady[CONTENDER_COUNT], first[START_COUNT];
  contest_open(&contest, &((const Case *)context)[index], NULL, row);
  contest_time(&contest, effort, steady);
  time_contenders(contenders, START_COUNT, &(Start){.contest = &contest}, effort, first);

  const Cost ours = {first[OURS_ONCE].median, first[OURS_MANY].median, steady[WITH_PLAN].median};
  const Cost peer = linear_cost(first[PEER_ONCE].median, fmin(steady[PEER].median, steady[PEER_KERNEL].median));
  double *values = row->values;
  values[ENTRIES] = contest.work.count;
  for (int c = 0; c < START_COUNT; c++) values[TIMES + c] = first[c].median / 1e3;
  values[ONCE_COST] = ours.once / peer.once;
  values[FOREST_COST] = ours.once / first[FOREST_ONCE].median;
  values[MANY_COST] = ours.many / peer.many;
  values[REPAID_PEER] = uses_to_repay(ours, peer);
  values[REPAID_BARE] = uses_to_repay(ours, linear_cost(first[BARE_ONCE].median, steady[WITHOUT_PLAN].median));
  contest_close(&contest);
}

void run_setup_suite(const Options *options) {
  static const Suite suite = {"setup", LEGEND, CASE_LABELS, CASE_LABEL_COUNT, COLUMNS, LENGTH(COLUMNS), measure};
  const int count = sample_size(options, DEFAULT_CASES);
  Case *cases = draw_cases(options, count, true);
  run_and_report(&suite, cases, count, options);
  free(cases);
}
