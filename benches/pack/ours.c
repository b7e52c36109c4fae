#include "ours.h"

#include "harness/util.h"

void ours_fail(PetscErrorCode code) { die("sfpack gave error %d: %s", code, sfpack_last_error()); }

static void check(PetscErrorCode code) {
  if (code) ours_fail(code);
}

Ours ours_create(const Workload *work, bool with_plan) {
  const Op *op = work->spec->op;
  const PetscMemType host = PETSC_MEMTYPE_HOST;
  Ours ours = {0};
  check(PetscSFPackCreate(&ours.link));
  check(PetscSFPackSetUp_Host(NULL, ours.link, work->unit));
  switch (op->motion) {
  case PACK: check(PetscSFPackGetPack(ours.link, host, &ours.pack)); break;
  case UNPACK: check(PetscSFPackGetUnpackAndOp(ours.link, host, op->mpi_op, PETSC_FALSE, &ours.unpack)); break;
  case FETCH: check(PetscSFPackGetFetchAndOp(ours.link, host, op->mpi_op, PETSC_FALSE, &ours.fetch)); break;
  }
  if (!ours.pack && !ours.unpack && !ours.fetch) die("sfpack has no %s for %s", op->name, TYPES[work->spec->type].name);
  if (with_plan) check(PetscSFPackOptCreate(1, (PetscInt[]){0, work->count}, work->indices, &ours.plan));
  return ours;
}

void ours_destroy(Ours *ours) {
  check(PetscSFPackOptDestroy(&ours->plan));
  check(PetscSFPackDestroyAvailable(&ours->link));
}
