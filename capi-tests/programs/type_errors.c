/* Every refusal of the datatype functions, each with nothing written. */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "type_maps.h"

enum { SIZE = 48 };

/* Everything that a call here could write. */
static struct {
  double data[16], packed[16];
  int64_t position, first, second, offsets[4], lengths[4];
  sfpack_plan plan;
  int matches;
  char text[40];
  size_t needed;
} out, before;

#define REFUSED(code, words, call)                                  \
  do {                                                              \
    memcpy(&before, &out, sizeof out);                              \
    FAILS(PETSC_ERR_##code, words, call);                           \
    CHECKF(!memcmp(&before, &out, sizeof out), "%s wrote", #call);  \
  } while (0)

/* Three doubles, so SIZE bytes in two copies. */
static sfpack_plan doubles;

#define REDUCTIONS_REFUSED(code, words, ...)             \
  REFUSED(code, words, sfpack_plan_reduce(__VA_ARGS__)); \
  REFUSED(code, words, sfpack_plan_fetch(__VA_ARGS__))
#define REDUCTION_RANGES_REFUSED(code, words, ...)             \
  REFUSED(code, words, sfpack_plan_reduce_range(__VA_ARGS__)); \
  REFUSED(code, words, sfpack_plan_fetch_range(__VA_ARGS__))
#define MOVES_REFUSED(code, words, plan, ...)                  \
  REFUSED(code, words, sfpack_plan_pack(plan, __VA_ARGS__));   \
  REFUSED(code, words, sfpack_plan_unpack(plan, __VA_ARGS__)); \
  REDUCTIONS_REFUSED(code, words, plan, MPI_SUM, __VA_ARGS__)
#define RANGES_REFUSED(code, words, plan, ...)                       \
  REFUSED(code, words, sfpack_plan_pack_range(plan, __VA_ARGS__));   \
  REFUSED(code, words, sfpack_plan_unpack_range(plan, __VA_ARGS__)); \
  REDUCTION_RANGES_REFUSED(code, words, plan, MPI_SUM, __VA_ARGS__)

static void short_buffers(void) {
  MOVES_REFUSED(ARG_SIZ, "47", doubles, out.data, 2, out.packed, SIZE - 1, &out.position);
  int64_t positions[] = {1, SIZE + 1, INT64_MAX};
  FOR_EACH(int64_t, position, positions) {
    out.position = *position;
    MOVES_REFUSED(ARG_SIZ, "position", doubles, out.data, 2, out.packed, SIZE, &out.position);
  }
  out.position = 0;
  REFUSED(ARG_SIZ, "destination", sfpack_plan_copy(doubles, out.data, 2, doubles, out.packed, 1));
}

static void bad_count(int64_t count, PetscErrorCode code, const char *words) {
#define PETSC_ERR_GIVEN code
  MOVES_REFUSED(GIVEN, words, doubles, out.data, count, out.packed, INT64_MAX, &out.position);
  RANGES_REFUSED(GIVEN, words, doubles, out.data, count, out.packed, 0, 8);
  REFUSED(GIVEN, words, sfpack_plan_copy(doubles, out.data, count, doubles, out.packed, 1));
  REFUSED(GIVEN, words, sfpack_plan_copy(doubles, out.data, 1, doubles, out.packed, count));
  REFUSED(GIVEN, words, sfpack_plan_get_size(doubles, count, &out.first));
  REFUSED(GIVEN, words, sfpack_plan_get_bounds(doubles, count, &out.first, &out.second));
  REFUSED(GIVEN, words, sfpack_plan_count_runs(doubles, count, &out.first));
  REFUSED(GIVEN, words, sfpack_plan_list_runs(doubles, count, 0, 4, out.offsets, out.lengths, &out.first));
}

static void numbers_out_of_range(void) {
  MOVES_REFUSED(ARG_OUTOFRANGE, "capacity", doubles, out.data, 2, out.packed, -1, &out.position);
  out.position = -1;
  MOVES_REFUSED(ARG_OUTOFRANGE, "position", doubles, out.data, 2, out.packed, SIZE, &out.position);
  out.position = 0;
  RANGES_REFUSED(ARG_OUTOFRANGE, "start", doubles, out.data, 2, out.packed, -8, 8);
  RANGES_REFUSED(ARG_OUTOFRANGE, "length", doubles, out.data, 2, out.packed, 8, -8);
  const int64_t beyond[][2] = {{8, SIZE}, {SIZE + 8, 0}, {INT64_MAX, INT64_MAX}};
  for (size_t i = 0; i < LENGTH(beyond); i++) {
    RANGES_REFUSED(ARG_OUTOFRANGE, "stream", doubles, out.data, 2, out.packed, beyond[i][0], beyond[i][1]);
  }
  REFUSED(ARG_OUTOFRANGE, "start", sfpack_plan_list_runs(doubles, 2, -1, 4, out.offsets, out.lengths, &out.first));
  REFUSED(ARG_OUTOFRANGE, "start",
          sfpack_plan_list_runs(doubles, 2, SIZE + 1, 4, out.offsets, out.lengths, &out.first));
  REFUSED(ARG_OUTOFRANGE, "capacity", sfpack_plan_list_runs(doubles, 2, 0, -1, out.offsets, out.lengths, &out.first));
  REFUSED(ARG_OUTOFRANGE, "a_count", sfpack_type_same_signature(MPI_INT, -1, MPI_INT, 1, &out.matches));
  REFUSED(ARG_OUTOFRANGE, "b_count", sfpack_type_same_signature(MPI_INT, 1, MPI_INT, -1, &out.matches));
}

static void cut_elements(MPI_Datatype type, MPI_Op op, int64_t element) {
  sfpack_plan plan = plan_and_release(type);
  REDUCTION_RANGES_REFUSED(ARG_WRONG, "cuts", plan, op, out.data, 3, out.packed, element / 2, element / 2);
  REDUCTION_RANGES_REFUSED(ARG_WRONG, "cuts", plan, op, out.data, 3, out.packed, element, element / 2);
  CALL(sfpack_plan_destroy(&plan));
}

static void null_pointers(void) {
  MOVES_REFUSED(ARG_NULL, "plan", NULL, out.data, 2, out.packed, SIZE, &out.position);
  MOVES_REFUSED(ARG_NULL, "data", doubles, NULL, 2, out.packed, SIZE, &out.position);
  MOVES_REFUSED(ARG_NULL, "packed", doubles, out.data, 2, NULL, SIZE, &out.position);
  MOVES_REFUSED(ARG_NULL, "position", doubles, out.data, 2, out.packed, SIZE, NULL);
  RANGES_REFUSED(ARG_NULL, "plan", NULL, out.data, 2, out.packed, 0, 8);
  RANGES_REFUSED(ARG_NULL, "data", doubles, NULL, 2, out.packed, 0, 8);
  RANGES_REFUSED(ARG_NULL, "packed", doubles, out.data, 2, NULL, 0, 8);
  REFUSED(ARG_NULL, "from_plan", sfpack_plan_copy(NULL, out.data, 1, doubles, out.packed, 1));
  REFUSED(ARG_NULL, "from", sfpack_plan_copy(doubles, NULL, 1, doubles, out.packed, 1));
  REFUSED(ARG_NULL, "to_plan", sfpack_plan_copy(doubles, out.data, 1, NULL, out.packed, 1));
  REFUSED(ARG_NULL, "to", sfpack_plan_copy(doubles, out.data, 1, doubles, NULL, 1));

  REFUSED(ARG_NULL, "plan", sfpack_plan_create(MPI_INT, NULL));
  REFUSED(ARG_NULL, "plan", sfpack_plan_destroy(NULL));
  REFUSED(ARG_NULL, "plan", sfpack_plan_get_size(NULL, 1, &out.first));
  REFUSED(ARG_NULL, "plan", sfpack_plan_get_extent(NULL, &out.first, &out.second));
  REFUSED(ARG_NULL, "plan", sfpack_plan_get_bounds(NULL, 1, &out.first, &out.second));
  REFUSED(ARG_NULL, "plan", sfpack_plan_get_alignment(NULL, &out.first));
  REFUSED(ARG_NULL, "plan", sfpack_plan_count_runs(NULL, 1, &out.first));
  REFUSED(ARG_NULL, "plan", sfpack_plan_list_runs(NULL, 1, 0, 4, out.offsets, out.lengths, &out.first));
  REFUSED(ARG_NULL, "plan", sfpack_plan_get_memory(NULL, &out.first));
  REFUSED(ARG_NULL, "plan", sfpack_plan_describe(NULL, out.text, sizeof out.text, &out.needed));
  REFUSED(ARG_NULL, "bytes", sfpack_plan_get_size(doubles, 1, NULL));
  REFUSED(ARG_NULL, "lower_bound", sfpack_plan_get_extent(doubles, NULL, &out.second));
  REFUSED(ARG_NULL, "extent", sfpack_plan_get_extent(doubles, &out.first, NULL));
  REFUSED(ARG_NULL, "low", sfpack_plan_get_bounds(doubles, 1, NULL, &out.second));
  REFUSED(ARG_NULL, "high", sfpack_plan_get_bounds(doubles, 1, &out.first, NULL));
  REFUSED(ARG_NULL, "bytes", sfpack_plan_get_alignment(doubles, NULL));
  REFUSED(ARG_NULL, "runs", sfpack_plan_count_runs(doubles, 1, NULL));
  REFUSED(ARG_NULL, "offsets", sfpack_plan_list_runs(doubles, 1, 0, 4, NULL, out.lengths, &out.first));
  REFUSED(ARG_NULL, "lengths", sfpack_plan_list_runs(doubles, 1, 0, 4, out.offsets, NULL, &out.first));
  REFUSED(ARG_NULL, "listed", sfpack_plan_list_runs(doubles, 1, 0, 4, out.offsets, out.lengths, NULL));
  REFUSED(ARG_NULL, "bytes", sfpack_plan_get_memory(doubles, NULL));
  REFUSED(ARG_NULL, "text", sfpack_plan_describe(doubles, NULL, 1, &out.needed));
  REFUSED(ARG_NULL, "matches", sfpack_type_same_map(MPI_INT, MPI_INT, NULL));
  REFUSED(ARG_NULL, "matches", sfpack_type_same_signature(MPI_INT, 1, MPI_INT, 1, NULL));
}

static void nothing_to_move_needs_no_buffers(void) {
  sfpack_plan empty = plan_and_release(contiguous(0, MPI_DOUBLE)), none = NULL;
  int64_t position = 0, listed = -1;
  CALL(sfpack_plan_pack(doubles, NULL, 0, NULL, 0, &position));
  CALL(sfpack_plan_reduce(doubles, MPI_SUM, NULL, 0, NULL, 0, &position));
  CALL(sfpack_plan_unpack(empty, NULL, INT64_MAX, NULL, 0, &position));
  CALL(sfpack_plan_pack_range(doubles, NULL, 2, NULL, SIZE, 0));
  CALL(sfpack_plan_copy(empty, NULL, 5, doubles, NULL, 1));
  CALL(sfpack_plan_list_runs(doubles, 2, 0, 0, NULL, NULL, &listed));
  CHECK(position == 0 && listed == 0);
  CALL(sfpack_plan_destroy(&empty));
  CALL(sfpack_plan_destroy(&none));
}

static void lacks(MPI_Datatype type, MPI_Op op, const char *words) {
  sfpack_plan plan = plan_and_release(type);
  REDUCTIONS_REFUSED(SUP, words, plan, op, out.data, 1, out.packed, sizeof out.packed, &out.position);
  REDUCTION_RANGES_REFUSED(SUP, words, plan, op, out.data, 1, out.packed, 0, 0);
  CALL(sfpack_plan_destroy(&plan));
}

static void never_called(void *in, void *in_out, int *length, MPI_Datatype *type) {
  CHECKF(false, "the user's op ran on %p, %p, %p, %p", in, in_out, (void *)length, (void *)type);
}

static void missing_operations(void) {
  for (const Scalar *scalar = all_scalars(); scalar->name; scalar++) {
    for (Op op = 0; op < OP_COUNT; op++) {
      if (!(scalar->arithmetic->ops & OP(op))) lacks(strided(2, 1, 2, scalar->type), mpi_op(op), "has no MPI_");
    }
  }
  MPI_Datatype mixed;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_INT32_T}, &mixed);
  lacks(mixed, MPI_SUM, "MPI_SUM");
  MPI_Op own;
  MPI_Op_create(never_called, 1, &own);
  MPI_Op ops[] = {own, MPI_OP_NULL, MPI_NO_OP};
  FOR_EACH(MPI_Op, op, ops) lacks(MPI_DOUBLE, *op, "op");
  MPI_Op_free(&own);
}

