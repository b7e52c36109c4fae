#include <sfpack.h>

#include "exchanger.h"
#include "harness/util.h"

static void check(PetscErrorCode code) {
  if (code) die("sfpack gave error %d: %s", (int)code, sfpack_last_error());
}

static void *create(const Exchange *exchange) {
  const Graph *graph = &exchange->graph;
  sfpack_forest forest;
  check(sfpack_forest_create(MPI_COMM_WORLD, graph->root_count, graph->edge_count, graph_optional_positions(graph),
                             graph->ranks, graph->indices, &forest));
  return forest;
}

static void run(void *forest, const Exchange *x) {
  if (x->spec->operation == BCAST) {
    check(sfpack_forest_bcast_begin(forest, x->unit, x->roots, x->leaves, MPI_REPLACE));
    check(sfpack_forest_bcast_end(forest, x->unit, x->roots, x->leaves, MPI_REPLACE));
  } else if (x->spec->operation == REDUCE) {
    check(sfpack_forest_reduce_begin(forest, x->unit, x->leaves, x->roots, MPI_SUM));
    check(sfpack_forest_reduce_end(forest, x->unit, x->leaves, x->roots, MPI_SUM));
  } else {
    check(sfpack_forest_fetch_begin(forest, x->unit, x->roots, x->leaves, x->fetched, MPI_SUM));
    check(sfpack_forest_fetch_end(forest, x->unit, x->roots, x->leaves, x->fetched, MPI_SUM));
  }
}

static void destroy(void *state) {
  sfpack_forest forest = state;
  check(sfpack_forest_destroy(&forest));
}

const Exchanger SFPACK_EXCHANGER = {"sfpack", create, run, destroy};
