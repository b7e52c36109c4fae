/* VecScatterRemap on a scatter that is in use. Stock PETSc gets this wrong, so the program knows the answer. */
#include <petscvec.h>

enum { COUNT = 40, SHIFTS = 3 };

int main(int argc, char **argv) {
  Vec from, to, longer;
  IS wanted;
  VecScatter scatter;
  PetscInt map[COUNT + SHIFTS], wrong = 0;
  PetscScalar *values;
  int rank, size;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  /* Every rank takes every rank's values, its own among them. */
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, COUNT, PETSC_DETERMINE, &from));
  PetscCall(VecCreateSeq(PETSC_COMM_SELF, (COUNT - 1) * size, &to));
  PetscInt *indices;
  PetscCall(PetscMalloc1((COUNT - 1) * size, &indices));
  for (PetscInt i = 0; i < (COUNT - 1) * size; i++) indices[i] = i / (COUNT - 1) * COUNT + i % (COUNT - 1);
  PetscCall(ISCreateGeneral(PETSC_COMM_SELF, (COUNT - 1) * size, indices, PETSC_OWN_POINTER, &wanted));
  PetscCall(VecScatterCreate(from, wanted, to, NULL, &scatter));

  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, COUNT + SHIFTS, PETSC_DETERMINE, &longer));
  PetscCall(VecGetArray(longer, &values));
  for (PetscInt i = 0; i < COUNT + SHIFTS; i++) values[i] = 1000 * rank + i;
  PetscCall(VecRestoreArray(longer, &values));

  /* Each remap moves only the last rank's sources up by one, and in the end beyond the old vector. */
  for (PetscInt i = 0; i < COUNT + SHIFTS; i++) map[i] = i + (rank == size - 1);
  PetscCall(VecScatterBegin(scatter, from, to, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, from, to, INSERT_VALUES, SCATTER_FORWARD));
  for (int shift = 1; shift <= SHIFTS; shift++) {
    PetscCall(VecScatterRemap(scatter, map, NULL));
    for (int use = 0; use < 20; use++) {
      PetscCall(VecScatterBegin(scatter, longer, to, INSERT_VALUES, SCATTER_FORWARD));
      PetscCall(VecScatterEnd(scatter, longer, to, INSERT_VALUES, SCATTER_FORWARD));
      PetscCall(VecGetArray(to, &values));
      for (PetscInt i = 0; i < (COUNT - 1) * size; i++) {
        const PetscInt owner = i / (COUNT - 1);
        wrong += PetscRealPart(values[i]) != 1000 * owner + i % (COUNT - 1) + (owner == size - 1 ? shift : 0);
        values[i] = -1;
      }
      PetscCall(VecRestoreArray(to, &values));
    }
  }
  PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "%d wrong\n", (int)wrong));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, stdout));
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(ISDestroy(&wanted));
  PetscCall(VecDestroy(&from));
  PetscCall(VecDestroy(&to));
  PetscCall(VecDestroy(&longer));
  return PetscFinalize();
}
