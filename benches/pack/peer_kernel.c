#include "peer_kernel.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <petsc/private/sfimpl.h>
#pragma GCC diagnostic pop

#include "harness/util.h"

/* PETSc does not install the headers of these two structs. The offsets are those of Debian 12's build, and the
 * comparison of results confirms the choice of kernel in every case. */
#if PETSC_VERSION_EQ(3, 18, 5) && defined(PETSC_HAVE_OPENCL) && !defined(PETSC_HAVE_DEVICE)
static const bool STRUCTS_ARE_KNOWN = sizeof(void *) == 8;
#else
static const bool STRUCTS_ARE_KNOWN = false;
#endif

typedef struct {
  void *rank_tables[7];
  PetscInt count[2]; /* in each pair, the first is for this rank's own leaves */
  PetscBool contiguous[2];
  PetscInt start[2];
  PeerPlan *plan[2];
  void *device_and_requests[4];
  void **link;
} BasicForest;

enum { INDICES_TABLE = 4, PACK_SLOT = 10 };

static int kernel_slot(const Op *op) {
  const MPI_Op unpackers[] = {MPI_REPLACE, MPI_SUM,  MPI_MIN, MPI_MAX, MPI_MINLOC, MPI_MAXLOC, MPI_PROD,
                              MPI_LAND,    MPI_BAND, MPI_LOR, MPI_BOR, MPI_LXOR,   MPI_BXOR};
  if (op->motion == PACK) return PACK_SLOT;
  if (op->motion == FETCH) return PACK_SLOT + 1 + LENGTH(unpackers);
  int place = 0;
  while (unpackers[place] != op->mpi_op) place++;
  return PACK_SLOT + 1 + place;
}

PeerKernel peer_kernel_of(Forest forest, const Workload *work) {
  if (!STRUCTS_ARE_KNOWN) return (PeerKernel){0};
  const BasicForest *basic = forest->data;
  if (basic->count[0] != work->count || basic->start[0] != work->indices[0] || !basic->link)
    die("this PETSc's private structs are not laid out as expected");
  PeerKernel kernel = {.link = basic->link, .start = basic->start[0], .plan = basic->plan[0]};
  kernel.indices = basic->contiguous[0] ? NULL : basic->rank_tables[INDICES_TABLE];
  *(void **)&kernel.function = basic->link[kernel_slot(work->spec->op)];
  if (!kernel.function) die("PETSc has no %s for %s", work->spec->op->name, TYPES[work->spec->type].name);
  return kernel;
}
