#include <sys/mman.h>
#include <unistd.h>

#include "type_maps.h"

enum { ARENA_SIZE = 16 * LONGEST_SPAN, MARGIN = 72, MOST_RANGES = 24 };

/* Bytes with a guard page at one end and sentinels at the other, and what they should hold. */
typedef struct {
  /* Offset 0, which may be outside the bytes. */
  char *live, *expected;
  int64_t low, high;
} Buffer;

/* Random bytes at offsets [low, high). A thread has two buffers at a time, one for each value of `which`. */
static Buffer new_buffer(int which, int64_t low, int64_t high) {
  static _Thread_local char *arenas[2];
  if (!arenas[which]) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *mapping = mmap(NULL, ARENA_SIZE + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapping != MAP_FAILED && mprotect(mapping + page, ARENA_SIZE, PROT_READ | PROT_WRITE) == 0);
    arenas[which] = mapping + page;
  }
  bool guard_after = random_below(2);
  Buffer buffer = {.low = low - (guard_after ? MARGIN : 0), .high = high + (guard_after ? 0 : MARGIN)};
  buffer.live = guard_after ? arenas[which] + ARENA_SIZE - buffer.high : arenas[which] - buffer.low;
  buffer.expected = buffer.live + (guard_after ? -1 : 1) * (ARENA_SIZE / 2);
  random_bytes(buffer.expected + buffer.low, (size_t)(buffer.high - buffer.low));
  return buffer;
}

static void go_live(const Buffer *buffer) {
  memcpy(buffer->live + buffer->low, buffer->expected + buffer->low, (size_t)(buffer->high - buffer->low));
}

static void compare(const Buffer *buffer, const TypeStream *stream, const char *call, Op op, const char *side) {
  int64_t at = buffer->low;
  if (!memcmp(buffer->live + at, buffer->expected + at, (size_t)(buffer->high - at))) return check_passed();
  while (buffer->live[at] == buffer->expected[at]) at++;
  CHECKF(false, "%s (%s) of %lld x %s: %s differs at byte %lld", call, op_name(op), (long long)stream->count,
         stream->map->name, side, (long long)at);
}

typedef struct {
  _Alignas(16) char bytes[32];
} Value;

/* Where byte `i` of a packed element is in a Value. */
static size_t spread(const Arithmetic *parts, int64_t i) {
  return (size_t)i < parts->value_size ? (size_t)i : (size_t)i - parts->value_size + parts->index_offset;
}

/* Draws the elements of a range of the stream, which lie at `places`, or in a row if that is null. */
static void draw_elements(const Scalar *scalar, Op op, char *bytes, const int64_t *places, int64_t length) {
  for (int64_t at = 0, size = packed_size(scalar); at < length; at += size) {
    Value value = {0};
    scalar->arithmetic->draw(op, &value);
    for (int64_t i = 0; i < size; i++) {
      bytes[places ? places[at + i] : at + i] = value.bytes[spread(scalar->arithmetic, i)];
    }
  }
}

static void unify_nans(const Scalar *scalar, const Buffer *buffer, int64_t start, const int64_t *places,
                       int64_t length) {
  for (int64_t at = 0; at < length; at += packed_size(scalar)) {
    unify_software_nans(scalar->arithmetic, buffer->live + (places ? places[at] : start + at));
    unify_software_nans(scalar->arithmetic, buffer->expected + (places ? places[at] : start + at));
  }
}

static void plain_move(Direction direction, char *data, const int64_t *places, char *packed, int64_t length) {
  for (int64_t i = 0; i < length; i++) {
    char old = data[places[i]];
    if (direction != PACK) data[places[i]] = packed[i];
    if (direction != UNPACK) packed[i] = old;
  }
}

static void plain_reduction(const Scalar *scalar, Direction direction, Op op, char *data, const int64_t *places,
                            char *packed, int64_t length) {
  const Arithmetic *parts = scalar->arithmetic;
  for (int64_t at = 0, size = packed_size(scalar); at < length; at += size) {
    Value u = {0}, p = {0};
    for (int64_t i = 0; i < size; i++) {
      u.bytes[spread(parts, i)] = data[places[at + i]];
      p.bytes[spread(parts, i)] = packed[at + i];
      if (direction == FETCH) packed[at + i] = data[places[at + i]];
    }
    parts->combine(op, &u, &p);
    for (int64_t i = 0; i < size; i++) data[places[at + i]] = u.bytes[spread(parts, i)];
  }
}

typedef struct {
  int64_t start, length;
} Range;

static PetscErrorCode run_at_once(const TypeStream *stream, Direction direction, Op op, char *data, char *packed,
                                  int64_t *position) {
  sfpack_plan plan = stream->plan;
  int64_t count = stream->count, capacity = *position + stream->size;
  if (direction == PACK) return sfpack_plan_pack(plan, data, count, packed, capacity, position);
  if (direction == FETCH) return sfpack_plan_fetch(plan, mpi_op(op), data, count, packed, capacity, position);
  if (op == INSERT && random_below(2)) return sfpack_plan_unpack(plan, data, count, packed, capacity, position);
  return sfpack_plan_reduce(plan, mpi_op(op), data, count, packed, capacity, position);
}

