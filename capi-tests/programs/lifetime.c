/* Calls before MPI_Init and after MPI_Finalize, when any call into MPI would end the program. */
#include "support.h"

static void calls_that_need_mpi_are_refused(MPI_Datatype type) {
  PetscSFPackCache cache = {0};
  PetscSFPack link, got = NULL;
  MPI_Datatype inner;
  PetscBool flag;
  PetscInt count;
  CALL(PetscSFPackCreate(&link));
  FAILS(PETSC_ERR_ORDER, "MPI", PetscSFPackSetUp_Host(NULL, link, type));
  FAILS(PETSC_ERR_ORDER, "MPI", PetscSFPackGet(&cache, type, NULL, NULL, &got));
  FAILS(PETSC_ERR_ORDER, "MPI", MPIPetsc_Type_unwrap(type, &inner, &flag));
  FAILS(PETSC_ERR_ORDER, "MPI", MPIPetsc_Type_compare(type, MPI_FLOAT, &flag));
  FAILS(PETSC_ERR_ORDER, "MPI", MPIPetsc_Type_compare_contig(type, MPI_FLOAT, &count));
  CHECK(!got && !cache.avail && !cache.inuse);
  CALL(PetscSFPackDestroyAvailable(&link));
}

int main(void) {
  begin_silence();
  calls_that_need_mpi_are_refused(MPI_INT);
  List list = list_of("mixed_ranks", 60);
  end_silence();

  test_begin();
  Unit unit = unit_block(scalar_of(MPI_DOUBLE), 3);
  check_kernels(&unit, unit.ops, &list);
  PetscSFPackCache cache = {0};
  PetscSFPack link;
  MPI_Datatype derived = strided(2, 1, 3, contiguous(2, MPI_INT));
  CALL(PetscSFPackGet(&cache, derived, NULL, NULL, &link));
  CALL(PetscSFPackGetInUse(&cache, derived, NULL, NULL, PETSC_OWN_POINTER, &link));
  release(derived);
  MPI_Finalize();

  begin_silence();
  calls_that_need_mpi_are_refused(MPI_INT);
  calls_that_need_mpi_are_refused(derived);
  check_kernels(&unit, unit.ops, &list);
  CALL(PetscSFPackReclaim(&cache, &link));
  CALL(PetscSFPackDestroyAvailable(&cache.avail));
  CHECK(!cache.avail);
  unit_free(&unit);
  list_free(&list);
  end_silence();
  return test_end();
}
