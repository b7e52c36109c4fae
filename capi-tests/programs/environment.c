/* Run by the harness under several settings of SFPACK_ISA and SFPACK_REPORT. The argument says what to do. */
#include <stdio.h>

#include "support.h"

static void pack_something(void) {
  Unit unit = unit_block(scalar_of(MPI_DOUBLE), 3);
  List list = list_of("step_3", 100);
  check_kernels(&unit, OP(ADD), &list);
  list_free(&list);
  unit_free(&unit);
}

static void unknown_level_is_refused(void) {
  PetscSFPack link;
  CHECK(!sfpack_isa());
  CALL(PetscSFPackCreate(&link));
  FAILS(PETSC_ERR_ARG_WRONG, "SFPACK_ISA", PetscSFPackSetUp_Host(NULL, link, MPI_INT));
  CHECK(strstr(sfpack_last_error(), getenv("SFPACK_ISA")));
  CALL(PetscSFPackDestroyAvailable(&link));
}

int main(int argc, char **argv) {
  test_begin();
  printf("version %s, %zu-bit indices\n", sfpack_version(), 8 * sizeof(PetscInt));
  if (argc == 1) CHECK(!strcmp(sfpack_last_error(), ""));
  else if (!strcmp(argv[1], "pack")) pack_something();
  else if (!strcmp(argv[1], "unknown-level")) unknown_level_is_refused();
  return test_end();
}
