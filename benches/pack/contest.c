#include "contest.h"

#include <string.h>

#include "harness/util.h"

static void run_with_plan(void *context) {
  const Contest *contest = context;
  ours_run(&contest->ours, contest->ours.plan, &contest->work);
}

static void run_without_plan(void *context) {
  const Contest *contest = context;
  ours_run(&contest->ours, NULL, &contest->work);
}

static void run_forest(void *context) {
  const Contest *contest = context;
  forest_run(contest->forest, &contest->work);
}

static void run_empty_forest(void *context) {
  const Contest *contest = context;
  forest_run(contest->empty_forest, &contest->work);
}

static void run_peer_kernel(void *context) {
  const Contest *contest = context;
  const PeerKernel *kernel = &contest->peer_kernel;
  const Workload *work = &contest->work;
  kernel->function(kernel->link, work->count, kernel->start, kernel->plan, kernel->indices, work->data, work->packed);
}

static void run_hand_loop(void *context) {
  const Contest *contest = context;
  contest->hand(contest->work.indices, contest->work.data, contest->work.packed);
}

static void run_memcpy(void *context) {
  const Workload *work = &((const Contest *)context)->work;
  if (work->spec->op->motion == PACK) memcpy(work->packed, work->data, work->packed_bytes);
  else memcpy(work->data, work->packed, work->packed_bytes);
}

static uint64_t result_of(Action *action, Contest *contest) {
  const Workload *work = &contest->work;
  workload_reset(work);
  action(contest);
  return workload_checksum(work, action == run_forest ? forest_packed_result(work) : work->packed);
}

static void compare_results(Contest *contest, const char *name) {
  const char *oracle = contest->forest ? "PETSc" : "the hand loop";
  const uint64_t expected = result_of(contest->forest ? run_forest : run_hand_loop, contest);
  if (contest->forest && contest->hand && result_of(run_hand_loop, contest) != expected)
    die("%s: the hand loop differs from PETSc", name);
  if (contest->peer_kernel.function && result_of(run_peer_kernel, contest) != expected)
    die("%s: the kernel taken from PETSc's link differs from its forest", name);
  if (result_of(run_without_plan, contest) != expected) die("%s: sfpack without a plan differs from %s", name, oracle);
  /* A plan may put work off until it is used again, so the first call need not run the kernel that gets timed. */
  for (int use = 1; use <= 2; use++)
    if (result_of(run_with_plan, contest) != expected) die("%s: use %d of the plan differs from %s", name, use, oracle);
}

void contest_open(Contest *contest, const Case *spec, HandLoop *hand, Row *row) {
  *contest = (Contest){.work = workload_create(spec), .hand = hand};
  contest->ours = ours_create(&contest->work, true);
  if (petsc_has_kernel(spec)) {
    contest->forest = forest_create(&contest->work, contest->work.count);
    contest->empty_forest = forest_create(&contest->work, 0);
    forest_run(contest->forest, &contest->work);
    contest->peer_kernel = peer_kernel_of(contest->forest, &contest->work);
  }
  name_case(spec, contest->work.touched_bytes, row);
  compare_results(contest, row->name);
  workload_reset_for_timing(&contest->work);
}

void contest_close(Contest *contest) {
  forest_destroy(&contest->forest);
  forest_destroy(&contest->empty_forest);
  ours_destroy(&contest->ours);
  workload_destroy(&contest->work);
}

void contest_time(Contest *contest, int effort, Estimate times[CONTENDER_COUNT]) {
  const Contender contenders[CONTENDER_COUNT] = {
      [WITH_PLAN] = {.run = run_with_plan},
      [WITHOUT_PLAN] = {.run = run_without_plan},
      [PEER] = {.run = contest->forest ? run_forest : NULL, .overhead = run_empty_forest},
      [PEER_KERNEL] = {.run = contest->peer_kernel.function ? run_peer_kernel : NULL},
      [HAND] = {.run = contest->hand ? run_hand_loop : NULL},
      [MEMCPY] = {.run = run_memcpy},
  };
  time_contenders(contenders, CONTENDER_COUNT, contest, effort, times);
}
