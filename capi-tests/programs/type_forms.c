/* A plan follows where the bytes are, not how the type was spelled. */
#include <stdio.h>

#include "type_maps.h"

enum { TEXT = 400, MOST_BLOCKS = 4000 };

static void check_words(const char *spelling, MPI_Datatype type, int64_t extent, const char *expected) {
  sfpack_plan plan = plan_and_release(resized(type, 0, extent));
  char text[TEXT];
  int64_t memory;
  CALL(sfpack_plan_describe(plan, text, sizeof text, NULL));
  CHECKF(!strcmp(text, expected), "%s is \"%s\", not \"%s\"", spelling, text, expected);
  CALL(sfpack_plan_get_memory(plan, &memory));
  CHECKF(memory < 16384, "%s holds %lld bytes as \"%s\"", spelling, (long long)memory, text);
  CALL(sfpack_plan_destroy(&plan));
}

/* `rows` rows of `length` doubles, `stride` doubles apart. Both `rows` and `length` are even. */
static void spell_rows(int rows, int length, int stride) {
  static int lengths[MOST_BLOCKS], starts[MOST_BLOCKS];
  static MPI_Aint offsets[MOST_BLOCKS];
  static MPI_Datatype types[MOST_BLOCKS];
  int extent = 8 * ((rows - 1) * stride + length);
  char expected[TEXT];
  if (length == stride) snprintf(expected, TEXT, "%d bytes, extent %d", extent, extent);
  else snprintf(expected, TEXT, "%d x (%d bytes) every %d, extent %d", rows, 8 * length, 8 * stride, extent);
  MPI_Datatype type;
#define SAME(built) check_words(#built, built, extent, expected)
#define SAME_BY(constructor, ...) (constructor(__VA_ARGS__, &type), check_words(#constructor, type, extent, expected))
  SAME(strided(rows, length, stride, MPI_DOUBLE));
  SAME(duplicate(strided(rows, 8 * length, 8 * stride, MPI_BYTE)));
  SAME(contiguous(rows, resized(contiguous(length, MPI_DOUBLE), 0, 8 * stride)));
  SAME(contiguous(rows / 2, resized(strided(2, length, stride, MPI_DOUBLE), 0, 16 * stride)));
  SAME(contiguous(2, resized(strided(rows / 2, length, stride, MPI_DOUBLE), 0, 4 * rows * stride)));
  SAME_BY(MPI_Type_create_hvector, rows, length / 2, 8 * stride, MPI_C_DOUBLE_COMPLEX);
  SAME_BY(MPI_Type_create_subarray, 2, (int[]){rows + 1, stride}, (int[]){rows, length}, (int[]){0, 0}, MPI_ORDER_C,
          MPI_DOUBLE);
  SAME_BY(MPI_Type_create_subarray, 3, (int[]){stride, 2, rows}, (int[]){length, 2, rows / 2}, (int[]){0, 0, 0},
          MPI_ORDER_FORTRAN, MPI_DOUBLE);
  if (stride % length == 0) {
    SAME_BY(MPI_Type_create_darray, stride / length, 0, 1, (int[]){rows * stride}, (int[]){MPI_DISTRIBUTE_CYCLIC},
            &length, (int[]){stride / length}, MPI_ORDER_C, MPI_DOUBLE);
  }

  for (int i = 0; i < rows; i++) {
    lengths[i] = length, starts[i] = i * stride, offsets[i] = 8 * starts[i];
    types[i] = i % 3 ? MPI_DOUBLE : MPI_INT64_T;
  }
  SAME_BY(MPI_Type_indexed, rows, lengths, starts, MPI_DOUBLE);
  SAME_BY(MPI_Type_create_hindexed, rows, lengths, offsets, MPI_DOUBLE);
  SAME_BY(MPI_Type_create_indexed_block, rows, length, starts, MPI_DOUBLE);
  SAME_BY(MPI_Type_create_hindexed_block, rows, length, offsets, MPI_DOUBLE);
  SAME_BY(MPI_Type_create_struct, rows, lengths, offsets, types);

  /* Each row is cut in two at a random place, which may leave a block empty. */
  for (int i = 0; i < 2 * rows; i++) {
    lengths[i] = i % 2 ? length - lengths[i - 1] : (int)random_below(length + 1);
    starts[i] = i % 2 ? starts[i - 1] + lengths[i - 1] : i / 2 * stride;
    offsets[i] = 8 * starts[i], types[i] = random_below(2) ? MPI_DOUBLE : MPI_INT64_T;
  }
  SAME_BY(MPI_Type_indexed, 2 * rows, lengths, starts, MPI_DOUBLE);
  SAME_BY(MPI_Type_create_struct, 2 * rows, lengths, offsets, types);
}

