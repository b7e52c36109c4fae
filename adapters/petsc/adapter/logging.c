/* The figures of -log_view. */
#include "adapter.h"

/* PETSc's counters differ between releases, but its macros that count and then start requests do not. */
#undef MPI_Startall
#define MPI_Startall(count, requests) MPI_SUCCESS

PetscErrorCode log_exchange(MPI_Datatype unit, int sends, PetscInt sent, int receives, PetscInt received) {
  PetscFunctionBegin;
  (void)unit; /* A PETSc without logging does not use it. */
  if (received) PetscCallMPI(MPI_Startall_irecv(received, unit, receives, NULL));
  if (sent) PetscCallMPI(MPI_Startall_isend(sent, unit, sends, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc counts one flop for each scalar that it combines from another rank. */
PetscErrorCode log_reduction(MPI_Datatype unit, MPI_Op op, PetscInt entries) {
  PetscInt scalars = 1;

  PetscFunctionBegin;
  if (op == MPI_REPLACE || !entries) PetscFunctionReturn(PETSC_SUCCESS);
  if (unit != MPIU_SCALAR) SfpackCall(sfpack_type_compare_contig(unit, MPIU_SCALAR, &scalars));
  PetscCall(PetscLogFlops((PetscLogDouble)entries * (PetscLogDouble)scalars));
  PetscFunctionReturn(PETSC_SUCCESS);
}
