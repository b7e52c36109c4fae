/* Long messages, and little room for them. */
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "forest_test.h"

static double value_at(int rank, size_t i) { return (double)(i * 3 + (size_t)rank); }

/* A broadcast and a fetch, with a small operation in flight between them. Returns the broadcast's MPI transfers. */
static long check_units_of(int length, const Graph *ring, sfpack_forest forest) {
  size_t size = (size_t)length, count = (size_t)ring->roots[my_rank] * size, wrong = 0;
  double *roots = malloc(count * sizeof(double)), *leaves = calloc(2 * count, sizeof(double));
  for (size_t i = 0; i < count; i++) roots[i] = value_at(my_rank, i);
  MPI_Datatype unit = contiguous(length, MPI_DOUBLE);
  MPI_Barrier(MPI_COMM_WORLD);
  long before = mpi_transfers;
  CALL(sfpack_forest_bcast_begin(forest, unit, roots, leaves, MPI_REPLACE));
  long transfers = mpi_transfers - before;
  check_operation(ring, forest, FETCH_AND_OP);
  CALL(sfpack_forest_bcast_end(forest, unit, roots, leaves, MPI_REPLACE));
  /* The old roots go between the leaves. */
  RUN(fetch, forest, unit, roots, leaves, leaves + size, MPI_SUM);
  for (size_t start = 0; start < count; start += size) {
    for (size_t i = start; i < start + size; i++) {
      double next = value_at((my_rank + 1) % rank_count, i);
      wrong += roots[i] != 2 * value_at(my_rank, i) || leaves[start + i] != next || leaves[start + size + i] != next;
    }
  }
  CHECKF(!wrong, "%zu wrong values in units of %d doubles", wrong, length);
  release(unit);
  free(roots);
  free(leaves);
  return transfers;
}

void test_large(void) {
  enum { MEBIBYTE = 1 << 17 };
  Graph ring = chain_graph(16, true);
  sfpack_forest forest = forest_of(&ring, FROM_PAIRS, MPI_COMM_WORLD);
  /* A container's /dev/shm can be too small for the longest of these. */
  struct statvfs status;
  bool has_room = setting("EXPECTED_GROUP", MOST_RANKS) >= rank_count && !statvfs("/dev/shm", &status) &&
                  status.f_bavail * status.f_frsize >= 256 << 20;
  CHECK(check_units_of(MEBIBYTE + 1, &ring, forest) > 0);
  settle(&ring, forest);
  for (int i = 0; i < 3; i++) {
    long transfers = check_units_of((int[]){1001, 5003, MEBIBYTE}[i], &ring, forest);
    if (has_room) CHECK(transfers == 0);
  }
  CHECK(check_units_of(MEBIBYTE + 1, &ring, forest) > 0);
  settle(&ring, forest);
  CALL(sfpack_forest_destroy(&forest));
  graph_free(&ring);
}

/* On three ranks. Rank 1 takes 2^28 doubles from two roots of rank 0, so rank 2's are packed from byte 2^31 on. */
void test_huge(void) {
  enum { COUNT = 1 << 14 };
  static PetscInt indices[COUNT];
  static double roots[2][COUNT];
  PetscInt count = (PetscInt[]){0, COUNT, 3}[my_rank];
  for (int i = 0; i < COUNT; i++) {
    indices[i] = (i / 3 + i + my_rank) % 2;
    for (int root = 0; root < 2; root++) roots[root][i] = value_at(root, (size_t)i);
  }
  sfpack_forest forest;
  CALL(sfpack_forest_create_global(MPI_COMM_WORLD, my_rank ? 0 : 2, count, NULL, indices, &forest));
  double (*leaves)[COUNT] = malloc((size_t)count * sizeof *leaves);
  MPI_Datatype unit = contiguous(COUNT, MPI_DOUBLE);
  RUN(bcast, forest, unit, roots, leaves, MPI_REPLACE);
  int wrong = 0;
  for (PetscInt i = 0; i < count; i++) wrong += memcmp(leaves[i], roots[indices[i]], sizeof *leaves) != 0;
  CHECK(!wrong);
  release(unit);
  free(leaves);
  CALL(sfpack_forest_destroy(&forest));
}

void test_share(void) { CALL(sfpack_comm_share_memory(MPI_COMM_WORLD)); }

/* Leaves 300 KiB of a small /dev/shm, which the harness has mounted for this run alone. The file has no name. */
void test_fill(void) {
  struct statvfs status;
  MPI_Barrier(MPI_COMM_WORLD);
  bool is_small = !statvfs("/dev/shm", &status) && status.f_blocks * status.f_frsize <= 64 << 20;
  CHECK(is_small);
  if (my_rank == 0 && is_small) {
    char name[] = "/dev/shm/filler-XXXXXX";
    int file = mkstemp(name);
    CHECK(!unlink(name) && !posix_fallocate(file, 0, (off_t)(status.f_bavail * status.f_frsize) - (300 << 10)));
  }
  MPI_Barrier(MPI_COMM_WORLD);
}
