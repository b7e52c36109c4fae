/* Unwrapping, comparing and freeing datatypes. MPI ends the program if a handle is freed that should not be. */
#include "support.h"

static bool equal(MPI_Datatype a, MPI_Datatype b) {
  PetscBool match;
  CALL(MPIPetsc_Type_compare(a, b, &match));
  return match;
}

static MPI_Datatype f90_integer(int digits) {
  MPI_Datatype type;
  MPI_Type_create_f90_integer(digits, &type);
  return type;
}

enum { DISTINCT_TYPES = 29 };

/* No two of these are equal, though most differ from a neighbour in one argument, and some not in their type maps. */
static void build_distinct_types(MPI_Datatype *types) {
  MPI_Datatype *next = types, inner = contiguous(2, MPI_INT);
  *next++ = MPI_INT;
  *next++ = MPI_UNSIGNED;
  *next++ = MPI_2INT;
  *next++ = f90_integer(4);
  *next++ = f90_integer(9);
  *next++ = contiguous(2, MPI_INT);
  *next++ = contiguous(4, MPI_INT);
  *next++ = contiguous(4, MPI_FLOAT);
  *next++ = contiguous(2, contiguous(2, MPI_INT));
  *next++ = contiguous(2, contiguous(2, MPI_FLOAT));
  *next++ = contiguous(2, f90_integer(9));
  *next++ = strided(2, 2, 2, MPI_INT);
  *next++ = strided(2, 2, 3, MPI_INT);
  *next++ = strided(2, 2, -3, MPI_INT);
  *next++ = resized(MPI_INT, 0, 8);
  *next++ = resized(MPI_INT, 4, 8);
  *next++ = resized(MPI_INT, 0, 8 + ((MPI_Aint)1 << 32));
  for (int last = 3; last <= 4; last++) {
    MPI_Type_create_hvector(2, 2, 4 * last, inner, next++);
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){0, last}, inner, next++);
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){0, 8 * last}, inner, next++);
    MPI_Type_create_subarray(2, (int[]){4, 8}, (int[]){2, 4}, (int[]){1, last}, MPI_ORDER_C, inner, next++);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8 * last}, (MPI_Datatype[]){inner, inner}, next++);
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){0, 8, 16},
                           (MPI_Datatype[]){inner, last == 3 ? MPI_INT : MPI_FLOAT, inner}, next++);
  }
  release(inner);
  CHECK(next - types == DISTINCT_TYPES);
}

static void compare_all_pairs(void) {
  MPI_Datatype left[DISTINCT_TYPES], right[DISTINCT_TYPES];
  build_distinct_types(left);
  build_distinct_types(right);
  for (int j = 0; j < DISTINCT_TYPES; j++) {
    for (int layers = random_below(4); layers > 0; layers--) {
      right[j] = random_below(2) ? duplicate(right[j]) : contiguous(1, right[j]);
    }
    for (int i = 0; i < DISTINCT_TYPES; i++) {
      CHECKF(equal(left[i], right[j]) == (i == j) && equal(right[j], left[i]) == (i == j), "types %d and %d", i, j);
    }
    release(right[j]);
  }
  FOR_EACH(MPI_Datatype, type, left) release(*type);
}

/* Frees both types. */
static PetscInt copies(MPI_Datatype a, MPI_Datatype b) {
  PetscInt count = -1;
  CALL(MPIPetsc_Type_compare_contig(a, b, &count));
  release(a);
  release(b);
  return count;
}

static void compare_contiguous(void) {
  CHECK(copies(MPI_INT, MPI_INT) == 1);
  CHECK(copies(contiguous(3, MPI_INT), contiguous(3, MPI_INT)) == 1);
  CHECK(copies(duplicate(duplicate(f90_integer(9))), f90_integer(9)) == 1);
  CHECK(copies(contiguous(5, MPI_INT), MPI_INT) == 5);
  CHECK(copies(duplicate(contiguous(5, duplicate(MPI_INT))), contiguous(1, MPI_INT)) == 5);
  CHECK(copies(contiguous(1, contiguous(3, MPI_DOUBLE)), MPI_DOUBLE) == 3);
  CHECK(copies(contiguous(4, strided(2, 1, 3, MPI_INT)), strided(2, 1, 3, MPI_INT)) == 4);
  CHECK(copies(MPI_INT, MPI_FLOAT) == 0);
  CHECK(copies(MPI_INT, contiguous(5, MPI_INT)) == 0);
  CHECK(copies(contiguous(5, MPI_INT), MPI_UNSIGNED) == 0);
  CHECK(copies(contiguous(2, contiguous(3, MPI_INT)), MPI_INT) == 0);
  CHECK(copies(strided(5, 1, 1, MPI_INT), MPI_INT) == 0);
  /* Wrappers count for nothing at inner levels too. */
  CHECK(copies(strided(2, 1, 3, duplicate(contiguous(1, MPI_INT))), strided(2, 1, 3, MPI_INT)) == 1);
#if MPI_VERSION >= 4
  MPI_Datatype large_count[3];
  MPI_Type_contiguous_c(4, MPI_DOUBLE, &large_count[0]);
  MPI_Type_contiguous_c(4, MPI_DOUBLE, &large_count[1]);
  MPI_Type_contiguous_c(1, MPI_DOUBLE, &large_count[2]);
  CHECK(copies(large_count[0], MPI_DOUBLE) == 4);
  CHECK(copies(large_count[1], large_count[2]) == 4);
#endif
}