static PetscErrorCode run_range(const TypeStream *stream, Direction direction, Op op, char *data, char *packed,
                                Range range) {
  sfpack_plan plan = stream->plan;
  int64_t count = stream->count, start = range.start, length = range.length;
  if (direction == PACK) return sfpack_plan_pack_range(plan, data, count, packed, start, length);
  if (direction == FETCH) return sfpack_plan_fetch_range(plan, mpi_op(op), data, count, packed, start, length);
  if (op == INSERT && random_below(2)) return sfpack_plan_unpack_range(plan, data, count, packed, start, length);
  return sfpack_plan_reduce_range(plan, mpi_op(op), data, count, packed, start, length);
}

/* Gives the number of ranges, which are multiples of `grain`. Some are empty. */
static int split_stream(int64_t size, Split split, int64_t piece, int64_t grain, Range ranges[MOST_RANGES]) {
  int count = 0;
  int64_t start = 0;
  do {
    int64_t length = piece ? piece : grain * random_below(random_below(3) ? (PetscInt)(size / grain / 3) + 3 : 5);
    if (split == AT_ONCE || count == MOST_RANGES - 1 || length > size - start) length = size - start;
    int place = split == BACKWARDS ? 0 : split == SHUFFLED ? (int)random_below(count + 1) : count;
    memmove(ranges + place + 1, ranges + place, (size_t)(count++ - place) * sizeof *ranges);
    ranges[place] = (Range){start, length};
    start += length;
  } while (start < size);
  return count;
}

void check_move(const TypeStream *stream, Direction direction, Op op, Split split, int64_t piece) {
  static const char *const calls[][2] = {{"pack", "pack_range"}, {"reduce", "reduce_range"}, {"fetch", "fetch_range"}};
  const char *call = calls[direction][split != AT_ONCE];
  const Scalar *scalar = stream->scalar;
  bool makes_nans = op == ADD || op == MULT;
  Buffer data = new_buffer(0, stream->low, stream->high);
  if (op != INSERT) draw_elements(scalar, op, data.expected, stream->places, stream->size);
  go_live(&data);

  Range ranges[MOST_RANGES];
  int count = split_stream(stream->size, split, piece, op == INSERT ? 1 : packed_size(scalar), ranges);
  for (Range *range = ranges; range < ranges + count; range++) {
    const int64_t *places = stream->places + range->start, length = range->length;
    int64_t first = split == AT_ONCE && random_below(2) ? random_below(10) : 0, position = first;
    Buffer packed = new_buffer(1, 0, first + length);
    if (op != INSERT) draw_elements(scalar, op, packed.expected + first, NULL, length);
    go_live(&packed);
    if (op == INSERT) plain_move(direction, data.expected, places, packed.expected + first, length);
    else plain_reduction(scalar, direction, op, data.expected, places, packed.expected + first, length);

    long allocations = heap_allocations();
    if (split == AT_ONCE) CALL(run_at_once(stream, direction, op, data.live, packed.live, &position));
    else CALL(run_range(stream, direction, op, data.live, packed.live, *range));
    CHECKF(heap_allocations() == allocations, "%s of %s allocates", call, stream->map->name);
    if (split == AT_ONCE) CHECK(position == first + length);
    if (makes_nans) unify_nans(scalar, &packed, first, NULL, length);
    compare(&packed, stream, call, op, "packed");
  }
  if (makes_nans) unify_nans(scalar, &data, 0, stream->places, stream->size);
  compare(&data, stream, call, op, "data");
}

void check_moves(const TypeStream *stream, OpSet ops) {
  for (Split split = AT_ONCE; split < SPLIT_COUNT; split++) {
    check_move(stream, PACK, INSERT, split, 0);
    check_move(stream, UNPACK, INSERT, split, 0);
  }
  for (Op op = 0; op < OP_COUNT; op++) {
    if (!(ops & stream->ops & OP(op))) continue;
    for (Direction direction = op == INSERT ? FETCH : UNPACK; direction <= FETCH; direction++) {
      check_move(stream, direction, op, AT_ONCE, 0);
      check_move(stream, direction, op, FORWARDS + random_below(SPLIT_COUNT - FORWARDS), 0);
    }
  }
}

void check_copy(const TypeStream *from, const TypeStream *to) {
  Buffer source = new_buffer(0, from->low, from->high), destination = new_buffer(1, to->low, to->high);
  go_live(&source);
  go_live(&destination);
  for (int64_t i = 0; i < from->size; i++) destination.expected[to->places[i]] = source.expected[from->places[i]];
  long allocations = heap_allocations();
  CALL(sfpack_plan_copy(from->plan, source.live, from->count, to->plan, destination.live, to->count));
  CHECKF(heap_allocations() == allocations, "copy of %s allocates", from->map->name);
  compare(&source, from, "copy", INSERT, "the source");
  compare(&destination, to, "copy", INSERT, "the destination");
}
