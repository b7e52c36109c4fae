/* MPI moves data by the datatype, while the pool fills and checks by its own addresses. */
#include "pool_test.h"

static const int64_t STEP = 0x3779b97f4a7c15;

struct signature {
  int members;
  MPI_Datatype basics[8];
  int64_t counts[8];
};

static sfpack_pool pool_of(const struct signature *signature) {
  sfpack_pool pool = NULL;
  OK(sfpack_pool_create_struct(signature->members, signature->basics, signature->counts, &pool));
  return pool;
}

static int64_t elements_of(const struct signature *signature) {
  int64_t elements = 0;
  for (int i = 0; i < signature->members; i++) elements += signature->counts[i];
  return elements;
}

/* Sends to the plainest layout, which worked.c pins down, and unpacks from it. */
static void exchange(struct object object, struct object plain, int64_t elements) {
  OK(sfpack_pool_fill(object.handle, 1, STEP, elements));
  OK(sfpack_pool_fill(plain.handle, 0, 0, 0));
  MPI_Sendrecv(object.buffer, object.count, object.type, 0, 0, plain.buffer, plain.count, plain.type, 0, 0,
               MPI_COMM_SELF, MPI_STATUS_IGNORE);
  CHECKF(!sfpack_pool_check(plain.handle, 1, STEP, elements, NULL), "%s, from %s", sfpack_pool_last_error(),
         object.text);

  int size, packed_size = 0, position = 0;
  MPI_Pack_size(plain.count, plain.type, MPI_COMM_SELF, &size);
  char *packed = malloc(size + 1);
  OK(sfpack_pool_fill(plain.handle, 2, -STEP, elements));
  MPI_Pack(plain.buffer, plain.count, plain.type, packed, size, &packed_size, MPI_COMM_SELF);
  MPI_Unpack(packed, packed_size, &position, object.buffer, object.count, object.type, MPI_COMM_SELF);
  CHECKF(position == packed_size, "%s took %d bytes of %d", object.text, position, packed_size);
  OK(sfpack_pool_check(object.handle, 2, -STEP, elements, NULL));
  free(packed);
}

static void try_layout(sfpack_pool pool, const char *layout, struct object plain, int64_t elements) {
  struct object object = object_from(pool, layout);
  exchange(object, plain, elements);
  discard(object);
}

static void try_layouts(struct signature signature, int nests) {
  static unsigned seed;
  sfpack_pool pool = pool_of(&signature);
  struct object plain = object_from(pool, "basic");
  const char *layout;
  for (int i = 0; (layout = sfpack_pool_layout_name(i)); i++) try_layout(pool, layout, plain, elements_of(&signature));
  for (int i = 0; i < nests; i++) {
    char name[32];
    sprintf(name, "random/%u", seed++);
    try_layout(pool, name, plain, elements_of(&signature));
  }
  discard(plain);
  OK(sfpack_pool_destroy(&pool));
}

/* Open MPI 5 misplaces complex numbers whose stride is no multiple of their size, and writes outside the buffer. */
static bool mpi_is_right_about(MPI_Datatype basic) {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 5
  bool is_complex = basic == MPI_C_COMPLEX || basic == MPI_C_FLOAT_COMPLEX || basic == MPI_C_DOUBLE_COMPLEX ||
                    basic == MPI_C_LONG_DOUBLE_COMPLEX;
  if (is_complex) skip("pools of complex numbers against MPI", "Open MPI 5 misplaces them");
  return !is_complex;
#else
  (void)basic;
  return true;
#endif
}

void test_against_mpi(void) {
  static const int64_t counts[] = {0, 1, 2, 17, 36, 240};
  int basics = 0, layouts = 0;
  for (MPI_Datatype basic; (basic = sfpack_pool_basic_type(basics)) != MPI_DATATYPE_NULL; basics++) {
    if (!mpi_is_right_about(basic)) continue;
    FOR_EACH(const int64_t, count, counts) try_layouts((struct signature){1, {basic}, {*count}}, 20);
  }
  while (sfpack_pool_layout_name(layouts)) layouts++;
  CHECK(basics == 38 && layouts == 34);

  try_layouts((struct signature){1, {MPI_DOUBLE}, {30030}}, 20);
  try_layouts((struct signature){2, {MPI_INT, MPI_DOUBLE}, {0, 0}}, 2);
  try_layouts((struct signature){4, {MPI_CHAR, MPI_DOUBLE, MPI_INT, MPI_SHORT_INT}, {3, 12, 0, 8}}, 300);
  try_layouts((struct signature){8,
                                 {MPI_FLOAT, MPI_BYTE, MPI_FLOAT, MPI_BYTE, MPI_FLOAT, MPI_BYTE, MPI_FLOAT, MPI_BYTE},
                                 {2, 1, 2, 1, 2, 1, 2, 1}},
              300);
}

static void note_combiners(MPI_Datatype type, bool seen[256], bool owned) {
  int integers, addresses, types, combiner;
  MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
  seen[combiner & 255] = true;
  if (combiner == MPI_COMBINER_NAMED) return;
  int integer_arguments[integers + 1];
  MPI_Aint address_arguments[addresses + 1];
  MPI_Datatype inner[types];
  MPI_Type_get_contents(type, integers, addresses, types, integer_arguments, address_arguments, inner);
  for (int i = 0; i < types; i++) note_combiners(inner[i], seen, true);
  if (owned) MPI_Type_free(&type);
}

/* The nests are repeatable, aligned, free of overlap, and as varied as the manual says. */
void test_random_nests(void) {
  enum { ELEMENTS = 48 };
  bool seen[256] = {false};
  int negative_extents = 0, lower_bounds = 0, descents = 0, counts = 0;
  for (int seed = 0; seed < 400; seed++) {
    char name[32];
    sprintf(name, "random/%d", seed);
    struct object object = object_of(MPI_DOUBLE, ELEMENTS, name), twin = object_of(MPI_DOUBLE, ELEMENTS, name);
    OK(sfpack_pool_fill(object.handle, 0, 1, ELEMENTS));
    for (int k = 0; k < ELEMENTS; k++) {
      char *element = element_of(object, k);
      CHECKF((uintptr_t)element % sizeof(double) == 0 && *(double *)element == k, "element %d of %s", k, object.text);
      CHECK(element - object.buffer == element_of(twin, k) - twin.buffer);
    }
    MPI_Aint lower_bound, extent;
    MPI_Type_get_extent(object.type, &lower_bound, &extent);
    negative_extents += extent < 0, lower_bounds += lower_bound != 0, counts += object.count > 1;
    descents += element_of(object, 1) < element_of(object, 0);
    note_combiners(object.type, seen, false);
    discard(object), discard(twin);
  }
  CHECK(negative_extents && lower_bounds && descents && counts);
  static const int combiners[] = {
    MPI_COMBINER_CONTIGUOUS, MPI_COMBINER_VECTOR,        MPI_COMBINER_HVECTOR,        MPI_COMBINER_INDEXED,
    MPI_COMBINER_HINDEXED,   MPI_COMBINER_INDEXED_BLOCK, MPI_COMBINER_HINDEXED_BLOCK, MPI_COMBINER_STRUCT,
    MPI_COMBINER_SUBARRAY,   MPI_COMBINER_DARRAY,        MPI_COMBINER_RESIZED,        MPI_COMBINER_DUP};
  FOR_EACH(const int, combiner, combiners) CHECKF(seen[*combiner & 255], "no nest has the combiner %d", *combiner);
}
