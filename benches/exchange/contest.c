#include "contest.h"

#include <stdlib.h>
#include <string.h>

#include "harness/random.h"
#include "harness/ranks.h"
#include "harness/util.h"

/* Enough for sfpack to have planned its lists and moved to shared memory, so both transports are compared. */
enum { WARM_UP_USES = 40 };

void contender_create(Contest *contest, int c) {
  contest->states[c] = contest->exchangers[c]->create(&contest->exchange);
}

void contender_run(Contest *contest, int c) { contest->exchangers[c]->run(contest->states[c], &contest->exchange); }

void contender_destroy(Contest *contest, int c) {
  if (contest->states[c]) contest->exchangers[c]->destroy(contest->states[c]);
  contest->states[c] = NULL;
}

/* Whole numbers, whose sums are exact. */
static void fill(double *values, size_t count, Random random) {
  for (size_t i = 0; i < count; i++) values[i] = (double)(int)(random_next(&random) >> 44);
}

/* The first and the last use start from new values, so that neither can pass on what an earlier one left. */
static void warm_up_and_compare(Contest *contest, size_t count, const char *name) {
  double *values = contest->exchange.roots;
  double *initial = allocate(count, sizeof *initial), *expected = allocate(count, sizeof *expected);
  const int stages[] = {1, WARM_UP_USES - 2, 1};
  for (int stage = 0; stage < LENGTH(stages); stage++) {
    fill(initial, count, (Random){contest->exchange.spec->seed + (uint64_t)(stage * rank_count() + this_rank())});
    for (int c = 0; c < CONTENDER_COUNT; c++) {
      memcpy(values, initial, count * sizeof *values);
      for (int use = 0; use < stages[stage]; use++) contender_run(contest, c);
      if (c == HAND) memcpy(expected, values, count * sizeof *values);
      else if (memcmp(expected, values, count * sizeof *values))
        die("%s: %s differs from the hand loop on rank %d", name, contest->exchangers[c]->name, this_rank());
    }
  }
  free(initial);
  free(expected);
}

void contest_open(Contest *contest, const Series *series, int index, Row *row) {
  const Case *spec = series->cases + index;
  Exchange *exchange = &contest->exchange;
  *contest = (Contest){.exchangers = {[HAND] = &HAND_EXCHANGER, [PEER] = series->peer, [OURS] = series->ours}};
  *exchange = (Exchange){.spec = spec, .graph = graph_create(spec, this_rank()), .unit = MPI_DOUBLE};
  const Graph *graph = &exchange->graph;
  describe_case(spec, graph->edge_count, graph->shape, row);
  exchange->nodes = allocate((size_t)graph->edge_count, sizeof *exchange->nodes);
  for (int e = 0; e < graph->edge_count; e++) {
    exchange->nodes[e][0] = graph->ranks[e];
    exchange->nodes[e][1] = graph->indices[e];
  }
  if (spec->block > 1) {
    MPI_Type_contiguous(spec->block, MPI_DOUBLE, &exchange->unit);
    MPI_Type_commit(&exchange->unit);
  }

  /* One allocation holds the arrays, each rounded up to 16 bytes as malloc would align them. */
  const size_t roots = ((size_t)graph->root_count * (size_t)spec->block + 1) / 2 * 2;
  const size_t leaves = ((size_t)graph->leaf_span * (size_t)spec->block + 1) / 2 * 2;
  const size_t count = roots + leaves + (spec->operation == FETCH ? leaves : 0);
  exchange->roots = allocate(count, sizeof(double));
  exchange->leaves = exchange->roots + roots;
  exchange->fetched = exchange->leaves + leaves;

  for (int c = 0; c < CONTENDER_COUNT; c++) contender_create(contest, c);
  warm_up_and_compare(contest, count, row->name);
}

void contest_close(Contest *contest) {
  Exchange *exchange = &contest->exchange;
  for (int c = 0; c < CONTENDER_COUNT; c++) contender_destroy(contest, c);
  if (exchange->unit != MPI_DOUBLE) MPI_Type_free(&exchange->unit);
  graph_free(&exchange->graph);
  free(exchange->nodes);
  free(exchange->roots);
}
