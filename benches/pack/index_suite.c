/* The kernels in their steady state. */
#include <stdlib.h>

#include "contest.h"
#include "harness/util.h"
#include "suites.h"

enum { DEFAULT_CASES = 500, COMPILE_BATCH = 64 };

enum { ENTRIES, TIMES, PEER_ERROR = TIMES + CONTENDER_COUNT };
enum { PLAN_GAIN = PEER_ERROR + 1, BARE_GAIN, DIRECT_GAIN, DIRECT_BARE_GAIN, HAND_GAIN, MEMCPY_GAIN };

static const Column COLUMNS[] = {
    [ENTRIES] = {.heading = "entries"},
    [TIMES + WITH_PLAN] = {"plan", .decimals = 3},
    [TIMES + WITHOUT_PLAN] = {"noplan", .decimals = 3},
    [TIMES + PEER] = {"petsc", .decimals = 3},
    [TIMES + PEER_KERNEL] = {"direct", .decimals = 3},
    [TIMES + HAND] = {"hand", .decimals = 3},
    [TIMES + MEMCPY] = {"memcpy", .decimals = 3},
    [PEER_ERROR] = {"petsc+-%", .decimals = 1},
    [PLAN_GAIN] = {"petsc/plan", 2, true, AT_LEAST, 1},
    [BARE_GAIN] = {"petsc/noplan", 2, true, AT_LEAST, 1},
    [DIRECT_GAIN] = {"direct/plan", 2, true, AT_LEAST, 1},
    [DIRECT_BARE_GAIN] = {"direct/noplan", 2, .averaged = true},
    [HAND_GAIN] = {"hand/plan", 2, true, AT_LEAST, 1},
    [MEMCPY_GAIN] = {"memcpy/plan", 2, .averaged = true},
};

static const char LEGEND[] =
    "Times are ns per entry. A ratio above 1 means that sfpack is faster. petsc is a one-rank forest less an empty\n"
    "one, with its standard error in petsc+-%; direct is PETSc's kernel called without the forest. PETSc has no\n"
    "arithmetic kernels for f32 and i64, so those cases stay out of its means.\n";

typedef struct {
  Case *cases;
  HandLoop **loops;
  int count;
} Sample;

static void measure(void *context, int index, int effort, Row *row) {
  Sample *sample = context;
  if (!sample->loops[index]) {
    int left = sample->count - index;
    compile_hand_loops(&sample->cases[index], left < COMPILE_BATCH ? left : COMPILE_BATCH, &sample->loops[index]);
  }
  Contest contest;
  Estimate times[CONTENDER_COUNT];
  contest_open(&contest, &sample->cases[index], sample->loops[index], row);
  contest_time(&contest, effort, times);

  double *values = row->values;
  values[ENTRIES] = contest.work.count;
  for (int c = 0; c < CONTENDER_COUNT; c++) values[TIMES + c] = times[c].median / contest.work.count;
  values[PEER_ERROR] = 100 * times[PEER].error / times[PEER].median;
  values[PLAN_GAIN] = times[PEER].median / times[WITH_PLAN].median;
  values[BARE_GAIN] = times[PEER].median / times[WITHOUT_PLAN].median;
  values[DIRECT_GAIN] = times[PEER_KERNEL].median / times[WITH_PLAN].median;
  values[DIRECT_BARE_GAIN] = times[PEER_KERNEL].median / times[WITHOUT_PLAN].median;
  values[HAND_GAIN] = times[HAND].median / times[WITH_PLAN].median;
  values[MEMCPY_GAIN] = times[MEMCPY].median / times[WITH_PLAN].median;
  contest_close(&contest);
}

void run_index_suite(const Options *options) {
  static const Suite suite = {"index", LEGEND, CASE_LABELS, CASE_LABEL_COUNT, COLUMNS, LENGTH(COLUMNS), measure};
  const int count = sample_size(options, DEFAULT_CASES);
  Sample sample = {draw_cases(options, count, false), allocate((size_t)count, sizeof(HandLoop *)), count};
  run_and_report(&suite, &sample, count, options);
  free(sample.cases);
  free(sample.loops);
}