/* Frees `type`. A handle that the caller does not own must be `type` itself or predefined. */
static void check_unwrap(MPI_Datatype type, int combiner, int size, bool must_be_owned) {
  MPI_Datatype inner;
  PetscBool owned;
  CALL(MPIPetsc_Type_unwrap(type, &inner, &owned));
  if (must_be_owned) CHECK(owned);
  if (owned) CHECK(inner != type);
  if (owned) release(type);

  int integers, addresses, types, inner_combiner, inner_size;
  MPI_Type_get_envelope(inner, &integers, &addresses, &types, &inner_combiner);
  MPI_Type_size(inner, &inner_size);
  CHECK(inner_combiner == combiner && inner_size == size);
  if (owned) CALL(MPIPetsc_Type_free(&inner));
  else release(type);
}

static void unwrap(void) {
  check_unwrap(MPI_INT, MPI_COMBINER_NAMED, 4, false);
  check_unwrap(contiguous(3, MPI_INT), MPI_COMBINER_CONTIGUOUS, 12, false);
  check_unwrap(strided(1, 1, 1, MPI_INT), MPI_COMBINER_VECTOR, 4, false);
  check_unwrap(duplicate(contiguous(1, duplicate(MPI_DOUBLE))), MPI_COMBINER_NAMED, 8, false);
  check_unwrap(duplicate(f90_integer(9)), MPI_COMBINER_F90_INTEGER, 4, false);
  check_unwrap(duplicate(duplicate(strided(2, 1, 3, MPI_INT))), MPI_COMBINER_VECTOR, 8, true);
  check_unwrap(contiguous(1, contiguous(3, MPI_DOUBLE)), MPI_COMBINER_CONTIGUOUS, 24, true);
}

static void free_only_derived_types(void) {
  MPI_Datatype types[] = {contiguous(3, MPI_INT), duplicate(MPI_INT), MPI_INT, MPI_DOUBLE_INT, f90_integer(9)};
  FOR_EACH(MPI_Datatype, type, types) {
    CALL(MPIPetsc_Type_free(type));
    CHECK(*type == MPI_DATATYPE_NULL);
  }
}

static void create_use_and_free(void) {
  static const PetscInt offset[] = {0, 2}, idx[] = {1, 0};
  MPI_Datatype type = duplicate(contiguous(3, MPI_INT));
  PetscSFPack link;
  PetscSFPackOpt plan;
  PetscSFPackFn pack;
  int packed[6];
  CALL(PetscSFPackCreate(&link));
  CALL(PetscSFPackSetUp_Host(NULL, link, type));
  CALL(PetscSFPackOptCreate(1, offset, idx, &plan));
  CALL(PetscSFPackGetPack(link, PETSC_MEMTYPE_HOST, &pack));
  CALL(pack(2, idx, link, plan, (int[]){0, 1, 2, 3, 4, 5}, packed));
  CHECK(packed[0] == 3 && packed[5] == 2);
  CALL(PetscSFPackOptDestroy(&plan));
  CALL(PetscSFPackDestroyAvailable(&link));
  MPI_Type_free(&type);
}

static MPI_Datatype lost[1100];
static size_t lost_count;

static void lose_a_handle(void) { lost[lost_count++] = contiguous(2, MPI_INT); }

static void leak_check_sees_a_lost_handle(void) {
  CHECK(leaks(lose_a_handle, LENGTH(lost) - WARM_UP_ROUNDS));
  FOR_EACH(MPI_Datatype, type, lost) release(*type);
}

static void duplicate_a_vector(void) { release(duplicate(strided(2, 1, 3, MPI_INT))); }

int main(void) {
  test_begin();
  /* MPICH 4.0 does in some runs, with no call to the library. */
  bool mpi_leaks = leaks(duplicate_a_vector, 200);
  if (mpi_leaks) skip("the heap checks on duplicated vectors", "this MPI leaks when it duplicates one");
  CHECK(!leaks(compare_all_pairs, 50) || mpi_leaks);
  CHECK(!leaks(unwrap, 2000) || mpi_leaks);
  CHECK(!leaks(compare_contiguous, 2000));
  CHECK(!leaks(free_only_derived_types, 2000));
  CHECK(!leaks(create_use_and_free, 100000));
  /* Last, since it leaves spare handles in MPI's pool that would hide a leak. */
  leak_check_sees_a_lost_handle();
  return test_end();
}
