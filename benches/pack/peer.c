#include "peer.h"

#include <dlfcn.h>
#include <petscsf.h>

#include "harness/petsc_library.h"
#include "harness/util.h"

/* The head of PETSc's private struct _n_PetscSFPackOpt: `array` is the one block that it owns. */
struct PeerPlan {
  PetscInt *array;
};

/* PetscSFCreatePackOpt, which PETSc 3.18 exports but does not declare. */
static PetscErrorCode (*create_pack_opt)(PetscInt, const PetscInt *, const PetscInt *, PeerPlan **);

Forest forest_create(const Workload *work, int count) {
  PetscSF forest;
  PetscSFNode *roots;
  peer_check(PetscMalloc1(count, &roots));
  for (int i = 0; i < count; i++) roots[i] = (PetscSFNode){.rank = 0, .index = work->indices[i]};
  peer_check(PetscSFCreate(PETSC_COMM_SELF, &forest));
  peer_check(PetscSFSetType(forest, PETSCSFBASIC));
  peer_check(PetscSFSetGraph(forest, work->span, count, NULL, PETSC_OWN_POINTER, roots, PETSC_OWN_POINTER));
  peer_check(PetscSFSetUp(forest));
  return forest;
}

void forest_destroy(Forest *forest) { peer_check(PetscSFDestroy(forest)); }

/* PETSc fetches into a third array, and stores before it reads, so that array cannot be the packed one. One unit
 * lower it overwrites only values that are spent, and PETSc touches no more memory than the others do. */
char *forest_packed_result(const Workload *work) {
  return work->spec->op->motion == FETCH ? work->packed - unit_bytes(work->spec) : work->packed;
}

void forest_run(Forest forest, const Workload *work) {
  MPI_Op op = work->spec->op->mpi_op;
  switch (work->spec->op->motion) {
  case PACK:
    peer_check(PetscSFBcastBegin(forest, work->unit, work->data, work->packed, op));
    peer_check(PetscSFBcastEnd(forest, work->unit, work->data, work->packed, op));
    break;
  case UNPACK:
    peer_check(PetscSFReduceBegin(forest, work->unit, work->packed, work->data, op));
    peer_check(PetscSFReduceEnd(forest, work->unit, work->packed, work->data, op));
    break;
  case FETCH:
    peer_check(PetscSFFetchAndOpBegin(forest, work->unit, work->data, work->packed, forest_packed_result(work), op));
    peer_check(PetscSFFetchAndOpEnd(forest, work->unit, work->data, work->packed, forest_packed_result(work), op));
    break;
  }
}

PeerPlan *peer_plan_create(const Workload *work) {
  if (!create_pack_opt) *(void **)&create_pack_opt = dlsym(RTLD_DEFAULT, "PetscSFCreatePackOpt");
  if (!create_pack_opt) die("the set-up suite needs PetscSFCreatePackOpt, which %s hides", peer_version());
  PeerPlan *plan;
  peer_check(create_pack_opt(1, (PetscInt[]){0, work->count}, work->indices, &plan));
  return plan;
}

void peer_plan_destroy(PeerPlan **plan) {
  if (*plan) peer_check(PetscFree((*plan)->array));
  peer_check(PetscFree(*plan));
}
