/* In the example of docs/forest.md, each rank has one ghost of the next rank's second entry. */
#include <sfpack.h>

int main(void) {
  MPI_Comm comm = MPI_COMM_WORLD;
  int rank, size;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  const PetscInt owned_count = 2, ghost_count = 1, where[] = {1};
  const int owner[] = {(rank + 1) % size};
  double owned[] = {7, 10 + rank}, ghosts[] = {0};
  EXAMPLE_1
  MPI_Finalize();
  return *sfpack_last_error() || ghosts[0] != 10 + owner[0] || owned[0] != 7 || owned[1] != 2 * (10 + rank);
}
