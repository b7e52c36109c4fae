/* The part of the plugin that is compiled against one PETSc, and sees its structs. */
#ifndef SFPACK_PETSC_ADAPTER_H
#define SFPACK_PETSC_ADAPTER_H

#include <petsc/private/sfimpl.h>
#include <stdbool.h>

/* Both headers define this name, and the adapter uses neither definition. */
#define PetscSFPackOpt sfpack_unused_plan
#include <sfpack.h>
#undef PetscSFPackOpt

#if PETSC_VERSION_LT(3, 19, 0)
#define PETSC_SUCCESS 0
#endif

/* Raises an error of sfpack, whose codes are PETSc's. */
#define SfpackCall(call) \
  do { \
    const PetscErrorCode code_ = (call); \
    PetscCheck(!code_, PETSC_COMM_SELF, code_, "%s", sfpack_last_error()); \
  } while (0)

typedef PetscErrorCode Constructor(PetscSF);

/* forest.c: moves the traffic of a basic forest, which PETSc has just constructed, to sfpack. */
void carry_traffic(PetscSF sf);

/* logging.c: counts messages and flops as PETSc would have. */
PetscErrorCode log_exchange(MPI_Datatype unit, int sends, PetscInt sent, int receives, PetscInt received);
PetscErrorCode log_reduction(MPI_Datatype unit, MPI_Op op, PetscInt entries);

/* leftovers.c: counts the forests and operations that stay with PETSc, for the report. */
PetscErrorCode watch_other_types(void);
void note_unrecognised_forest(void);
const char *describe_leftovers(void);

#endif
