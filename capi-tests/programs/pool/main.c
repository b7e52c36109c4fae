#include "pool_test.h"

struct object object_from(sfpack_pool pool, const char *layout) {
  struct object object;
  void *buffer;
  if (sfpack_pool_create_object(pool, layout, &object.handle)) {
    fprintf(stderr, "%s: %s\n", layout, sfpack_pool_last_error());
    exit(EXIT_FAILURE);
  }
  OK(sfpack_pool_get_data(object.handle, &buffer, &object.count, &object.type));
  OK(sfpack_pool_get_bounds(object.handle, &object.low, &object.high));
  OK(sfpack_pool_describe(object.handle, &object.text));
  object.buffer = buffer;
  return object;
}

struct object object_of(MPI_Datatype basic, int64_t count, const char *layout) {
  sfpack_pool pool = NULL;
  OK(sfpack_pool_create(basic, count, &pool));
  struct object object = object_from(pool, layout);
  OK(sfpack_pool_destroy(&pool));
  CHECK(!pool);
  return object;
}

char *element_of(struct object object, int64_t element) {
  int64_t offset = 0;
  OK(sfpack_pool_get_offset(object.handle, element, &offset));
  return object.buffer + offset;
}

void discard(struct object object) {
  OK(sfpack_pool_destroy_object(&object.handle));
  CHECK(!object.handle);
}

int main(void) {
  sfpack_pool pool;
  sfpack_pool_object object;
  OK(sfpack_pool_create(MPI_INT, 4, &pool));
  GIVES(SFPACK_POOL_ERR_MPI, "MPI_Init", sfpack_pool_create_object(pool, "vector", &object));

  test_begin();
  test_worked_layouts();
  test_values();
  test_against_mpi();
  test_random_nests();
  test_faults();
  test_refusals();

  MPI_Finalize();
  GIVES(SFPACK_POOL_ERR_MPI, "MPI_Finalize", sfpack_pool_create_object(pool, "vector", &object));
  OK(sfpack_pool_destroy(&pool));
  return test_end();
}
