#include "type_maps.h"

#include <stdarg.h>
#include <stdio.h>

TypeMap map_of(MPI_Datatype type, const char *format, ...) {
  MPI_Count lower_bound, extent;
  MPI_Type_get_extent_x(type, &lower_bound, &extent);
  TypeMap map = {.type = type, .lower_bound = lower_bound, .extent = extent};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(map.name, sizeof map.name, format, arguments);
  va_end(arguments);
  return map;
}

TypeMap map_of_scalar(const Scalar *scalar) {
  TypeMap map = map_of(scalar->type, "%s", scalar->name);
  map_add(&map, 0, scalar);
  return map;
}

void map_add(TypeMap *map, int64_t offset, const Scalar *scalar) {
  bool is_full = !(map->length & (map->length - 1));
  if (is_full) map->entries = realloc(map->entries, (size_t)(2 * map->length + 1) * sizeof(MapEntry));
  map->entries[map->length++] = (MapEntry){offset, scalar};
}

void map_add_block(TypeMap *map, int64_t offset, int64_t count, const TypeMap *inner) {
  for (int64_t i = 0; i < count; i++, offset += inner->extent) {
    for (int64_t k = 0; k < inner->length; k++) {
      map_add(map, offset + inner->entries[k].offset, inner->entries[k].scalar);
    }
  }
}

int64_t map_span(const TypeMap *map, int64_t count) {
  if (!map->length || !count) return 0;
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (const MapEntry *entry = map->entries; entry < map->entries + map->length; entry++) {
    int64_t end = entry->offset + (int64_t)entry->scalar->arithmetic->extent;
    if (entry->offset < low) low = entry->offset;
    if (end > high) high = end;
  }
  return high - low + (count - 1) * llabs(map->extent);
}

void map_free(TypeMap *map) {
  release(map->type);
  free(map->entries);
}

int64_t packed_size(const Scalar *scalar) {
  return (int64_t)(scalar->arithmetic->value_size + scalar->arithmetic->index_size);
}

sfpack_plan plan_and_release(MPI_Datatype type) {
  sfpack_plan plan;
  CALL(sfpack_plan_create(type, &plan));
  release(type);
  return plan;
}

const Scalar *f90_scalars(void) {
  static Scalar scalars[8];
  if (scalars[0].name) return scalars;
  Scalar *next = scalars;
#define F90(like, kind, ...)                                                           \
  *next = (Scalar){"f90_" #kind "(" #__VA_ARGS__ ")", 0, scalar_of(like)->arithmetic}; \
  MPI_Type_create_f90_##kind(__VA_ARGS__, &next++->type)
  F90(MPI_INT8_T, integer, 2);
  F90(MPI_INT32_T, integer, 9);
  F90(MPI_INT64_T, integer, 18);
  F90(MPI_FLOAT, real, 6, MPI_UNDEFINED);
  F90(MPI_DOUBLE, real, 15, 300);
  F90(MPI_C_FLOAT_COMPLEX, complex, 6, 30);
  F90(MPI_C_DOUBLE_COMPLEX, complex, 15, MPI_UNDEFINED);
  return scalars;
}
