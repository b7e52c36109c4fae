/* Each rank packs three of its values and sends them round a ring; its neighbour adds them into its own array. */
#include <sfpack.h>
#include <stdio.h>

enum { LENGTH = 6, SENT = 3 };

static void check(PetscErrorCode code) {
  if (!code) return;
  fprintf(stderr, "%s\n", sfpack_last_error());
  MPI_Abort(MPI_COMM_WORLD, code);
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int next = (rank + 1) % size, previous = (rank + size - 1) % size;

  PetscSFPack link;
  const PetscSFPackOps *ops;
  check(PetscSFPackCreate(&link));
  check(PetscSFPackSetUp_Host(NULL, link, MPI_DOUBLE));
  check(PetscSFPackGetOps(link, PETSC_MEMTYPE_HOST, PETSC_FALSE, &ops));

  const PetscInt offset[] = {0, SENT}, idx[SENT] = {5, 1, 5};
  PetscSFPackOpt plan;
  check(PetscSFPackOptCreate(1, offset, idx, &plan));

  double x[LENGTH], sum[LENGTH] = {0}, packed[SENT];
  for (int i = 0; i < LENGTH; i++) x[i] = 10 * rank + i;
  check(ops->Pack(SENT, idx, link, plan, x, packed));
  MPI_Sendrecv_replace(packed, SENT, MPI_DOUBLE, next, 0, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(ops->UnpackAndAdd(SENT, idx, link, plan, sum, packed));

  /* Index 5 is listed twice. */
  const int correct = sum[0] == 0 && sum[1] == 10 * previous + 1 && sum[5] == 2 * (10 * previous + 5);
  printf("rank %d of %d: sum[1] = %g, sum[5] = %g\n", rank, size, sum[1], sum[5]);

  check(PetscSFPackOptDestroy(&plan));
  check(PetscSFPackDestroyAvailable(&link));
  MPI_Finalize();
  return !correct;
}
