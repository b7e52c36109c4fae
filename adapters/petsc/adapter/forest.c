/* The operations of a basic PetscSF, on a star forest of sfpack. PETSc still sets the forest up, and owns its lists. */
#include "adapter.h"

/* As PetscLists in src/capi/petsc_forest.rs. */
typedef struct {
  int count;
  const PetscMPIInt *ranks;
  const PetscInt *offsets, *indices;
} Lists;

PetscErrorCode SFPACK_SYMBOL(sfpack_petsc_forest_create)(MPI_Comm, int tag, const Lists *roots, const Lists *leaves,
                                                         sfpack_forest *);
PetscErrorCode SFPACK_SYMBOL(sfpack_petsc_forest_remap)(sfpack_forest, const Lists *roots);

/* What one side has with other ranks. */
typedef struct {
  int ranks;
  PetscInt entries;
} Remote;

typedef struct {
  sfpack_forest forest;
  Lists root_lists;
  Remote roots, leaves;
} Carrier;

/* VecScatterRemap changes the roots' indices without calling the forest, but it always stores -1 in vscat.from_n.
 * PETSc takes any negative length as unknown. */
enum { REMAPPED = -1, REMAP_SEEN = -2 };

static struct _PetscSFOps stock;

/* The place for a device copy of the leaves is free, since a PETSc with devices has no adapter. */
static Carrier *carrier_of(PetscSF sf) { return (Carrier *)sf->rmine_d[0]; }

static Remote remote_part(const Lists *lists, int own_rank) {
  Remote remote = {0, 0};
  for (int i = 0; i < lists->count; i++) {
    if (lists->ranks[i] == own_rank) continue;
    remote.ranks++;
    remote.entries += lists->offsets[i + 1] - lists->offsets[i];
  }
  return remote;
}

