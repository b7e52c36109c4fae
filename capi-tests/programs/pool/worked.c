/* Layouts and values that can be worked out on paper from docs/pool.md. */
#include <complex.h>
#include <wchar.h>

#include "pool_test.h"

static const struct {
  const char *layout;
  int combiner, count;
  /* In ints. */
  int places[6];
} worked[] = {
  {"basic", MPI_COMBINER_NAMED, 3, {0, 1, 2}},
  {"contiguous", MPI_COMBINER_CONTIGUOUS, 3, {0, 1, 2}},
  {"vector", MPI_COMBINER_VECTOR, 4, {0, 2, 4, 6}},
  {"vector/large-block", MPI_COMBINER_VECTOR, 6, {0, 1, 2, 4, 5, 6}},
  {"vector/large-count", MPI_COMBINER_VECTOR, 6, {0, 1, 3, 4, 6, 7}},
  {"vector/large-stride", MPI_COMBINER_VECTOR, 3, {0, 1026, 2052}},
  {"hvector", MPI_COMBINER_HVECTOR, 4, {0, 3, 6, 9}},
  {"indexed", MPI_COMBINER_INDEXED, 5, {0, 1, 4, 10, 14}},
  {"hindexed", MPI_COMBINER_HINDEXED, 5, {0, 1, -5, -13, -18}},
  {"indexed-block", MPI_COMBINER_INDEXED_BLOCK, 5, {0, 3, 5, 7, 10}},
  {"hindexed-block/large-count", MPI_COMBINER_HINDEXED_BLOCK, 6, {0, 1, -5, -4, -9, -8}},
  {"subarray-c", MPI_COMBINER_SUBARRAY, 6, {11, 13, 15, 19, 21, 23}},
  {"subarray-fortran/large-block", MPI_COMBINER_SUBARRAY, 6, {17, 18, 19, 21, 22, 23}},
};

void test_worked_layouts(void) {
  for (size_t i = 0; i < LENGTH(worked); i++) {
    struct object object = object_of(MPI_INT, worked[i].count, worked[i].layout);
    int unused, combiner;
    MPI_Type_get_envelope(object.type, &unused, &unused, &unused, &combiner);
    CHECKF(combiner == worked[i].combiner, "%s has the combiner %d", object.text, combiner);
    OK(sfpack_pool_fill(object.handle, 10, -3, worked[i].count));
    for (int k = 0; k < worked[i].count; k++) {
      int *place = (int *)object.buffer + worked[i].places[k];
      CHECKF((char *)place == element_of(object, k) && *place == 10 - 3 * k, "element %d of %s", k, object.text);
    }
    discard(object);
  }

  sfpack_pool pool;
  OK(sfpack_pool_create_struct(2, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, (int64_t[]){3, 2}, &pool));
  struct object object = object_from(pool, "basic");
  CHECKF(!strcmp(object.text, "basic: 1 x struct(2, {3, 2}, {0, 8}, {MPI_CHAR, MPI_DOUBLE})"), "%s", object.text);
  OK(sfpack_pool_fill(object.handle, 'a', 1, 5));
  CHECK(!memcmp(object.buffer, "abc", 3) && ((double *)object.buffer)[1] == 'd' && ((double *)object.buffer)[2] == 'e');
  discard(object);
  OK(sfpack_pool_destroy(&pool));
}

/* `condition` holds for `x`, the element of value -5. */
#define HOLDS(basic, type, condition)                    \
  do {                                                   \
    struct object object = object_of(basic, 2, "basic"); \
    OK(sfpack_pool_fill(object.handle, 2, -7, 2));       \
    type x;                                              \
    memcpy(&x, object.buffer + sizeof x, sizeof x);      \
    CHECKF(condition, "%s", object.text);                \
    discard(object);                                     \
  } while (0)
#define PAIR(type) struct { type value; int index; }

void test_values(void) {
  HOLDS(MPI_BYTE, unsigned char, x == 251);
  HOLDS(MPI_C_BOOL, bool, x);
  HOLDS(MPI_WCHAR, wchar_t, x == (wchar_t)-5);
  HOLDS(MPI_SHORT, short, x == -5);
  HOLDS(MPI_UINT64_T, uint64_t, x == UINT64_MAX - 4);
  HOLDS(MPI_FLOAT, float, x == -5);
  HOLDS(MPI_LONG_DOUBLE, long double, x == -5);
  HOLDS(MPI_C_DOUBLE_COMPLEX, double complex, x == -5 + 4 * I);
  HOLDS(MPI_C_LONG_DOUBLE_COMPLEX, long double complex, x == -5 + 4 * I);
  HOLDS(MPI_SHORT_INT, PAIR(short), x.value == -5 && x.index == 4);
  HOLDS(MPI_DOUBLE_INT, PAIR(double), x.value == -5 && x.index == 4);
  HOLDS(MPI_LONG_DOUBLE_INT, PAIR(long double), x.value == -5 && x.index == 4);
}
