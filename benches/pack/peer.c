#include "peer.h"

#include <dlfcn.h>
#include <petscsf.h>

#include "harness/util.h"

#if defined(PETSC_USE_64BIT_INDICES) || defined(PETSC_USE_DEBUG) || !defined(PETSC_USE_REAL_DOUBLE)
#error "the peer must be an optimised PETSc with double precision and 32-bit indices"
#endif

/* The head of PETSc's private struct _n_PetscSFPackOpt: `array` is the one block that it owns. */
struct PeerPlan {
  PetscInt *array;
};

/* PetscSFCreatePackOpt, which PETSc 3.18 exports but does not declare. */
static PetscErrorCode (*create_pack_opt)(PetscInt, const PetscInt *, const PetscInt *, PeerPlan **);

static void check(PetscErrorCode code) {
  if (code) die("PETSc gave error %d", (int)code);
}

static void *library_of(const char *symbol) {
  Dl_info info;
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &info) ? info.dli_fbase : NULL;
}

void peer_initialize(void) {
  check(PetscInitializeNoArguments());
  /* Both libraries export this name, and the first on the link line serves both. */
  void *comparer = library_of("MPIPetsc_Type_compare");
  if (comparer == library_of("sfpack_version") && PETSC_VERSION_EQ(3, 18, PETSC_VERSION_SUBMINOR))
    die("PETSc would call sfpack's type comparison in place of its own; link PETSc first");
  *(void **)&create_pack_opt = dlsym(RTLD_DEFAULT, "PetscSFCreatePackOpt");
}

void peer_finalize(void) { check(PetscFinalize()); }

const char *peer_version(void) {
  static char text[32];
  snprintf(text, sizeof text, "PETSc %d.%d.%d", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
  return text;
}

Forest forest_create(const Workload *work, int count) {
  PetscSF forest;
  PetscSFNode *roots;
  check(PetscMalloc1(count, &roots));
  for (int i = 0; i < count; i++) roots[i] = (PetscSFNode){.rank = 0, .index = work->indices[i]};
  check(PetscSFCreate(PETSC_COMM_SELF, &forest));
  check(PetscSFSetType(forest, PETSCSFBASIC));
  check(PetscSFSetGraph(forest, work->span, count, NULL, PETSC_OWN_POINTER, roots, PETSC_OWN_POINTER));
  check(PetscSFSetUp(forest));
  return forest;
}

void forest_destroy(Forest *forest) { check(PetscSFDestroy(forest)); }

/* PETSc fetches into a third array, and stores before it reads, so that array cannot be the packed one. One unit
 * lower it overwrites only values that are spent, and PETSc touches no more memory than the others do. */
char *forest_packed_result(const Workload *work) {
  return work->spec->op->motion == FETCH ? work->packed - unit_bytes(work->spec) : work->packed;
}

void forest_run(Forest forest, const Workload *work) {
  MPI_Op op = work->spec->op->mpi_op;
  switch (work->spec->op->motion) {
  case PACK:
    check(PetscSFBcastBegin(forest, work->unit, work->data, work->packed, op));
    check(PetscSFBcastEnd(forest, work->unit, work->data, work->packed, op));
    break;
  case UNPACK:
    check(PetscSFReduceBegin(forest, work->unit, work->packed, work->data, op));
    check(PetscSFReduceEnd(forest, work->unit, work->packed, work->data, op));
    break;
  case FETCH:
    check(PetscSFFetchAndOpBegin(forest, work->unit, work->data, work->packed, forest_packed_result(work), op));
    check(PetscSFFetchAndOpEnd(forest, work->unit, work->data, work->packed, forest_packed_result(work), op));
    break;
  }
}

PeerPlan *peer_plan_create(const Workload *work) {
  if (!create_pack_opt) die("the set-up suite needs PetscSFCreatePackOpt, which %s hides", peer_version());
  PeerPlan *plan;
  check(create_pack_opt(1, (PetscInt[]){0, work->count}, work->indices, &plan));
  return plan;
}

void peer_plan_destroy(PeerPlan **plan) {
  if (*plan) check(PetscFree((*plan)->array));
  check(PetscFree(*plan));
}
