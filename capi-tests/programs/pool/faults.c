/* What the check must find, and what the library must refuse. */
#include <float.h>
#include <sys/resource.h>
#include <unistd.h>

#include "pool_test.h"

/* Changes each byte that the object owns in turn. `data` has an x for each byte of an element that holds data. */
static void spoil_every_byte(MPI_Datatype basic, const char *data, const char *layout) {
  enum { ELEMENTS = 6 };
  struct object object = object_of(basic, ELEMENTS, layout);
  OK(sfpack_pool_fill(object.handle, 5, 3, ELEMENTS));
  CHECK(object.low <= -64 && object.high >= 64);
  for (int64_t byte = object.low; byte < object.high; byte++) {
    int64_t owner = -1, wrong = -1;
    for (int k = 0; k < ELEMENTS; k++) {
      size_t within = object.buffer + byte - element_of(object, k);
      if (within < strlen(data) && data[within] == 'x') owner = k;
    }
    char words[64];
    sprintf(words, owner < 0 ? "the gap at byte %ld " : "element %ld ", (long)(owner < 0 ? byte : owner));
    object.buffer[byte] ^= 1;
    int code = owner < 0 ? SFPACK_POOL_TOUCHED_GAP : SFPACK_POOL_WRONG_ELEMENT;
    GIVES(code, words, sfpack_pool_check(object.handle, 5, 3, ELEMENTS, &wrong));
    CHECK(wrong == owner);
    object.buffer[byte] ^= 1;
  }
  OK(sfpack_pool_check(object.handle, 5, 3, ELEMENTS, NULL));
  discard(object);
}

static void names_the_first_element(void) {
  /* This one runs downwards, so the first element is not the lowest. */
  struct object object = object_of(MPI_BYTE, 8, "hindexed-block");
  int64_t wrong;
  OK(sfpack_pool_fill(object.handle, 0, 1, 8));
  object.buffer[object.low]++, *element_of(object, 6) = 0, *element_of(object, 2) = 0x7f;
  GIVES(SFPACK_POOL_WRONG_ELEMENT, "element 2 (MPI_BYTE at byte -7) holds 7f, not 02 (value 2), in hindexed-block: ",
        sfpack_pool_check(object.handle, 0, 1, 8, &wrong));
  CHECK(wrong == 2);
  discard(object);
}

