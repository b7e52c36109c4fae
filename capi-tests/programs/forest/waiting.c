/* Who waits for whom. Most faults here show as a hang. */
#include <unistd.h>

#include "forest_test.h"

/* As doubles, these are several pieces of shared memory, and more than an MPI sends before the receive is posted. */
enum { LONG_LIST = 9000, MOST_IN_FLIGHT = 4 };

static void barrier_if(bool condition) {
  if (condition) MPI_Barrier(MPI_COMM_WORLD);
}

/* The early ranks begin before the others, and end before them too, which a fetch does not allow. */
static void run_staggered(const Graph *graph, sfpack_forest forest, Kind kind, int count, bool is_early) {
  Trial trials[MOST_IN_FLIGHT];
  for (int i = 0; i < count; i++) trials[i] = trial_of(graph, kind, i % 2 ? ADD : INSERT, shapes, false);
  barrier_if(!is_early);
  for (int i = 0; i < count; i++) trial_begin(&trials[i], forest);
  barrier_if(is_early);
  barrier_if(!is_early && kind != FETCH_AND_OP);
  for (int i = 0; i < count; i++) trial_end(&trials[is_early ? count - 1 - i : i], forest);
  barrier_if(is_early && kind != FETCH_AND_OP);
}

static void begins_and_ends_across_barriers(int in_flight) {
  Graph graph = chain_graph(LONG_LIST, false);
  sfpack_forest forest = forest_of(&graph, FROM_PAIRS, MPI_COMM_WORLD);
  for (int use = 0; use < SETTLED / in_flight; use++) {
    run_staggered(&graph, forest, BCAST, in_flight, (my_rank + use) % 2);
    run_staggered(&graph, forest, REDUCE, in_flight, (my_rank + use / 2) % 2);
  }
  check_transports(forest);
  bool sends_to_neighbour = my_rank == 1 && setting("EXPECTED_GROUP", MOST_RANKS) > 1;
  for (Kind kind = 0; kind < KIND_COUNT; kind++) {
    for (int early = 0; early < 2; early++) {
      MPI_Barrier(MPI_COMM_WORLD);
      long before = mpi_transfers;
      run_staggered(&graph, forest, kind, in_flight, my_rank % 2 == early);
      /* Two messages fit in shared memory, and those after them are diverted. */
      if (kind == BCAST && early && sends_to_neighbour && rank_count == 2) {
        CHECKF(mpi_transfers - before == (in_flight > 2 ? in_flight - 2 : 0), "%ld of %d messages went by MPI",
               mpi_transfers - before, in_flight);
      }
    }
  }
  CALL(sfpack_forest_destroy(&forest));
  graph_free(&graph);
}

/* Nothing flows back to slow the sender, and it destroys its forest while the receiver still reads. */
static void sender_runs_ahead(PetscInt length, int messages) {
  Graph graph = chain_graph(length, false);
  sfpack_forest forest = forest_of(&graph, FROM_PAIRS, MPI_COMM_WORLD);
  int *roots = calloc((size_t)length, sizeof(int)), *leaves = calloc(2 * (size_t)length, sizeof(int)), wrong = 0;
  for (int message = 0; message < messages; message++) {
    if (my_rank == 0 && message % (messages / 4) == SETTLED) usleep(10000);
    for (PetscInt i = 0; i < length; i++) roots[i] = message * 10007 + (int)i;
    RUN(bcast, forest, MPI_INT, roots, leaves, MPI_REPLACE);
    for (PetscInt i = 0; my_rank + 1 < rank_count && i < length; i++) wrong += leaves[2 * i] != roots[i];
  }
  CHECK(!wrong);
  check_transports(forest);
  CALL(sfpack_forest_destroy(&forest));
  free(roots);
  free(leaves);
  graph_free(&graph);
}

/* Rank 1 begins only once rank 0 has taken a message in its End, where another forest's message lies unreceived. */
static void waiting_keeps_mpi_progressing(void) {
  Graph graph = chain_graph(4, false);
  sfpack_forest settled = forest_of(&graph, FROM_PAIRS, MPI_COMM_WORLD);
  sfpack_forest fresh = forest_of(&graph, FROM_PAIRS, MPI_COMM_WORLD);
  settle(&graph, settled);
  Trial awaited = trial_of(&graph, BCAST, INSERT, shapes, false);
  Trial early = trial_of(&graph, BCAST, INSERT, shapes, false);
  MPI_Request request = MPI_REQUEST_NULL;
  if (my_rank == 0) MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  else trial_begin(&early, fresh);
  MPI_Barrier(MPI_COMM_WORLD);
  if (my_rank == 1) {
    usleep(20000);
    MPI_Ssend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  trial_begin(&awaited, settled);
  trial_end(&awaited, settled);
  if (my_rank == 0) trial_begin(&early, fresh);
  trial_end(&early, fresh);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CALL(sfpack_forest_destroy(&settled));
  CALL(sfpack_forest_destroy(&fresh));
  graph_free(&graph);
}

static void wildcard_receive_gets_only_our_message(void) {
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  int received = -1, is_done;
  MPI_Request request;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  Graph graph = chain_graph(4, true);
  for (Way way = FROM_PAIRS; way <= FROM_GLOBAL; way++) {
    sfpack_forest forest = forest_of(&graph, way, comm);
    settle(&graph, forest);
    CALL(sfpack_forest_destroy(&forest));
  }
  MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  CHECK(!is_done);
  MPI_Barrier(comm);
  MPI_Send(&(int){42}, 1, MPI_INT, (my_rank + 1) % rank_count, 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(received == 42);
  MPI_Comm_free(&comm);
  graph_free(&graph);
}

void test_waiting(void) {
  begins_and_ends_across_barriers(1);
  begins_and_ends_across_barriers(MOST_IN_FLIGHT);
  sender_runs_ahead(3, 400);
  sender_runs_ahead(2 * LONG_LIST, 60);
  waiting_keeps_mpi_progressing();
  wildcard_receive_gets_only_our_message();
}