/* The face of a box, as a subarray, as nested vectors and as a list of its elements. */
static void spell_box(int side) {
  static int starts[MOST_BLOCKS];
  int row = side + 3, plane = row * (side + 2);
  char expected[TEXT];
  int extent = 4 * plane * side;
  snprintf(expected, TEXT, "%d x (%d x (8 bytes) every %d) every %d, extent %d", side, side, 4 * row, 4 * plane,
           extent);
  MPI_Datatype type;
  SAME_BY(MPI_Type_create_subarray, 3, (int[]){side, side + 2, row}, (int[]){side, side, 2}, (int[]){0, 0, 0},
          MPI_ORDER_C, MPI_FLOAT);
  SAME(contiguous(side, resized(strided(side, 2, row, MPI_FLOAT), 0, 4 * plane)));
  for (int i = 0; i < 2 * side * side; i++) starts[i] = i / 2 / side * plane + i / 2 % side * row + i % 2;
  SAME_BY(MPI_Type_create_indexed_block, 2 * side * side, 1, starts, MPI_FLOAT);
}

static void descriptions_are_cut_like_snprintf(void) {
  const char expected[] = "80 x (800 bytes) every 808, extent 64632";
  sfpack_plan plan = plan_and_release(strided(80, 100, 101, MPI_DOUBLE));
  for (size_t capacity = 0; capacity <= sizeof expected + 1; capacity++) {
    char text[64], wanted[64];
    size_t needed;
    memset(text, '#', sizeof text);
    memset(wanted, '#', sizeof wanted);
    CALL(sfpack_plan_describe(plan, text, capacity, &needed));
    CHECK(needed == (size_t)snprintf(wanted, capacity, "%s", expected) + 1 && !memcmp(text, wanted, sizeof text));
  }
  CALL(sfpack_plan_destroy(&plan));
}

static void plans_of_one_handle_share_their_work(void) {
  TypeMap map = random_list(3000, map_of_scalar(scalar_of(MPI_INT)));
  sfpack_plan first, second;
  CALL(sfpack_plan_create(map.type, &first));
  long before = heap_allocations();
  CALL(sfpack_plan_create(map.type, &second));
  CHECK(heap_allocations() - before <= 1);
  CALL(sfpack_plan_destroy(&first));
  CALL(sfpack_plan_destroy(&second));
  map_free(&map);
}

int main(void) {
  test_begin();
  int row_counts[] = {2, 4, 10, 80, 256, 258, 2000};
  FOR_EACH(int, rows, row_counts) {
    int lengths[] = {2, 6, 100};
    FOR_EACH(int, length, lengths) {
      int gaps[] = {0, 1, *length, 3 * *length};
      FOR_EACH(int, gap, gaps) spell_rows(*rows, *length, *length + *gap);
    }
  }
  int sides[] = {2, 3, 5, 16, 17, 40};
  FOR_EACH(int, side, sides) spell_box(*side);
  descriptions_are_cut_like_snprintf();
  plans_of_one_handle_share_their_work();
  return test_end();
}