static void bad_type(MPI_Datatype type, PetscErrorCode code, const char *words) {
  REFUSED(GIVEN, words, sfpack_plan_create(type, &out.plan));
  REFUSED(GIVEN, words, sfpack_type_same_map(type, type, &out.matches));
  REFUSED(GIVEN, words, sfpack_type_same_signature(MPI_INT, 1, type, 1, &out.matches));
  if (type != MPI_DATATYPE_NULL) release(type);
}

static MPI_Datatype nested(int depth) { return depth ? resized(nested(depth - 1), 0, 4 + depth) : MPI_INT; }

#ifndef OPEN_MPI
/* A struct that holds `inner` in `count` empty blocks, which keep MPI's own work small, and then an int. */
static MPI_Datatype mentioning(int count, MPI_Datatype inner) {
  int lengths[count + 1];
  MPI_Aint offsets[count + 1];
  MPI_Datatype types[count + 1], type;
  for (int i = 0; i <= count; i++) lengths[i] = i == count, offsets[i] = 0, types[i] = i < count ? inner : MPI_INT;
  MPI_Type_create_struct(count + 1, lengths, offsets, types, &type);
  release(inner);
  return type;
}
#endif

/* Input past a limit is refused before it can take time or memory. */
static void cap_resources(void) {
  long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  CHECK(fscanf(status, "%ld", &pages) == 1 && !fclose(status));
  const rlim_t bytes = (rlim_t)(pages * sysconf(_SC_PAGESIZE)) + (512 << 20), seconds = (rlim_t)(clock() / CLOCKS_PER_SEC) + 5;
  CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) && !setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}));
}

