/* Counts what stays with PETSc. The other types of forest are watched only while the report is on. */
#include <stdio.h>
#include <string.h>

#include "adapter.h"

typedef struct {
  const char *name;
  Constructor *construct;
  struct _PetscSFOps stock;
  long forests, operations;
} Type;

static Type types[] = {{.name = PETSCSFALLGATHER}, {.name = PETSCSFALLGATHERV}, {.name = PETSCSFGATHER},
                       {.name = PETSCSFGATHERV},   {.name = PETSCSFALLTOALL},   {.name = PETSCSFNEIGHBOR},
                       {.name = PETSCSFWINDOW}};
enum { TYPE_COUNT = sizeof types / sizeof *types };

static long unrecognised;

/* The forest has one of the types. */
static Type *type_of(PetscSF sf) {
  Type *type = types;
  while (strcmp(type->name, ((PetscObject)sf)->type_name)) type++;
  return type;
}

static const struct _PetscSFOps *count_operation(PetscSF sf) {
  Type *type = type_of(sf);
  type->operations++;
  return &type->stock;
}

static PetscErrorCode bcast_begin(PetscSF sf, MPI_Datatype unit, PetscMemType root_memory, const void *roots,
                                  PetscMemType leaf_memory, void *leaves, MPI_Op op) {
  return count_operation(sf)->BcastBegin(sf, unit, root_memory, roots, leaf_memory, leaves, op);
}

static PetscErrorCode reduce_begin(PetscSF sf, MPI_Datatype unit, PetscMemType leaf_memory, const void *leaves,
                                   PetscMemType root_memory, void *roots, MPI_Op op) {
  return count_operation(sf)->ReduceBegin(sf, unit, leaf_memory, leaves, root_memory, roots, op);
}

static PetscErrorCode fetch_begin(PetscSF sf, MPI_Datatype unit, PetscMemType root_memory, void *roots,
                                  PetscMemType leaf_memory, const void *leaves, void *fetched, MPI_Op op) {
  return count_operation(sf)->FetchAndOpBegin(sf, unit, root_memory, roots, leaf_memory, leaves, fetched, op);
}

static PetscErrorCode construct(PetscSF sf) {
  Type *type = type_of(sf);

  PetscFunctionBegin;
  PetscCall(type->construct(sf));
  type->forests++;
  type->stock = *sf->ops;
  if (sf->ops->BcastBegin) sf->ops->BcastBegin = bcast_begin;
  if (sf->ops->ReduceBegin) sf->ops->ReduceBegin = reduce_begin;
  if (sf->ops->FetchAndOpBegin) sf->ops->FetchAndOpBegin = fetch_begin;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode watch_other_types(void) {
  PetscFunctionBegin;
  for (Type *type = types; type < types + TYPE_COUNT; type++) {
    PetscCall(PetscFunctionListFind(PetscSFList, type->name, &type->construct));
    if (type->construct) PetscCall(PetscSFRegister(type->name, construct));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void note_unrecognised_forest(void) { unrecognised++; }

const char *describe_leftovers(void) {
  /* Each part is shorter than 100 bytes. */
  static char text[100 * (TYPE_COUNT + 2)];
  char *const list = text + sprintf(text, "left to PETSc:"), *end = list;
  for (const Type *type = types; type < types + TYPE_COUNT; type++) {
    if (!type->forests) continue;
    end += sprintf(end, "%s %ld %s forests with %ld operations", end > list ? "," : "", type->forests, type->name,
                   type->operations);
  }
  if (unrecognised) end += sprintf(end, "%s %ld forests whose struct differs from the plugin's", end > list ? "," : "", unrecognised);
  if (end == list) sprintf(end, " nothing");
  return text;
}
