/* Pool objects, for programs that move them. */
#ifndef PRELOAD_OBJECTS_H
#define PRELOAD_OBJECTS_H

#include <sfpack_pool.h>

#include "check.h"

enum { RANDOM_LAYOUTS = 12, STEP = 40503 };

typedef struct {
  sfpack_pool_object handle;
  void *buffer;
  int count;
  MPI_Datatype type;
} Object;

/* Consecutive numbers go through the named layouts and some random ones, and then again with others. */
static inline Object object_of(sfpack_pool pool, int layout) {
  int named = 0;
  while (sfpack_pool_layout_name(named)) named++;
  char name[32];
  sprintf(name, "random/%d", layout);
  layout %= named + RANDOM_LAYOUTS;
  Object object;
  CHECK(!sfpack_pool_create_object(pool, layout < named ? sfpack_pool_layout_name(layout) : name, &object.handle));
  CHECK(!sfpack_pool_get_data(object.handle, &object.buffer, &object.count, &object.type));
  return object;
}

static inline void expect_values(Object to, int start, int64_t elements) {
  if (!sfpack_pool_check(to.handle, start, STEP, elements, NULL)) return;
  const char *text;
  sfpack_pool_describe(to.handle, &text);
  fprintf(stderr, "%s: %s\n", text, sfpack_pool_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

#endif
