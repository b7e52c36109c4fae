/* A rank that runs out of memory, and one that is killed. */
#include <limits.h>
#include <signal.h>

#include "forest_test.h"

static int most_over_ranks(int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

/* The last rank fails from each of its allocations on in turn. Each leaf is on one of the first `owners` ranks. */
static void creation_fails_everywhere(int owners) {
  enum { COUNT = 1 << 17 };
  static int ranks[COUNT];
  static PetscInt indices[COUNT];
  for (int i = 0; i < COUNT; i++) ranks[i] = i % owners, indices[i] = i / 2;
  const bool is_short = my_rank == rank_count - 1;
  int refusals = 0;
  for (long after = 0, has_failed = true; has_failed; after++) {
    sfpack_forest forest = NULL;
    heap_fail(after, is_short ? LONG_MAX : 0);
    const PetscErrorCode code = sfpack_forest_create(MPI_COMM_WORLD, COUNT, COUNT, NULL, ranks, indices, &forest);
    has_failed = most_over_ranks(heap_recover());
    CHECK(most_over_ranks(code != 0) == (code != 0) && !forest == (code != 0));
    CHECK(!code || (code == (is_short ? PETSC_ERR_MEM : PETSC_ERR_ARG_WRONG) && strstr(sfpack_last_error(), "memory")));
    refusals += code != 0;
    if (!code) {
      static PetscInt degrees[COUNT];
      CALL(sfpack_forest_get_degrees(forest, degrees));
      for (int i = 0; i < COUNT; i++) degrees[indices[i]] -= ranks[i] == my_rank ? rank_count : 0;
      int wrong = 0;
      for (int i = 0; i < COUNT; i++) wrong += degrees[i] != 0;
      CHECK(!wrong);
    }
    CALL(sfpack_forest_destroy(&forest));
  }
  CHECK(refusals > 10);
}

/* Whatever fails, a broadcast is right or refused. */
static void operations_within_a_rank(void) {
  enum { COUNT = 500 };
  static int ranks[COUNT];
  static PetscInt positions[COUNT], indices[COUNT];
  for (int i = 0; i < COUNT; i++) positions[i] = 2 * i, indices[i] = i * i % COUNT;
  for (long after = 0, has_failed = true; has_failed; after++) {
    sfpack_forest forest;
    CALL(sfpack_forest_create(MPI_COMM_SELF, COUNT, COUNT, positions, ranks, indices, &forest));
    heap_fail(after, LONG_MAX);
    PetscErrorCode code = 0;
    for (int use = 0; use < SETTLED && !code; use++) {
      int roots[COUNT], leaves[2 * COUNT] = {0}, wrong = 0;
      for (int i = 0; i < COUNT; i++) roots[i] = i + use + 1;
      code = sfpack_forest_bcast_begin(forest, MPI_INT, roots, leaves, MPI_REPLACE);
      if (!code) code = sfpack_forest_bcast_end(forest, MPI_INT, roots, leaves, MPI_REPLACE);
      for (int i = 0; i < COUNT; i++) wrong += leaves[2 * i] != (code ? 0 : roots[indices[i]]);
      CHECK(!wrong && (!code || code == PETSC_ERR_MEM));
    }
    has_failed = heap_recover();
    CALL(sfpack_forest_destroy(&forest));
  }
}

void test_memory(void) {
  if (IS_SANITISED) return skip("failing allocations", "the sanitiser has its own allocator");
  if (rank_count > 1) creation_fails_everywhere(rank_count - 1);
  creation_fails_everywhere(rank_count);
  operations_within_a_rank();
}

/* Rank 0 is left waiting in shared memory. The harness expects the job to fail. */
void test_killed(void) {
  Graph ring = chain_graph(5000, true);
  sfpack_forest forest = forest_of(&ring, FROM_PAIRS, MPI_COMM_WORLD);
  settle(&ring, forest);
  check_transports(forest);
  if (my_rank == 1) {
    /* Tells the harness the name that the window had. */
    CHECK(!system("grep -o -m1 '/dev/shm/sfpack-[0-9a-f]*' /proc/$PPID/maps"));
    raise(SIGKILL);
  }
  settle(&ring, forest);
}
