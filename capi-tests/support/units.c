#include <assert.h>
#include <stdio.h>

#include "support.h"

static bool is_predefined(MPI_Datatype type) {
  int combiner;
#if MPI_VERSION >= 4
  MPI_Count counts[4];
  MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
#else
  int integers, addresses, types;
  MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
#endif
  return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_INTEGER || combiner == MPI_COMBINER_F90_REAL ||
         combiner == MPI_COMBINER_F90_COMPLEX;
}

void release(MPI_Datatype type) {
  if (!is_predefined(type)) MPI_Type_free(&type);
}

#define RETURN_BUILT(constructor, ...) \
  MPI_Datatype built;                  \
  constructor(__VA_ARGS__, &built);    \
  release(inner);                      \
  return built

MPI_Datatype contiguous(int count, MPI_Datatype inner) { RETURN_BUILT(MPI_Type_contiguous, count, inner); }

MPI_Datatype duplicate(MPI_Datatype inner) { RETURN_BUILT(MPI_Type_dup, inner); }

MPI_Datatype resized(MPI_Datatype inner, MPI_Aint lower_bound, MPI_Aint extent) {
  RETURN_BUILT(MPI_Type_create_resized, inner, lower_bound, extent);
}

MPI_Datatype strided(int count, int length, int stride, MPI_Datatype inner) {
  RETURN_BUILT(MPI_Type_vector, count, length, stride, inner);
}

Unit unit_of(const char *name, MPI_Datatype type) {
  Unit unit = {.ops = OP(INSERT)};
  snprintf(unit.name, sizeof unit.name, "%s", name);
  MPI_Aint lower_bound, extent;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  unit.extent = extent;
  CALL(PetscSFPackCreate(&unit.link));
  CALL(PetscSFPackSetUp_Host(NULL, unit.link, type));
  CALL(PetscSFPackGetOps(unit.link, PETSC_MEMTYPE_HOST, PETSC_FALSE, &unit.table));
  release(type);
  return unit;
}

void unit_add(Unit *unit, ptrdiff_t offset, int count, MPI_Datatype scalar) {
  const Arithmetic *arithmetic = scalar_of(scalar)->arithmetic;
  assert(unit->length + count <= (int)LENGTH(unit->elements));
  size_t last_size = arithmetic->index_size ? arithmetic->index_offset + arithmetic->index_size : arithmetic->extent;
  ptrdiff_t end = offset + (count - 1) * (ptrdiff_t)arithmetic->extent + (ptrdiff_t)last_size;
  if (!unit->length || offset < unit->low) unit->low = offset;
  if (!unit->length || end > unit->high) unit->high = end;

  if (!unit->length) unit->ops = arithmetic->ops;
  else if (arithmetic != unit->elements[0].arithmetic) unit->ops = OP(INSERT);
  for (int i = 0; i < count; i++) {
    unit->elements[unit->length++] = (Element){offset + i * (ptrdiff_t)arithmetic->extent, arithmetic};
  }
}

Unit unit_block(const Scalar *scalar, int count) {
  char name[80];
  snprintf(name, sizeof name, "%d x %s", count, scalar->name);
  Unit unit = unit_of(name, count == 1 ? scalar->type : contiguous(count, scalar->type));
  unit_add(&unit, 0, count, scalar->type);
  /* One handle may have several rows. */
  for (int i = 0; i < count; i++) unit.elements[i].arithmetic = scalar->arithmetic;
  bool is_integer = (unit.ops & OP(ADD)) && (unit.ops & OP(BAND));
  if (is_integer && count == 2) unit.ops |= LOC_OPS;
  return unit;
}

void unit_free(Unit *unit) { CALL(PetscSFPackDestroyAvailable(&unit->link)); }
