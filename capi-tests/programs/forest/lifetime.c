/* What forests leave behind, and what they outlive. */
#include "forest_test.h"

static Graph ring;

static void destroyed_in_any_order(void) {
  sfpack_forest forests[WAY_COUNT];
  for (Way way = 0; way < WAY_COUNT; way++) settle(&ring, forests[way] = forest_of(&ring, way, MPI_COMM_WORLD));
  /* One rank after the other, so that none can wait for a neighbour. */
  for (int rank = 0; rank < rank_count; rank++) {
    for (int i = 0; rank == my_rank && i < WAY_COUNT; i++) {
      CALL(sfpack_forest_destroy(&forests[(i + rank) % WAY_COUNT]));
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  CALL(sfpack_forest_destroy(&forests[0]));
}

/* Its ranks are in another order than those of the shared window. */
static void outlives_its_communicator(void) {
  MPI_Comm reversed;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -my_rank, &reversed);
  my_rank = rank_count - 1 - my_rank;
  sfpack_forest forest = forest_of(&ring, FROM_GLOBAL, reversed);
  MPI_Comm_free(&reversed);
  for (int use = 0; use < SETTLED; use++) check_operation(&ring, forest, FETCH_AND_OP);
  CALL(sfpack_forest_destroy(&forest));
  my_rank = rank_count - 1 - my_rank;
}

static void live_and_die(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  sfpack_forest forest = forest_of(&ring, FROM_PAIRS, comm);
  settle(&ring, forest);
  check_operation(&ring, forest, GATHER);
  MPI_Comm_free(&comm);
  MPI_Barrier(MPI_COMM_WORLD);
  CALL(sfpack_forest_destroy(&forest));
  MPI_Barrier(MPI_COMM_WORLD);
}

static void repeated_operations_allocate_nothing(void) {
  sfpack_forest forest = forest_of(&ring, FROM_PAIRS, MPI_COMM_WORLD);
  static double roots[4096], leaves[4096], fetched[4096];
  long allocations = 0, transfers = 0;
  for (int round = 0; round < SETTLED + 20; round++) {
    if (round == SETTLED) allocations = heap_allocations(), transfers = mpi_transfers;
    for (int i = 0; i < 2; i++) {
      MPI_Datatype unit = i ? MPI_DOUBLE : shape_named("3 doubles, with holes")->type;
      RUN(bcast, forest, unit, roots, leaves, MPI_REPLACE);
      RUN(reduce, forest, unit, leaves, roots, MPI_SUM);
      RUN(fetch, forest, unit, roots, leaves, fetched, MPI_MAX);
      RUN(scatter, forest, unit, roots, leaves);
      RUN(gather, forest, unit, leaves, roots);
    }
  }
  CHECKF(heap_allocations() == allocations, "%ld allocations", heap_allocations() - allocations);
  CHECKF(mpi_transfers == transfers, "%ld messages went by MPI", mpi_transfers - transfers);
  CALL(sfpack_forest_destroy(&forest));
}

void test_lifetime(void) {
  ring = chain_graph(50, true);
  destroyed_in_any_order();
  outlives_its_communicator();
  CHECK(!leaks(live_and_die, 100));
  if (setting("EXPECTED_GROUP", MOST_RANKS) >= rank_count) repeated_operations_allocate_nothing();
  graph_free(&ring);
}

/* For a window of 1 MiB, which these forests would fill several times over. */
void test_leases(void) {
  for (int i = 0; i < 16; i++) {
    Graph graph = chain_graph(3000 + 250 * i, true);
    sfpack_forest forest = forest_of(&graph, FROM_PAIRS, MPI_COMM_WORLD);
    double *roots = calloc((size_t)graph.roots[my_rank], 8), *leaves = calloc((size_t)graph.leaves[my_rank], 8);
    for (int use = 0; use < SETTLED; use++) RUN(bcast, forest, MPI_DOUBLE, roots, leaves, MPI_REPLACE);
    long before = mpi_transfers;
    check_operation(&graph, forest, BCAST);
    CHECKF(mpi_transfers == before, "forest %d has no shared memory", i);
    if (i == 15) {
      /* This message is longer than the window. */
      Trial trial = trial_of(&graph, BCAST, ADD, shape_named("25 doubles"), false);
      trial_begin(&trial, forest);
      trial_end(&trial, forest);
      CHECK(mpi_transfers == before + 1);
      check_operation(&graph, forest, BCAST);
    }
    free(roots);
    free(leaves);
    CALL(sfpack_forest_destroy(&forest));
    graph_free(&graph);
  }
}

/* Must come last. */
void test_finalize(void) {
  ring = chain_graph(50, true);
  sfpack_forest forests[WAY_COUNT];
  for (Way way = 0; way < WAY_COUNT; way++) settle(&ring, forests[way] = forest_of(&ring, way, MPI_COMM_WORLD));
  if (my_rank % 2) CALL(sfpack_forest_destroy(&forests[1]));
  shapes_end();
  MPI_Finalize();
  double values[100];
  FAILS(PETSC_ERR_ORDER, "MPI", sfpack_forest_bcast_begin(forests[0], MPI_DOUBLE, values, values, MPI_REPLACE));
  for (Way way = 0; way < WAY_COUNT; way++) CALL(sfpack_forest_destroy(&forests[way]));
  FAILS(PETSC_ERR_ORDER, "MPI", sfpack_forest_create(MPI_COMM_WORLD, 0, 0, NULL, NULL, NULL, &forests[0]));
  graph_free(&ring);
}
