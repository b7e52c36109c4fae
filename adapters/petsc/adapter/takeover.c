/* Takes over the type "basic". A type of our own would see only the forests that read -sf_type, and VecScatterRemap
 * would refuse it. */
#include "adapter.h"

static Constructor *construct_stock;
static PetscBool is_monitored;

/* Two builds of one release can still differ. These handles lie near the end of the struct, and are null until a
 * collective call sets them, so all ranks give the same answer. */
static bool has_our_struct(PetscSF sf) { return sf->ingroup == MPI_GROUP_NULL && sf->outgroup == MPI_GROUP_NULL; }

static PetscErrorCode construct(PetscSF sf) {
  PetscFunctionBegin;
  PetscCall(construct_stock(sf));
  if (has_our_struct(sf)) carry_traffic(sf);
  else note_unrecognised_forest();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective over PETSC_COMM_WORLD. */
static PetscErrorCode take_over(bool is_reporting) {
  Constructor *present;

  PetscFunctionBegin;
  /* It shows PETSc's own messages, so there must be some. */
  PetscCall(PetscOptionsHasName(NULL, NULL, "-sf_monitor", &is_monitored));
  PetscCall(PetscSFInitializePackage());
  PetscCall(PetscFunctionListFind(PetscSFList, PETSCSFBASIC, &present));
  if (is_monitored || present == construct) PetscFunctionReturn(PETSC_SUCCESS);

  SfpackCall(sfpack_comm_share_memory(PETSC_COMM_WORLD));
  PetscCheck(sfpack_isa(), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "%s", sfpack_last_error());
  construct_stock = present;
  PetscCall(PetscSFRegister(PETSCSFBASIC, construct));
  if (is_reporting) PetscCall(watch_other_types());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *summary(void) {
  return is_monitored ? "left to PETSc: everything, because of -sf_monitor" : describe_leftovers();
}

/* The only export. As Adapter in src/lib.rs. */
__attribute__((visibility("default"))) const struct adapter {
  PetscErrorCode (*take_over)(bool is_reporting);
  const char *(*summary)(void);
} sfpack_petsc_adapter = {take_over, summary};
