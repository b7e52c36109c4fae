/* The pool for bindings.F90. */
#include "objects.h"

enum { ELEMENTS = 3000 };

void make_object(int layout, sfpack_pool_object *handle, void **buffer, int *count, int *type) {
  sfpack_pool pool;
  CHECK(!sfpack_pool_create(MPI_INT, ELEMENTS, &pool));
  const Object object = object_of(pool, layout);
  CHECK(!sfpack_pool_destroy(&pool));
  *handle = object.handle, *buffer = object.buffer, *count = object.count, *type = MPI_Type_c2f(object.type);
}

void fill(sfpack_pool_object handle, int start) { CHECK(!sfpack_pool_fill(handle, start, STEP, start < 0 ? 0 : ELEMENTS)); }

void expect(sfpack_pool_object handle, int start) { expect_values((Object){.handle = handle}, start, ELEMENTS); }

void drop_object(sfpack_pool_object handle) { CHECK(!sfpack_pool_destroy_object(&handle)); }
