/* Random datatypes against their type maps. Arguments, for longer runs: the first seed and the number of seeds. */
#include <stdio.h>

#include "type_maps.h"

enum { SEEDS = 700, MOST_BYTES = 200000 };

static long streams, disputed;
/* Long runs leave MPI_Pack out, because some rare types crash MPICH in it. */
static bool asks_mpi;

static OpSet some_of(OpSet ops) {
  Op op;
  do op = random_below(OP_COUNT);
  while (!(ops & OP(op)));
  return OP(op);
}

static bool fits(const TypeMap *map, int64_t count) {
  int64_t size = 0;
  for (int64_t i = 0; i < map->length; i++) size += packed_size(map->entries[i].scalar);
  return count * size <= MOST_BYTES && map_span(map, count) <= 4 * MOST_BYTES;
}

static void check_copies(const TypeStream *stream) {
  check_copy(stream, stream);
  TypeMap other = random_nest((int)random_below(3), 50, NULL);
  int size;
  MPI_Type_size(other.type, &size);
  int64_t count = size ? (stream->size + size - 1) / size : 1;
  if (fits(&other, count)) {
    TypeStream partner = stream_of(&other, count);
    if (partner.size >= stream->size) check_copy(stream, &partner);
    if (partner.size <= stream->size) check_copy(&partner, stream);
    stream_free(&partner);
  }
  map_free(&other);
}

static void check_type(TypeMap map, bool with_every_op) {
  int64_t counts[] = {1, random_below(10) ? 2 + random_below(map.length < 20 ? 150 : 3) : 0};
  FOR_EACH(int64_t, count, counts) {
    if (!fits(&map, *count)) continue;
    TypeStream stream = stream_of(&map, *count);
    check_queries(&stream);
    check_moves(&stream, with_every_op ? stream.ops : some_of(stream.ops));
    check_copies(&stream);
    streams++;
    disputed += asks_mpi && !mpi_packs_alike(&stream);
    stream_free(&stream);
  }
  map_free(&map);
}

static void check_scalars(const Scalar *scalar) {
  for (; scalar->name; scalar++) {
    check_type(map_of_scalar(scalar), true);
    check_type(random_list(12, map_of_scalar(scalar)), true);
  }
}

/* Narrow types have the most kernels, and padded pairs the oddest. */
static const Scalar *likely_scalar(void) {
  const MPI_Datatype types[] = {MPI_UINT8_T, MPI_SHORT, MPI_INT, MPI_FLOAT, MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT};
  return random_below(3) ? scalar_of(types[random_below(LENGTH(types))]) : random_scalar();
}

static TypeMap type_of_seed(long seed) {
  random_seed((uint64_t)seed);
  const Scalar *scalar = random_below(4) ? likely_scalar() : NULL;
  if (seed % 25 == 0) return random_list(1000 + (int)random_below(3000), random_nest(seed % 100 == 0, 3, scalar));
  return random_nest(1 + (int)random_below(5), seed % 8 == 0 ? 5000 : 200, scalar);
}

int main(int argc, char **argv) {
  test_begin();
  long first = argc > 2 ? atol(argv[1]) : 0, seeds = argc > 2 ? atol(argv[2]) : SEEDS;
  asks_mpi = argc <= 2;
  random_seed((uint64_t)first);
  check_scalars(all_scalars());
  check_scalars(f90_scalars());
  for (long seed = first; seed < first + seeds; seed++) {
    TypeMap map = type_of_seed(seed);
    TypeMap named = map_of(map.type, "seed %ld: %s", seed, map.name);
    memcpy(map.name, named.name, sizeof map.name);
    check_type(map, false);
  }
  /* The MPIs go wrong on some odd types, but a wrong oracle would differ from them far more often. */
  if (asks_mpi) printf("the MPI differs from the type map on %ld of %ld streams\n", disputed, streams);
  printf("%ld random datatypes, in %ld streams\n", seeds, streams);
  CHECK(streams > seeds && disputed < streams / 10);
  return test_end();
}
