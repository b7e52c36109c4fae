/* same_map and same_signature, against type maps that are expanded entry by entry. */
#include "type_maps.h"

static int verdicts[2][2];

/* Adds an entry, or the two members of a pair. */
static void add_members(TypeMap *map, MapEntry entry) {
  const MPI_Datatype pairs[][3] = {
      {MPI_SHORT_INT, MPI_SHORT, MPI_INT},     {MPI_2INT, MPI_INT, MPI_INT},
      {MPI_LONG_INT, MPI_LONG, MPI_INT},       {MPI_FLOAT_INT, MPI_FLOAT, MPI_INT},
      {MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT},   {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT},
      {MPI_2REAL, MPI_REAL, MPI_REAL},         {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
      {MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER}};
  for (size_t i = 0; i < LENGTH(pairs); i++) {
    if (pairs[i][0] != entry.scalar->type) continue;
    map_add(map, entry.offset, scalar_of(pairs[i][1]));
    map_add(map, entry.offset + (int64_t)entry.scalar->arithmetic->index_offset, scalar_of(pairs[i][2]));
    return;
  }
  map_add(map, entry.offset, entry.scalar);
}

/* The bounds and the entries, with no pairs and no handle. */
static TypeMap expanded(const TypeMap *map) {
  TypeMap flat = {.lower_bound = map->lower_bound, .extent = map->extent};
  for (int64_t i = 0; i < map->length; i++) add_members(&flat, map->entries[i]);
  return flat;
}

static void check_pair(const TypeMap *a, int64_t a_count, const TypeMap *b, int64_t b_count) {
  TypeMap x = expanded(a), y = expanded(b);
  bool same_map = x.length == y.length && x.lower_bound == y.lower_bound && x.extent == y.extent;
  for (int64_t i = 0; same_map && i < x.length; i++) {
    same_map = x.entries[i].offset == y.entries[i].offset && x.entries[i].scalar->type == y.entries[i].scalar->type;
  }
  bool same_signature = x.length * a_count == y.length * b_count;
  for (int64_t i = 0; same_signature && i < x.length * a_count; i++) {
    same_signature = x.entries[i % x.length].scalar->type == y.entries[i % y.length].scalar->type;
  }
  int matches = -1;
  CALL(sfpack_type_same_map(a->type, b->type, &matches));
  CHECKF(matches == same_map, "same_map is %d for %s and %s", matches, a->name, b->name);
  CALL(sfpack_type_same_signature(a->type, a_count, b->type, b_count, &matches));
  CHECKF(matches == same_signature, "same_signature is %d for %s and %s", matches, a->name, b->name);
  verdicts[same_map][same_signature]++;
  free(x.entries);
  free(y.entries);
}

typedef enum { NONE, MOVED, SWAPPED, RETYPED, SHORTER, WIDER, LOWER, CHANGE_COUNT } Change;

static const Scalar *other_of_same_size(const Scalar *scalar) {
  const Scalar *other;
  do other = random_scalar();
  while (other == scalar || packed_size(other) != packed_size(scalar));
  return other;
}

/* A struct with one block for each entry of `copies` copies, but for one small change. */
static TypeMap respelled(const TypeMap *original, int copies, Change change) {
  TypeMap one = expanded(original), all = {0};
  map_add_block(&all, 0, copies, &one);
  if (all.length) {
    MapEntry *entry = &all.entries[random_below((PetscInt)all.length)], saved = *entry;
    MapEntry *other = &all.entries[random_below((PetscInt)all.length)];
    if (change == MOVED) entry->offset++;
    if (change == SWAPPED) *entry = *other, *other = saved;
    if (change == RETYPED) entry->scalar = other_of_same_size(entry->scalar);
    if (change == SHORTER) all.length--;
  }
  int lengths[all.length + 1];
  MPI_Aint offsets[all.length + 1];
  MPI_Datatype types[all.length + 1], type;
  for (int64_t i = 0; i < all.length; i++) {
    lengths[i] = 1, offsets[i] = all.entries[i].offset, types[i] = all.entries[i].scalar->type;
  }
  MPI_Type_create_struct((int)all.length, lengths, offsets, types, &type);
  TypeMap map = map_of(resized(type, one.lower_bound - (change == LOWER), one.extent + (change == WIDER)),
                       "its struct of %d copies with change %d", copies, change);
  map_add_block(&map, 0, 1, &all);
  free(one.entries);
  free(all.entries);
  return map;
}

static void random_types(void) {
  for (int seed = 0; seed < 300; seed++) {
    random_seed((uint64_t)seed);
    TypeMap map = random_nest((int)random_below(5), 60, random_below(2) ? random_scalar() : NULL);
    for (Change change = NONE; change < CHANGE_COUNT && map.length < 2000; change++) {
      int copies = random_below(3) ? 1 : 3;
      TypeMap other = respelled(&map, copies, change);
      check_pair(&map, 2 * copies, &other, 2);
      check_pair(&other, random_below(3), &map, random_below(4));
      map_free(&other);
    }
    map_free(&map);
  }
  CHECK(verdicts[0][0] > 100 && verdicts[0][1] > 100 && verdicts[1][0] > 100 && verdicts[1][1] > 100);
}

static void predefined_types(void) {
  for (const Scalar *a = all_scalars(); a->name; a++) {
    for (const Scalar *b = all_scalars(); b->name; b++) {
      TypeMap x = map_of_scalar(a), y = map_of_scalar(b);
      check_pair(&x, packed_size(b), &y, packed_size(a));
      map_free(&x);
      map_free(&y);
    }
  }
}

/* These two release both types. */
static bool same_map(MPI_Datatype a, MPI_Datatype b) {
  int matches;
  CALL(sfpack_type_same_map(a, b, &matches));
  release(a), release(b);
  return matches;
}

static bool same_signature(MPI_Datatype a, int64_t a_count, MPI_Datatype b, int64_t b_count) {
  int matches;
  CALL(sfpack_type_same_signature(a, a_count, b, b_count, &matches));
  release(a), release(b);
  return matches;
}

enum { MILLION = 1000000, BILLION = 1000000000 };

/* A billion of every other int, of which the last is of type `last` and `shift` bytes early. */
static MPI_Datatype with_last(MPI_Datatype last, int shift) {
  MPI_Datatype type, types[] = {strided(BILLION - 1, 1, 2, MPI_INT), last};
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, INT64_C(8) * (BILLION - 1) - shift}, types, &type);
  release(types[0]);
  return resized(type, 0, INT64_C(8) * BILLION - 4);
}

