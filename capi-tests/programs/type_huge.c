/* Streams of many gigabytes. The data is mapped but hardly touched, so only short ranges move. */
#include <sys/mman.h>

#include "type_maps.h"

#define GIB (INT64_C(1) << 30)
enum { WINDOW = 4096, BILLION = 1000000000 };

static char *sparse(int64_t size) {
  char *bytes = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) skip("moves in a huge type", "the system does not overcommit memory");
  return bytes == MAP_FAILED ? NULL : bytes;
}

/* The data offset of a byte of the stream. */
typedef int64_t (*Place)(int64_t byte);

static void check_window(sfpack_plan plan, int64_t count, char *data, Place place, int64_t start) {
  unsigned char sent[WINDOW], got[WINDOW];
  random_bytes(sent, WINDOW);
  int64_t offset, length, listed;
  CALL(sfpack_plan_list_runs(plan, count, start + 3, 1, &offset, &length, &listed));
  CHECK(listed == 1 && offset == place(start + 3) && place(start + 3 + length - 1) == offset + length - 1);
  if (!data) return;

  CALL(sfpack_plan_unpack_range(plan, data, count, sent, start, WINDOW));
  for (int i = 0; i < WINDOW; i++) got[i] = data[place(start + i)];
  CHECKF(!memcmp(sent, got, WINDOW), "unpack differs from byte %lld on", (long long)start);
  CALL(sfpack_plan_pack_range(plan, data, count, got, start + 3, WINDOW - 5));
  CHECKF(!memcmp(sent + 3, got, WINDOW - 5), "pack differs from byte %lld on", (long long)start);

  double sums[WINDOW / 8] = {0}, terms[WINDOW / 8];
  CALL(sfpack_plan_fetch_range(plan, MPI_REPLACE, data, count, sums, start, WINDOW));
  CHECK(!memcmp(sent, sums, WINDOW));
  for (int i = 0; i < WINDOW / 8; i++) terms[i] = i;
  CALL(sfpack_plan_reduce_range(plan, MPI_SUM, data, count, terms, start, WINDOW));
  CALL(sfpack_plan_fetch_range(plan, MPI_SUM, data, count, terms, start, WINDOW));
  for (int i = 0; i < WINDOW / 8; i++) CHECK(terms[i] == i && *(double *)(data + place(start + 8 * i)) == 2 * i);
}

/* `type` is made of doubles, and its stream starts at the lowest byte and ends at the highest. */
static void check_huge(MPI_Datatype type, int64_t count, int64_t size, int64_t runs, Place place) {
  long allocations = heap_allocations();
  sfpack_plan plan = plan_and_release(type);
  CHECK(heap_allocations() - allocations < 200);
  int64_t got_size, got_runs, low, high, memory, end = place(size - 1) + 1;
  CALL(sfpack_plan_get_size(plan, count, &got_size));
  CALL(sfpack_plan_count_runs(plan, count, &got_runs));
  CALL(sfpack_plan_get_bounds(plan, count, &low, &high));
  CALL(sfpack_plan_get_memory(plan, &memory));
  CHECK(got_size == size && got_runs == runs && low == 0 && high == end);
  CHECKF(memory < 8192, "a plan for %lld runs holds %lld bytes", (long long)runs, (long long)memory);

  char *data = sparse(end);
  check_window(plan, count, data, place, 0);
  for (int64_t edge = GIB; edge < size; edge += GIB) check_window(plan, count, data, place, edge - WINDOW / 2);
  check_window(plan, count, data, place, size - WINDOW);
  if (data) munmap(data, (size_t)end);
  CALL(sfpack_plan_destroy(&plan));
}

static int64_t in_a_row(int64_t byte) { return byte; }
static int64_t every_other_double(int64_t byte) { return byte / 8 * 16 + byte % 8; }
static int64_t in_four_blocks(int64_t byte) { return byte + (int64_t[]){0, 8, 24, 4096}[byte / GIB]; }

static MPI_Datatype four_blocks(void) {
  MPI_Aint offsets[4];
  for (int i = 0; i < 4; i++) offsets[i] = in_four_blocks(i * GIB);
  MPI_Datatype type, types[] = {MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE};
  MPI_Type_create_struct(4, (int[]){GIB / 8, GIB / 8, GIB / 8, GIB / 8}, offsets, types, &type);
  return type;
}

static void whole_calls_beyond_4_gib(void) {
  char *data = sparse(5 * GIB + 8), *packed = sparse(5 * GIB + 16);
  if (!data || !packed) return;
  MPI_Datatype type;
  MPI_Type_create_hvector(2, 1, 5 * GIB, MPI_DOUBLE, &type);
  sfpack_plan plan = plan_and_release(type);
  memcpy(data, "01234567", 8);
  memcpy(data + 5 * GIB, "89abcdef", 8);
  int64_t position = 5 * GIB;
  CALL(sfpack_plan_pack(plan, data, 1, packed, 5 * GIB + 16, &position));
  CHECK(position == 5 * GIB + 16 && !memcmp(packed + 5 * GIB, "0123456789abcdef", 16));
  CALL(sfpack_plan_destroy(&plan));
}

int main(void) {
  test_begin();
  check_huge(MPI_DOUBLE, 1 << 28, 2 * GIB, 1, in_a_row);
  check_huge(contiguous(1 << 28, MPI_DOUBLE), 1, 2 * GIB, 1, in_a_row);
  check_huge(contiguous(1 << 28, MPI_DOUBLE), 3, 6 * GIB, 1, in_a_row);
  check_huge(four_blocks(), 1, 4 * GIB, 4, in_four_blocks);
  check_huge(strided(BILLION, 1, 2, MPI_DOUBLE), 1, INT64_C(8) * BILLION, BILLION, every_other_double);
  check_huge(resized(MPI_DOUBLE, 0, 16), 3 * GIB, 24 * GIB, 3 * GIB, every_other_double);
#if MPI_VERSION >= 4
  MPI_Datatype large;
  MPI_Type_vector_c(5 * GIB, 1, 2, MPI_DOUBLE, &large);
  check_huge(large, 1, 40 * GIB, 5 * GIB, every_other_double);
#endif
  whole_calls_beyond_4_gib();
  return test_end();
}