static void a_short_message_leaves_the_rest(void) {
  struct object object = object_of(MPI_INT, 5, "vector");
  int64_t wrong;
  for (int filled = 0; filled <= 5; filled += 5) {
    OK(sfpack_pool_fill(object.handle, -1, -1, filled));
    MPI_Sendrecv((int[]){7, 8, 9}, 3, MPI_INT, 0, 0, object.buffer, object.count, object.type, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    OK(sfpack_pool_check(object.handle, 7, 1, 3, NULL));
    GIVES(SFPACK_POOL_WRONG_ELEMENT, "(untouched)", sfpack_pool_check(object.handle, 7, 1, 2, &wrong));
    CHECK(wrong == 2);
    GIVES(SFPACK_POOL_WRONG_ELEMENT, "(value 10)", sfpack_pool_check(object.handle, 7, 1, 4, &wrong));
    CHECK(wrong == 3);
  }
  discard(object);
}

static void a_copied_gap_shows(void) {
  struct object from = object_of(MPI_INT, 2, "vector"), to = object_of(MPI_INT, 2, "vector");
  OK(sfpack_pool_fill(from.handle, 0, 1, 2));
  OK(sfpack_pool_fill(to.handle, 0, 1, 2));
  memcpy(to.buffer, from.buffer, 3 * sizeof(int));
  GIVES(SFPACK_POOL_TOUCHED_GAP, "the gap", sfpack_pool_check(to.handle, 0, 1, 2, NULL));
  discard(from), discard(to);
}

static void padding_inside_a_long_double_is_free(void) {
  struct object object = object_of(MPI_LONG_DOUBLE, 1, "basic");
  OK(sfpack_pool_fill(object.handle, 3, 0, 1));
  if (LDBL_MANT_DIG == 64) memset(object.buffer + 10, 0, sizeof(long double) - 10);
  OK(sfpack_pool_check(object.handle, 3, 0, 1, NULL));
  object.buffer[9] ^= 1;
  GIVES(SFPACK_POOL_WRONG_ELEMENT, "element 0", sfpack_pool_check(object.handle, 3, 0, 1, NULL));
  discard(object);
}

void test_faults(void) {
  static const char *const layouts[] = {"basic", "hindexed", "subarray-c", "random/1", "random/2", "random/3"};
  FOR_EACH(const char *const, layout, layouts) {
    spoil_every_byte(MPI_CHAR, "x", *layout);
    spoil_every_byte(MPI_C_FLOAT_COMPLEX, "xxxxxxxx", *layout);
    spoil_every_byte(MPI_SHORT_INT, "xx..xxxx", *layout);
    spoil_every_byte(MPI_DOUBLE_INT, "xxxxxxxxxxxx....", *layout);
  }
  names_the_first_element();
  a_short_message_leaves_the_rest();
  a_copied_gap_shows();
  padding_inside_a_long_double_is_free();
}

static rlim_t address_space(void) {
  unsigned long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  CHECK(fscanf(status, "%lu", &pages) == 1);
  fclose(status);
  return pages * sysconf(_SC_PAGESIZE);
}

#define REFUSED(words, call) GIVES(SFPACK_POOL_ERR_ARGUMENT, words, call)

void test_refusals(void) {
  sfpack_pool pool = NULL;
  sfpack_pool_object none = NULL;
  struct object object = object_of(MPI_INT, 4, "vector");
  MPI_Datatype basics[1025];
  int64_t counts[1025], number = -9;
  for (size_t i = 0; i < LENGTH(basics); i++) basics[i] = MPI_INT, counts[i] = INT64_MAX;

  begin_silence();
  CHECK(sfpack_pool_basic_type(-1) == MPI_DATATYPE_NULL && !sfpack_pool_layout_name(-1));
  REFUSED("member 0 is not", sfpack_pool_create(MPI_DATATYPE_NULL, 1, &pool));
  REFUSED("member 0 is not", sfpack_pool_create(object.type, 1, &pool));
  REFUSED("negative: -1", sfpack_pool_create(MPI_INT, -1, &pool));
  REFUSED("pool is null", sfpack_pool_create(MPI_INT, 1, NULL));
  REFUSED("at least one", sfpack_pool_create_struct(0, basics, counts, &pool));
  REFUSED("members is negative", sfpack_pool_create_struct(-1, basics, counts, &pool));
  REFUSED("basics is null", sfpack_pool_create_struct(1, NULL, counts, &pool));
  REFUSED("counts is null", sfpack_pool_create_struct(1, basics, NULL, &pool));
  GIVES(SFPACK_POOL_ERR_LIMIT, "16777217 elements", sfpack_pool_create(MPI_INT, (1 << 24) + 1, &pool));
  GIVES(SFPACK_POOL_ERR_LIMIT, "elements", sfpack_pool_create_struct(2, basics, counts, &pool));
  GIVES(SFPACK_POOL_ERR_LIMIT, "1025 members", sfpack_pool_create_struct(1025, basics, counts, &pool));
  CHECK(!pool);

  REFUSED("pool is null", sfpack_pool_create_object(NULL, "basic", &none));
  OK(sfpack_pool_create(MPI_INT, 1 << 24, &pool));
  REFUSED("\"vector/huge\"", sfpack_pool_create_object(pool, "vector/huge", &none));
  REFUSED("\"random/-1\"", sfpack_pool_create_object(pool, "random/-1", &none));
  REFUSED("layout is null", sfpack_pool_create_object(pool, NULL, &none));
  REFUSED("object is null", sfpack_pool_create_object(pool, "basic", NULL));
  struct rlimit usual;
  getrlimit(RLIMIT_AS, &usual);
  setrlimit(RLIMIT_AS, &(struct rlimit){address_space() + (32 << 20), usual.rlim_max});
  GIVES(SFPACK_POOL_ERR_MEMORY, "could not allocate", sfpack_pool_create_object(pool, "basic", &none));
  setrlimit(RLIMIT_AS, &usual);
  CHECK(!none);

  OK(sfpack_pool_fill(object.handle, INT64_MAX, INT64_MAX, 4));
  REFUSED("4 elements, not 5", sfpack_pool_fill(object.handle, 0, 1, 5));
  REFUSED("elements is negative", sfpack_pool_fill(object.handle, 0, 1, -1));
  OK(sfpack_pool_check(object.handle, INT64_MAX, INT64_MAX, 4, &number));
  REFUSED("4 elements, not 5", sfpack_pool_check(object.handle, 0, 1, 5, &number));
  REFUSED("no element 4", sfpack_pool_get_offset(object.handle, 4, &number));
  REFUSED("high is null", sfpack_pool_get_bounds(object.handle, &number, NULL));
  REFUSED("buffer is null", sfpack_pool_get_data(object.handle, NULL, &object.count, &object.type));
  REFUSED("text is null", sfpack_pool_describe(object.handle, NULL));
  REFUSED("object is null", sfpack_pool_fill(NULL, 0, 1, 0));
  REFUSED("object is null", sfpack_pool_check(NULL, 0, 1, 0, &number));
  REFUSED("pool is null", sfpack_pool_destroy(NULL));
  CHECK(number == -9);
  OK(sfpack_pool_destroy_object(&none));
  end_silence();

  OK(sfpack_pool_destroy(&pool));
  discard(object);
}
