/* Datatypes that have broken other implementations, with their type maps written out. */
#include "type_maps.h"

/* `type` holds a `scalar` at each of the offsets, which are in units of `unit` bytes. */
#define SPELLED(type, scalar, unit, ...) \
  spelled(#type, type, scalar, unit, (int[]){__VA_ARGS__}, LENGTH(((int[]){__VA_ARGS__})))

static TypeMap spelled(const char *name, MPI_Datatype type, MPI_Datatype scalar, int unit, const int offsets[],
                       size_t count) {
  TypeMap map = map_of(type, "%s", name);
  for (size_t i = 0; i < count; i++) map_add(&map, offsets[i] * unit, scalar_of(scalar));
  return map;
}

/* Gives the extent. */
static int64_t check_type(TypeMap map) {
  int counts[] = {0, 1, 2, 3, 13, 100};
  FOR_EACH(int, count, counts) {
    TypeStream stream = stream_of(&map, *count);
    check_queries(&stream);
    check_moves(&stream, stream.ops);
    for (Split split = FORWARDS; split < SPLIT_COUNT; split++) {
      for (Direction direction = PACK; direction <= FETCH; direction++) {
        check_move(&stream, direction, INSERT, split, 28);
      }
    }
    check_copy(&stream, &stream);
    stream_free(&stream);
  }
  map_free(&map);
  return map.extent;
}

static MPI_Datatype indexed(int count, const int lengths[], const int starts[], MPI_Datatype scalar) {
  MPI_Datatype type;
  MPI_Type_indexed(count, lengths, starts, scalar, &type);
  return type;
}

static MPI_Datatype hvector(int count, int length, MPI_Aint stride, MPI_Datatype scalar) {
  MPI_Datatype type;
  MPI_Type_create_hvector(count, length, stride, scalar, &type);
  return type;
}

static void odd_orders_and_bounds(void) {
  check_type(SPELLED(contiguous(3, resized(contiguous(4, MPI_BYTE), 6, -9)), MPI_BYTE, 1, 0, 1, 2, 3, -9, -8, -7, -6,
                     -18, -17, -16, -15));
  check_type(SPELLED(strided(4, 1, -1, MPI_INT), MPI_INT, 4, 0, -1, -2, -3));
  check_type(SPELLED(indexed(3, (int[]){2, 2, 1}, (int[]){0, 1, 4}, MPI_INT), MPI_INT, 4, 0, 1, 1, 2, 4));
  check_type(SPELLED(contiguous(1, resized(MPI_INT, 0, 6)), MPI_INT, 4, 0));
  CHECK(check_type(SPELLED(resized(MPI_INT, 0, 6), MPI_INT, 4, 0)) == 6);
  check_type(SPELLED(resized(MPI_INT, 0, 0), MPI_INT, 4, 0));
  MPI_Datatype three;
  MPI_Type_create_struct(1, (int[]){3}, (MPI_Aint[]){1}, (MPI_Datatype[]){MPI_CHAR}, &three);
  check_type(SPELLED(resized(three, 0, 4), MPI_CHAR, 1, 1, 2, 3));
  check_type(SPELLED(hvector(3, 1, 12, MPI_DOUBLE), MPI_DOUBLE, 1, 0, 12, 24));
  check_type(SPELLED(contiguous(2, strided(3, 2, 4, MPI_DOUBLE)), MPI_DOUBLE, 8,
                     0, 1, 4, 5, 8, 9, 10, 11, 14, 15, 18, 19));
}

static void types_that_open_mpi_gets_wrong(void) {
  check_type(SPELLED(strided(8, 1, -1, MPI_CHAR), MPI_CHAR, 1, 0, -1, -2, -3, -4, -5, -6, -7));
  check_type(SPELLED(hvector(2, 3, 56, MPI_C_DOUBLE_COMPLEX), MPI_C_DOUBLE_COMPLEX, 1, 0, 16, 32, 56, 72, 88));
}

static void empty_types(void) {
  MPI_Datatype types[] = {indexed(1, (int[]){0}, (int[]){0}, MPI_DOUBLE), contiguous(0, MPI_CHAR)};
  FOR_EACH(MPI_Datatype, type, types) {
    /* A rank whose share is empty makes the same calls as the others. */
    sfpack_plan plan;
    int64_t position = 5;
    CALL(sfpack_plan_create(*type, &plan));
    CALL(sfpack_plan_reduce(plan, MPI_SUM, NULL, 3, NULL, 5, &position));
    CALL(sfpack_plan_fetch(plan, MPI_MAX, NULL, 3, NULL, 5, &position));
    CALL(sfpack_plan_reduce_range(plan, MPI_SUM, NULL, 3, NULL, 0, 0));
    CHECK(position == 5);
    CALL(sfpack_plan_destroy(&plan));
    check_type(map_of(*type, "an empty type"));
  }
}

static void arrays(void) {
  MPI_Datatype darray, subarray;
  MPI_Type_create_darray(4, 0, 2, (int[]){6, 4}, (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK}, (int[]){2, 2},
                         (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &darray);
  CHECK(check_type(SPELLED(darray, MPI_INT, 4, 0, 1, 4, 5, 16, 17, 20, 21)) == 96);
  MPI_Type_create_subarray(2, (int[]){4, 8}, (int[]){2, 4}, (int[]){1, 4}, MPI_ORDER_C, MPI_DOUBLE, &subarray);
  CHECK(check_type(SPELLED(subarray, MPI_DOUBLE, 8, 12, 13, 14, 15, 20, 21, 22, 23)) == 32 * 8);
}

static void padded_pair(MPI_Datatype pair, int64_t size, int64_t extent, int64_t runs) {
  sfpack_plan plan = plan_and_release(pair);
  int64_t got_size, got_runs;
  CALL(sfpack_plan_get_size(plan, 1, &got_size));
  CALL(sfpack_plan_count_runs(plan, 1, &got_runs));
  CHECK(got_size == size && got_runs == runs);
  CALL(sfpack_plan_destroy(&plan));
  CHECK(check_type(SPELLED(pair, pair, 1, 0)) == extent);
}

static const Arithmetic *half;

static void draw_couple(Op op, void *couple) {
  half->draw(op, couple);
  half->draw(op, (char *)couple + half->extent);
}

/* A contiguous two of an integer is also a pair. */
static void integer_couples(void) {
  MPI_Datatype integers[] = {MPI_INT8_T, MPI_SHORT, MPI_UNSIGNED, MPI_INT64_T};
  FOR_EACH(MPI_Datatype, integer, integers) {
    half = scalar_of(*integer)->arithmetic;
    Arithmetic parts = *half;
    parts.draw = draw_couple;
    parts.index_offset = parts.index_size = parts.value_size;
    parts.extent *= 2;
    parts.ops = OP(INSERT) | LOC_OPS;
    Scalar couple = {"couple", contiguous(2, *integer), &parts};
    check_type(random_list(10, map_of_scalar(&couple)));
  }
}

static void absolute_addresses(void) {
  static int id = 7;
  double position[3] = {1.5, 2.5, 3.5};
  MPI_Aint addresses[2];
  MPI_Get_address(position, &addresses[0]);
  MPI_Get_address(&id, &addresses[1]);
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){3, 1}, addresses, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
  sfpack_plan plan = plan_and_release(type), bytes = plan_and_release(MPI_BYTE);

  char packed[29], copied[28];
  int64_t at = 1;
  CALL(sfpack_plan_pack(plan, MPI_BOTTOM, 1, packed, sizeof packed, &at));
  CHECK(at == 29 && !memcmp(packed + 1, position, 24) && !memcmp(packed + 25, &id, 4));
  CALL(sfpack_plan_copy(plan, MPI_BOTTOM, 1, bytes, copied, sizeof copied));
  CHECK(!memcmp(copied, packed + 1, sizeof copied));
  id = 0, position[2] = 0;
  CALL(sfpack_plan_unpack_range(plan, MPI_BOTTOM, 1, copied + 13, 13, 15));
  CHECK(id == 7 && position[2] == 3.5);
  CALL(sfpack_plan_destroy(&plan));
  CALL(sfpack_plan_destroy(&bytes));
}

static void handles(void) {
#if MPI_VERSION >= 4
  MPI_Datatype large;
  MPI_Type_contiguous_c(4, MPI_DOUBLE, &large);
  check_type(SPELLED(large, MPI_DOUBLE, 8, 0, 1, 2, 3));
#else
  skip("the large-count constructors", "they need MPI 4");
#endif
  MPI_Datatype committed = strided(2, 1, 3, MPI_INT);
  MPI_Type_commit(&committed);
  check_type(SPELLED(duplicate(committed), MPI_INT, 4, 0, 3));

  int reuses = 0;
  MPI_Datatype previous = MPI_DATATYPE_NULL;
  for (int stride = 2; stride < 12; stride++) {
    MPI_Datatype type = strided(2, 1, stride, MPI_INT);
    MPI_Type_commit(&type);
    reuses += type == previous;
    previous = type;
    check_type(SPELLED(type, MPI_INT, 4, 0, stride));
  }
  if (!reuses) skip("a type that gets a freed type's handle", "this MPI reused none");
}

int main(void) {
  test_begin();
  odd_orders_and_bounds();
  types_that_open_mpi_gets_wrong();
  empty_types();
  arrays();
  padded_pair(MPI_SHORT_INT, 6, 8, 2);
  padded_pair(MPI_DOUBLE_INT, 12, 16, 1);
  padded_pair(MPI_LONG_INT, 12, 16, 1);
  padded_pair(MPI_LONG_DOUBLE_INT, 20, 32, 1);
  integer_couples();
  absolute_addresses();
  handles();
  return test_end();
}