static void huge_types(void) {
  CHECK(same_map(strided(BILLION, 1, 2, MPI_INT), with_last(MPI_INT, 0)));
  CHECK(!same_map(strided(BILLION, 1, 2, MPI_INT), with_last(MPI_INT, 1)));
  CHECK(!same_map(strided(BILLION, 1, 2, MPI_INT), with_last(MPI_FLOAT, 0)));
  CHECK(same_map(contiguous(BILLION, MPI_2INT), contiguous(2000, contiguous(MILLION, MPI_INT))));
  CHECK(same_signature(with_last(MPI_INT, 1), MILLION, MPI_2INT, (int64_t)BILLION * MILLION / 2));
  CHECK(!same_signature(with_last(MPI_INT, 1), MILLION, MPI_INT, (int64_t)BILLION * MILLION - 1));
  CHECK(!same_signature(with_last(MPI_FLOAT, 0), MILLION, MPI_INT, (int64_t)BILLION * MILLION));
  CHECK(same_signature(MPI_2INT, INT64_MAX / 2, MPI_INT, INT64_MAX - 1));
  /* The sizes differ by a multiple of 2^64. */
  CHECK(!same_signature(MPI_INT, (INT64_C(1) << 62) + 1, MPI_INT, 1));
}

static void duplicates(void) {
  MPI_Datatype f90 = f90_scalars()[1].type;
  CHECK(same_map(duplicate(duplicate(strided(3, 2, 5, MPI_INT))), strided(3, 2, 5, MPI_INT)));
  CHECK(same_map(duplicate(f90), f90));
  MPI_Datatype again;
  MPI_Type_create_f90_integer(9, &again);
  CHECK(same_map(duplicate(again), f90));
}

int main(void) {
  test_begin();
  predefined_types();
  random_types();
  huge_types();
  duplicates();
  return test_end();
}
