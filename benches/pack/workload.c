#include "workload.h"

#include <stdlib.h>
#include <string.h>

#include "harness/machine.h"
#include "harness/util.h"

enum { PAGE = 4096, MALLOC_ALIGNMENT = 16 };
/* Starting values repeat after a prime number of scalars, so that no stride meets only equal ones. */
enum { VALUE_PERIOD = 4099 };

/* Kept from case to case, because fresh pages cost more than the measurement. */
typedef struct {
  char *memory;
  size_t capacity;
} Arena;

/* An array aligned as malloc promises, at a random place in its first page, with `lead` bytes free before it. */
static char *place_array(Arena *arena, size_t lead, size_t bytes, Random *random) {
  size_t needed = lead + bytes + 2 * PAGE;
  if (needed > arena->capacity) {
    free(arena->memory);
    *arena = (Arena){allocate(2, needed), 2 * needed};
  }
  char *first = arena->memory + lead;
  return first + -(uintptr_t)first % PAGE + MALLOC_ALIGNMENT * random_between(random, 0, PAGE / MALLOC_ALIGNMENT - 1);
}

static size_t count_touched_lines(const Workload *work, size_t unit) {
  const size_t skew = (uintptr_t)work->data % CACHE_LINE;
  bool *seen = allocate(work->data_bytes / CACHE_LINE + 2, sizeof *seen);
  size_t lines = 0;
  for (int i = 0; i < work->count; i++) {
    size_t first = skew + (size_t)work->indices[i] * unit;
    for (size_t line = first / CACHE_LINE; line <= (first + unit - 1) / CACHE_LINE; line++) {
      lines += !seen[line];
      seen[line] = true;
    }
  }
  free(seen);
  return lines;
}

Workload workload_create(const Case *spec) {
  static Arena data_arena, packed_arena;
  const size_t unit = unit_bytes(spec);
  Workload work = {.spec = spec, .unit = TYPES[spec->type].datatype, .count = (int)spec->layout.count};
  if (spec->block > 1) {
    MPI_Type_contiguous(spec->block, TYPES[spec->type].datatype, &work.unit);
    MPI_Type_commit(&work.unit);
  }

  work.indices = allocate((size_t)work.count, sizeof *work.indices);
  layout_indices(&spec->layout, work.indices);
  for (int i = 0; i < work.count; i++)
    if (work.indices[i] >= work.span) work.span = work.indices[i] + 1;

  Random random = {spec->seed};
  work.packed_bytes = (size_t)work.count * unit;
  work.data_bytes = (size_t)(work.span > work.count ? work.span : work.count) * unit;
  work.data = place_array(&data_arena, 0, work.data_bytes, &random);
  work.packed = place_array(&packed_arena, unit, work.packed_bytes, &random);
  work.touched_bytes = work.packed_bytes + CACHE_LINE * count_touched_lines(&work, unit);
  return work;
}

void workload_destroy(Workload *work) {
  if (work->spec->block > 1) MPI_Type_free(&work->unit);
  free(work->indices);
}

/* A quarter of the integers are zero, for the logical operations. */
static long draw_integer(Random *random, long limit) {
  return random_between(random, 0, 3) ? random_between(random, -limit, limit) : 0;
}

static void fill(char *array, size_t bytes, TypeId type, Random *random) {
  const size_t width = type == F32 || type == I32 || type == INT_PAIR ? 4 : 8;
  const size_t period = VALUE_PERIOD * width < bytes ? VALUE_PERIOD * width : bytes;
  for (size_t i = 0; i < period / width; i++) {
    switch (type) {
    case F32: ((float *)array)[i] = (float)(4 * random_fraction(random) - 2); break;
    case I32: ((int *)array)[i] = (int)draw_integer(random, 1000); break;
    case I64: ((int64_t *)array)[i] = draw_integer(random, 1L << 40); break;
    case INT_PAIR: ((int *)array)[i] = (int)draw_integer(random, 8); break;
    default: ((double *)array)[i] = 4 * random_fraction(random) - 2;
    }
  }
  for (size_t at = period; at < bytes; at += period)
    memcpy(array + at, array, period < bytes - at ? period : bytes - at);
}

void workload_reset(const Workload *work) {
  Random random = {~work->spec->seed};
  fill(work->data, work->data_bytes, work->spec->type, &random);
  fill(work->packed, work->packed_bytes, work->spec->type, &random);
}

void workload_reset_for_timing(const Workload *work) {
  if (!work->spec->op->diverges) return;
  memset(work->data, 0, work->data_bytes);
  memset(work->packed, 0, work->packed_bytes);
}

static uint64_t mix(uint64_t sum, uint64_t word) {
  sum = (sum ^ word) * 0x9e3779b97f4a7c15u;
  return sum ^ sum >> 32;
}

static uint64_t checksum(uint64_t sum, const char *bytes, size_t size) {
  uint64_t lanes[8] = {0}; /* independent chains, to keep up with memory */
  for (; size >= sizeof lanes; bytes += sizeof lanes, size -= sizeof lanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < LENGTH(lanes); lane++) {
      uint64_t word;
      memcpy(&word, bytes + lane * sizeof word, sizeof word);
      lanes[lane] = mix(lanes[lane], word);
    }
  }
  for (int lane = 0; lane < LENGTH(lanes); lane++) sum = mix(sum, lanes[lane]);
  while (size--) sum = mix(sum, (unsigned char)*bytes++);
  return sum;
}

uint64_t workload_checksum(const Workload *work, const char *packed_result) {
  return checksum(checksum(0, work->data, work->data_bytes), packed_result, work->packed_bytes);
}
