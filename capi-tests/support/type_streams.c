#include <assert.h>

#include "type_maps.h"

#define EXPECT(actual, expected)                                                                                 \
  CHECKF((actual) == (expected), "%lld x %s: %s is %lld, not %lld", (long long)stream->count, stream->map->name, \
         #actual, (long long)(actual), (long long)(expected))

static void place_bytes(TypeStream *stream, int64_t offset, size_t size) {
  if (!size) return;
  if (!stream->size || offset < stream->low) stream->low = offset;
  if (!stream->size || offset + (int64_t)size > stream->high) stream->high = offset + (int64_t)size;
  while (size--) stream->places[stream->size++] = offset++;
}

/* Whether two elements share some of their bytes, but not all. */
static bool has_partial_overlap(const TypeStream *stream) {
  char *roles = calloc((size_t)(stream->high - stream->low) + 1, 1);
  int64_t size = packed_size(stream->scalar);
  bool found = false;
  for (int64_t i = 0; i < stream->size && !found; i++) {
    char *role = &roles[stream->places[i] - stream->low], mine = (char)(1 + i % size);
    found = *role && *role != mine;
    *role = mine;
  }
  free(roles);
  return found;
}

TypeStream stream_of(const TypeMap *map, int64_t count) {
  assert(map_span(map, count) <= LONGEST_SPAN);
  TypeStream stream = {.map = map, .count = count, .ops = OP(INSERT)};
  CALL(sfpack_plan_create(map->type, &stream.plan));
  int64_t size = 0;
  stream.scalar = map->length ? map->entries->scalar : NULL;
  for (const MapEntry *entry = map->entries; entry < map->entries + map->length; entry++) {
    size += packed_size(entry->scalar);
    if (entry->scalar != stream.scalar) stream.scalar = NULL;
  }
  stream.places = malloc((size_t)(count * size + 1) * sizeof(int64_t));
  for (int64_t i = 0; i < count; i++) {
    for (const MapEntry *entry = map->entries; entry < map->entries + map->length; entry++) {
      const Arithmetic *parts = entry->scalar->arithmetic;
      place_bytes(&stream, i * map->extent + entry->offset, parts->value_size);
      place_bytes(&stream, i * map->extent + entry->offset + (int64_t)parts->index_offset, parts->index_size);
    }
  }
  /* Any bytes are an integer, but parts of two reals may make a NaN or no number at all. */
  if (stream.scalar && ((stream.scalar->arithmetic->ops & OP(BAND)) || !has_partial_overlap(&stream))) {
    stream.ops = stream.scalar->arithmetic->ops;
  }
  return stream;
}

void stream_free(TypeStream *stream) {
  CALL(sfpack_plan_destroy(&stream->plan));
  CHECK(!stream->plan);
  free(stream->places);
}

static int64_t natural_alignment(const TypeMap *map) {
  size_t strictest = 1;
  for (const MapEntry *entry = map->entries; entry < map->entries + map->length; entry++) {
    const Arithmetic *parts = entry->scalar->arithmetic;
    bool is_complex = (parts->ops & OP(ADD)) && !(parts->ops & OP(MAX));
    size_t value = parts->value_size / (is_complex ? 2 : 1);
    if (value > strictest) strictest = value;
    if (parts->index_size > strictest) strictest = parts->index_size;
  }
  return (int64_t)strictest;
}

static int64_t run_length(const TypeStream *stream, int64_t start) {
  int64_t end = start + 1;
  while (end < stream->size && stream->places[end] == stream->places[end - 1] + 1) end++;
  return end - start;
}

/* Lists up to `capacity` runs from `start`, and gives the start of the next list. */
static int64_t check_run_list(const TypeStream *stream, int64_t start, int64_t capacity) {
  int64_t offsets[capacity + 1], lengths[capacity + 1], listed, expected = 0;
  for (int64_t i = 0; i <= capacity; i++) offsets[i] = lengths[i] = INT64_MIN;
  CALL(sfpack_plan_list_runs(stream->plan, stream->count, start, capacity, offsets, lengths, &listed));
  for (; expected < capacity && start < stream->size; expected++) {
    int64_t length = run_length(stream, start);
    EXPECT(offsets[expected], stream->places[start]);
    EXPECT(lengths[expected], length);
    start += length;
  }
  EXPECT(listed, expected);
  CHECK(offsets[expected] == INT64_MIN && lengths[expected] == INT64_MIN);
  return start;
}

static void check_description(const TypeStream *stream) {
  size_t needed;
  CALL(sfpack_plan_describe(stream->plan, NULL, 0, &needed));
  char *text = malloc(needed);
  CALL(sfpack_plan_describe(stream->plan, text, needed, NULL));
  EXPECT(strlen(text) + 1, needed);
  EXPECT(atoll(strrchr(text, ' ')), stream->map->extent);
  free(text);
}

void check_queries(const TypeStream *stream) {
  int64_t size, lower_bound, extent, low, high, alignment, runs, memory, expected_runs = 0;
  CALL(sfpack_plan_get_size(stream->plan, stream->count, &size));
  CALL(sfpack_plan_get_extent(stream->plan, &lower_bound, &extent));
  CALL(sfpack_plan_get_bounds(stream->plan, stream->count, &low, &high));
  CALL(sfpack_plan_get_alignment(stream->plan, &alignment));
  CALL(sfpack_plan_count_runs(stream->plan, stream->count, &runs));
  CALL(sfpack_plan_get_memory(stream->plan, &memory));
  for (int64_t start = 0; start < stream->size; start += run_length(stream, start)) expected_runs++;
  EXPECT(size, stream->size);
  EXPECT(lower_bound, stream->map->lower_bound);
  EXPECT(extent, stream->map->extent);
  EXPECT(low, stream->low);
  EXPECT(high, stream->high);
  EXPECT(alignment, natural_alignment(stream->map));
  EXPECT(runs, expected_runs);
  CHECK(memory > 0);
  check_description(stream);

  for (int64_t start = 0; start < stream->size;) start = check_run_list(stream, start, 1 + random_below(500));
  check_run_list(stream, stream->size, 3);
  for (int i = 0; i < 12; i++) check_run_list(stream, random_below((PetscInt)stream->size + 1), random_below(5));
}

bool mpi_packs_alike(const TypeStream *stream) {
  if (!stream->size) return true;
  MPI_Datatype type;
  MPI_Type_dup(stream->map->type, &type);
  MPI_Type_commit(&type);
  MPI_Aint low, width;
  MPI_Type_get_true_extent(type, &low, &width);
  int64_t last = (stream->count - 1) * stream->map->extent, span = stream->high - stream->low;
  bool is_alike = low + (last < 0 ? last : 0) == stream->low && width + llabs(last) == span;
  if (is_alike) {
    /* An MPI that is wrong needs room to be wrong in. */
    int64_t margin = span + stream->size;
    char *memory = malloc((size_t)(span + 2 * margin)), *data = memory + margin - stream->low;
    char *packed = malloc((size_t)stream->size);
    random_bytes(data + stream->low, (size_t)span);
    int position = 0;
    MPI_Pack(data, (int)stream->count, type, packed, (int)stream->size, &position, MPI_COMM_SELF);
    for (int64_t i = 0; i < stream->size; i++) is_alike &= packed[i] == data[stream->places[i]];
    free(memory);
    free(packed);
  }
  MPI_Type_free(&type);
  return is_alike;
}
