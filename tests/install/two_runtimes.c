/* Calls sfpack and another Rust static library. */
#include <sfpack.h>
#include <stdbool.h>

bool other_library_unwinds(void);

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const bool correct = other_library_unwinds() && PetscSFPackCreate(NULL) == PETSC_ERR_ARG_NULL;
  MPI_Finalize();
  return !correct;
}