static void limits(void) {
  cap_resources();
  bad_type(MPI_DATATYPE_NULL, PETSC_ERR_ARG_WRONG, "MPI_DATATYPE_NULL");
  sfpack_plan deepest = plan_and_release(nested(256));
  CALL(sfpack_plan_destroy(&deepest));
  bad_type(nested(257), PETSC_ERR_SUP, "256");
#ifdef OPEN_MPI
  skip("the limits on constructors and arguments", "Open MPI takes seconds to report so many inner types");
#else
  bad_type(mentioning(200, mentioning(200, nested(200))), PETSC_ERR_SUP, "constructors");
  bad_type(mentioning(200, mentioning(200, mentioning(10000, MPI_CHAR))), PETSC_ERR_SUP, "arguments");
#endif
  bad_type(resized(MPI_INT, 0, (INT64_C(1) << 60) + 1), PETSC_ERR_INT_OVERFLOW, "2^60");
  bad_type(contiguous(1 << 30, contiguous(1 << 30, MPI_SHORT)), PETSC_ERR_INT_OVERFLOW, "2^60");
  MPI_Datatype far;
  MPI_Type_create_hvector(2, 1, INT64_C(1) << 61, MPI_INT, &far);
  bad_type(resized(far, 0, 4), PETSC_ERR_INT_OVERFLOW, "2^60");
}

int main(void) {
  test_begin();
  doubles = plan_and_release(strided(3, 1, 2, MPI_DOUBLE));
  random_bytes(&out, sizeof out);
  out.position = 0;
  begin_silence();
  short_buffers();
  bad_count(-1, PETSC_ERR_ARG_OUTOFRANGE, "count");
  /* The first count is too large only for the extent of 40. */
  bad_count((INT64_C(1) << 60) / 40 + 1, PETSC_ERR_INT_OVERFLOW, "2^60");
  bad_count(INT64_MAX, PETSC_ERR_INT_OVERFLOW, "2^60");
  numbers_out_of_range();
  cut_elements(MPI_DOUBLE, MPI_SUM, 8);
  cut_elements(MPI_INT, MPI_BXOR, 4);
  cut_elements(MPI_C_DOUBLE_COMPLEX, MPI_SUM, 16);
  cut_elements(MPI_SHORT_INT, MPI_MINLOC, 6);
  cut_elements(contiguous(2, MPI_INT64_T), MPI_MAXLOC, 16);
  null_pointers();
  nothing_to_move_needs_no_buffers();
  missing_operations();
  end_silence();
  limits();
  CALL(sfpack_plan_destroy(&doubles));
  return test_end();
}