/* PETSc counts its tags down, and starts again from the top when they run out. */
static PetscErrorCode take_tags(PetscSF sf, PetscMPIInt *lowest) {
  PetscFunctionBegin;
  PetscCall(PetscObjectGetNewTag((PetscObject)sf, lowest));
  for (int taken = 1; taken < SFPACK_FOREST_TAGS;) {
    const PetscMPIInt previous = *lowest;
    PetscCall(PetscObjectGetNewTag((PetscObject)sf, lowest));
    taken = *lowest == previous - 1 ? taken + 1 : 1;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Runs in the first Begin, since embedded forests skip SetUp. */
static PetscErrorCode create_carrier(PetscSF sf) {
  const MPI_Comm comm = PetscObjectComm((PetscObject)sf);
  __typeof__(sf->nranks) root_count, leaf_count;
  Lists roots, leaves;
  PetscMPIInt tag, rank;
  Carrier made, *kept;

  PetscFunctionBegin;
  /* PETSc names each list after the ranks at the other end. */
  PetscCall(PetscSFGetLeafRanks(sf, &root_count, &roots.ranks, &roots.offsets, &roots.indices));
  PetscCall(PetscSFGetRootRanks(sf, &leaf_count, &leaves.ranks, &leaves.offsets, &leaves.indices, NULL));
  roots.count = (int)root_count;
  leaves.count = (int)leaf_count;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(take_tags(sf, &tag));
  made = (Carrier){NULL, roots, remote_part(&roots, rank), remote_part(&leaves, rank)};
  SfpackCall(SFPACK_SYMBOL(sfpack_petsc_forest_create)(comm, tag, &roots, &leaves, &made.forest));
  PetscCall(PetscNew(&kept));
  *kept = made;
  sf->rmine_d[0] = (PetscInt *)kept;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode prepare(PetscSF sf) {
  const Carrier *carrier = carrier_of(sf);

  PetscFunctionBegin;
  if (!carrier) PetscCall(create_carrier(sf));
  else if (sf->vscat.from_n == REMAPPED)
    SfpackCall(SFPACK_SYMBOL(sfpack_petsc_forest_remap)(carrier->forest, &carrier->root_lists));
  if (sf->vscat.from_n == REMAPPED) sf->vscat.from_n = REMAP_SEEN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode log_messages(MPI_Datatype unit, Remote from, Remote to) {
  return log_exchange(unit, from.ranks, from.entries, to.ranks, to.entries);
}

#define CheckBegun(sf) \
  PetscCheck(carrier_of(sf), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "No operation has begun on this PetscSF")

static PetscErrorCode bcast_begin(PetscSF sf, MPI_Datatype unit, PetscMemType root_memory PETSC_UNUSED,
                                  const void *roots, PetscMemType leaf_memory PETSC_UNUSED, void *leaves, MPI_Op op) {
  PetscFunctionBegin;
  PetscCall(prepare(sf));
  SfpackCall(sfpack_forest_bcast_begin(carrier_of(sf)->forest, unit, roots, leaves, op));
  PetscCall(log_messages(unit, carrier_of(sf)->roots, carrier_of(sf)->leaves));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode bcast_end(PetscSF sf, MPI_Datatype unit, const void *roots, void *leaves, MPI_Op op) {
  PetscFunctionBegin;
  CheckBegun(sf);
  SfpackCall(sfpack_forest_bcast_end(carrier_of(sf)->forest, unit, roots, leaves, op));
  PetscCall(log_reduction(unit, op, carrier_of(sf)->leaves.entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode reduce_begin(PetscSF sf, MPI_Datatype unit, PetscMemType leaf_memory PETSC_UNUSED,
                                   const void *leaves, PetscMemType root_memory PETSC_UNUSED, void *roots, MPI_Op op) {
  PetscFunctionBegin;
  PetscCall(prepare(sf));
  SfpackCall(sfpack_forest_reduce_begin(carrier_of(sf)->forest, unit, leaves, roots, op));
  PetscCall(log_messages(unit, carrier_of(sf)->leaves, carrier_of(sf)->roots));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode reduce_end(PetscSF sf, MPI_Datatype unit, const void *leaves, void *roots, MPI_Op op) {
  PetscFunctionBegin;
  CheckBegun(sf);
  SfpackCall(sfpack_forest_reduce_end(carrier_of(sf)->forest, unit, leaves, roots, op));
  PetscCall(log_reduction(unit, op, carrier_of(sf)->roots.entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode fetch_begin(PetscSF sf, MPI_Datatype unit, PetscMemType root_memory PETSC_UNUSED, void *roots,
                                  PetscMemType leaf_memory PETSC_UNUSED, const void *leaves, void *fetched, MPI_Op op) {
  PetscFunctionBegin;
  PetscCall(prepare(sf));
  SfpackCall(sfpack_forest_fetch_begin(carrier_of(sf)->forest, unit, roots, leaves, fetched, op));
  PetscCall(log_messages(unit, carrier_of(sf)->leaves, carrier_of(sf)->roots));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode fetch_end(PetscSF sf, MPI_Datatype unit, void *roots, const void *leaves, void *fetched,
                                MPI_Op op) {
  PetscFunctionBegin;
  CheckBegun(sf);
  SfpackCall(sfpack_forest_fetch_end(carrier_of(sf)->forest, unit, roots, leaves, fetched, op));
  PetscCall(log_reduction(unit, op, carrier_of(sf)->roots.entries));
  PetscCall(log_messages(unit, carrier_of(sf)->roots, carrier_of(sf)->leaves));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode destroy_carrier(PetscSF sf) {
  PetscFunctionBegin;
  if (carrier_of(sf)) SfpackCall(sfpack_forest_destroy(&carrier_of(sf)->forest));
  PetscCall(PetscFree(sf->rmine_d[0]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode reset(PetscSF sf) {
  PetscFunctionBegin;
  PetscCall(destroy_carrier(sf));
  PetscCall(stock.Reset(sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A change of type calls this without a Reset. */
static PetscErrorCode destroy(PetscSF sf) {
  PetscFunctionBegin;
  PetscCall(destroy_carrier(sf));
  PetscCall(stock.Destroy(sf));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void carry_traffic(PetscSF sf) {
  if (!stock.Reset) stock = *sf->ops;
  sf->ops->Reset = reset;
  sf->ops->Destroy = destroy;
  sf->ops->BcastBegin = bcast_begin;
  sf->ops->BcastEnd = bcast_end;
  sf->ops->ReduceBegin = reduce_begin;
  sf->ops->ReduceEnd = reduce_end;
  sf->ops->FetchAndOpBegin = fetch_begin;
  sf->ops->FetchAndOpEnd = fetch_end;
}
