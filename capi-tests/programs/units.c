/* Derived datatypes as units: holes, mixtures, odd alignment and great size. Each type map is written out here. */
#include <sys/mman.h>

#include "support.h"

static MPI_Datatype structure(int count, const int *lengths, const MPI_Aint *offsets, const MPI_Datatype *types) {
  MPI_Datatype type;
  MPI_Type_create_struct(count, lengths, offsets, types, &type);
  return type;
}

static void check_and_free(Unit *unit) {
  check_table(unit);
  size_t size;
  CALL(sfpack_link_get_unit_size(unit->link, &size));
  CHECKF((ptrdiff_t)size == unit->extent, "%s: the unit size is %zu", unit->name, size);
  List lists[] = {list_without_indices(21),   list_of("one_run", 40),      list_of("step_minus_3", 19),
                  list_of("half_subset", 33), list_of("many_repeats", 25), list_of("mixed_ranks", 50)};
  FOR_EACH(List, list, lists) {
    check_kernels(unit, unit->ops, list);
    list_free(list);
  }
  unit_free(unit);
}

/* A unit of one scalar type, whose elements are at the given multiples of `scale` bytes. */
#define CHECK_MAP(type, scalar, scale, ...) \
  check_map(#type, type, scalar, scale, (int[]){__VA_ARGS__}, LENGTH(((int[]){__VA_ARGS__})))

static void check_map(const char *name, MPI_Datatype type, MPI_Datatype scalar, int scale, const int *at, int count) {
  Unit unit = unit_of(name, type);
  for (int i = 0; i < count; i++) unit_add(&unit, at[i] * scale, 1, scalar);
  PetscInt block_size;
  MPI_Datatype basic;
  CALL(sfpack_link_get_block_size(unit.link, &block_size));
  CALL(sfpack_link_get_basic_unit(unit.link, &basic));
  CHECKF(block_size == count && basic == scalar, "%s: taken for %d of %s", name, (int)block_size,
         scalar_of(basic)->name);
  check_and_free(&unit);
}

static void nested_types(void) {
  CHECK_MAP(contiguous(1, contiguous(3, MPI_DOUBLE)), MPI_DOUBLE, 8, 0, 1, 2);
  CHECK_MAP(contiguous(2, duplicate(contiguous(3, MPI_INT))), MPI_INT, 4, 0, 1, 2, 3, 4, 5);
  CHECK_MAP(duplicate(duplicate(MPI_FLOAT)), MPI_FLOAT, 4, 0);
  CHECK_MAP(strided(2, 2, 2, MPI_LONG), MPI_LONG, 8, 0, 1, 2, 3);

  MPI_Datatype committed = contiguous(3, MPI_DOUBLE);
  MPI_Type_commit(&committed);
  CHECK_MAP(duplicate(committed), MPI_DOUBLE, 8, 0, 1, 2);

#if MPI_VERSION >= 4
  MPI_Datatype large_count;
  MPI_Type_contiguous_c(4, MPI_DOUBLE, &large_count);
  CHECK_MAP(large_count, MPI_DOUBLE, 8, 0, 1, 2, 3);
  MPI_Type_vector_c(2, 1, 3, MPI_DOUBLE, &large_count);
  CHECK_MAP(contiguous(2, large_count), MPI_DOUBLE, 8, 0, 3, 4, 7);
#else
  skip("large-count datatypes", "they need MPI 4");
#endif
}

static void types_with_holes(void) {
  CHECK_MAP(strided(3, 1, 2, MPI_INT), MPI_INT, 4, 0, 2, 4);
  CHECK_MAP(resized(MPI_DOUBLE, 0, 24), MPI_DOUBLE, 8, 0);
  CHECK_MAP(contiguous(2, strided(3, 2, 4, MPI_DOUBLE)), MPI_DOUBLE, 8, 0, 1, 4, 5, 8, 9, 10, 11, 14, 15, 18, 19);
  CHECK_MAP(strided(2, 1, 3, MPI_C_DOUBLE_COMPLEX), MPI_C_DOUBLE_COMPLEX, 16, 0, 3);
  CHECK_MAP(strided(2, 2, 3, MPI_DOUBLE_INT), MPI_DOUBLE_INT, 16, 0, 1, 3, 4);
  CHECK_MAP(strided(3, 1, 2, MPI_SHORT_INT), MPI_SHORT_INT, 8, 0, 2, 4);
  CHECK_MAP(contiguous(1, resized(MPI_INT, 0, 6)), MPI_INT, 1, 0);

  MPI_Datatype late_start = structure(1, (int[]){3}, (MPI_Aint[]){1}, (MPI_Datatype[]){MPI_CHAR});
  CHECK_MAP(resized(late_start, 0, 4), MPI_CHAR, 1, 1, 2, 3);

  MPI_Datatype unaligned, out_of_order, subarray, darray;
  MPI_Type_create_hvector(3, 1, 12, MPI_DOUBLE, &unaligned);
  CHECK_MAP(unaligned, MPI_DOUBLE, 1, 0, 12, 24);
  MPI_Type_indexed(3, (int[]){1, 2, 1}, (int[]){5, 0, 3}, MPI_FLOAT, &out_of_order);
  CHECK_MAP(out_of_order, MPI_FLOAT, 4, 5, 0, 1, 3);
  MPI_Type_create_subarray(2, (int[]){4, 8}, (int[]){2, 4}, (int[]){1, 4}, MPI_ORDER_C, MPI_DOUBLE, &subarray);
  CHECK_MAP(subarray, MPI_DOUBLE, 8, 12, 13, 14, 15, 20, 21, 22, 23);
  MPI_Type_create_darray(4, 0, 2, (int[]){6, 4}, (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK}, (int[]){2, 2},
                         (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &darray);
  CHECK_MAP(darray, MPI_INT, 4, 0, 1, 4, 5, 16, 17, 20, 21);
}

/* Size equals extent in these, yet none is one run from the start of the unit. */
static void types_that_only_look_contiguous(void) {
  CHECK_MAP(resized(strided(4, 1, -1, MPI_INT), 0, 16), MPI_INT, 4, 0, -1, -2, -3);
  /* Open MPI itself runs forwards through this one. */
  CHECK_MAP(resized(strided(8, 1, -1, MPI_CHAR), 0, 8), MPI_CHAR, 1, 0, -1, -2, -3, -4, -5, -6, -7);

  MPI_Datatype type;
  MPI_Type_indexed(3, (int[]){2, 2, 1}, (int[]){0, 1, 4}, MPI_INT, &type);
  Unit unit = unit_of("indexed, with one element twice", type);
  unit_add(&unit, 0, 3, MPI_INT);
  unit_add(&unit, 16, 1, MPI_INT);
  List list = list_of("one_run", 9);
  check_kernel(&unit, PACK, INSERT, &list);
  list_free(&list);
  unit_free(&unit);
}

static void check_mixture(const char *name, int count, const int *lengths, const MPI_Aint *offsets,
                          const MPI_Datatype *types, MPI_Aint extent) {
  Unit unit = unit_of(name, resized(structure(count, lengths, offsets, types), 0, extent));
  for (int i = 0; i < count; i++) unit_add(&unit, offsets[i], lengths[i], types[i]);
  MPI_Datatype basic;
  CALL(sfpack_link_get_basic_unit(unit.link, &basic));
  CHECKF(basic == MPI_BYTE, "%s: taken for %s", name, scalar_of(basic)->name);
  check_and_free(&unit);
}

static void mixed_types(void) {
  check_mixture("a particle", 3, (int[]){1, 3, 1}, (MPI_Aint[]){0, 8, 32},
                (MPI_Datatype[]){MPI_INT, MPI_DOUBLE, MPI_CHAR}, 40);
  check_mixture("an int and a float", 2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT}, 8);
  check_mixture("signed and unsigned", 2, (int[]){2, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_UNSIGNED},
                12);
  check_mixture("padded pairs and a char", 3, (int[]){2, 1, 1}, (MPI_Aint[]){0, 16, 28},
                (MPI_Datatype[]){MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_CHAR}, 32);
}

static void fortran_kinds(void) {
  MPI_Datatype kinds[3];
  MPI_Type_create_f90_integer(9, &kinds[0]);
  MPI_Type_create_f90_real(15, MPI_UNDEFINED, &kinds[1]);
  MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &kinds[2]);
  const MPI_Datatype named[] = {MPI_INT32_T, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX};
  for (size_t i = 0; i < LENGTH(kinds); i++) {
    Unit unit = unit_of(scalar_of(named[i])->name, duplicate(contiguous(3, kinds[i])));
    unit_add(&unit, 0, 3, named[i]);
    check_and_free(&unit);
  }
}

static void empty_types(void) {
  MPI_Datatype types[] = {contiguous(0, MPI_CHAR), resized(contiguous(0, MPI_INT), 0, 8), MPI_DATATYPE_NULL};
  MPI_Type_indexed(1, (int[]){0}, (int[]){0}, MPI_DOUBLE, &types[2]);
  List list = list_of("reversed", 3);
  FOR_EACH(MPI_Datatype, type, types) {
    Unit unit = unit_of("an empty type", *type);
    check_kernels(&unit, OP(INSERT), &list);
    unit_free(&unit);
  }
  list_free(&list);
}

static void sizes_beyond_32_bits(void) {
  const MPI_Aint GIB = 1 << 30;
  const int DOUBLES = (int)(GIB / 8);
  MPI_Datatype types[] = {
      contiguous(2 * DOUBLES, MPI_DOUBLE),
      structure(4, (int[]){DOUBLES, DOUBLES, DOUBLES, DOUBLES}, (MPI_Aint[]){0, GIB, 2 * GIB, 3 * GIB},
                (MPI_Datatype[]){MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE, MPI_DOUBLE})};
  for (int i = 0; i < 2; i++) {
    Unit unit = unit_of("a huge unit", types[i]);
    size_t size;
    PetscInt block_size;
    CALL(sfpack_link_get_unit_size(unit.link, &size));
    CALL(sfpack_link_get_block_size(unit.link, &block_size));
    CHECK(size == (size_t)GIB * (2u << i) && block_size == DOUBLES * (2 << i));
    unit_free(&unit);
  }
}

/* Only the pages that hold the three units are backed by memory. */
static void check_distant_units(MPI_Datatype scalar, const PetscInt idx[3]) {
  Unit unit = unit_block(scalar_of(scalar), 1);
  size_t extent = (size_t)unit.extent, size = ((size_t)idx[2] + 1) * extent;
  char *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) {
    skip("offsets beyond 32 bits", "the address space is limited");
    unit_free(&unit);
    return;
  }
  List list = {.count = 3, .idx = (PetscInt *)idx, .ranks = 1, .ends = (PetscInt[]){3}};
  PetscSFPackOpt plans[] = {NULL, plan_of(&list, 0)};
  FOR_EACH(PetscSFPackOpt, plan, plans) {
    char values[3 * 8], packed[3 * 8];
    random_bytes(values, sizeof values);
    CALL(run_kernel(&unit, UNPACK, INSERT, &list, *plan, data, values));
    for (size_t i = 0; i < 3; i++) CHECK(!memcmp(data + (size_t)idx[i] * extent, values + i * extent, extent));
    CALL(run_kernel(&unit, PACK, INSERT, &list, *plan, data, packed));
    CHECK(!memcmp(packed, values, 3 * extent));
    CALL(PetscSFPackOptDestroy(plan));
  }
  munmap(data, size);
  unit_free(&unit);
}

static void offsets_beyond_32_bits(void) {
  check_distant_units(MPI_DOUBLE, (PetscInt[]){0, 300000000, 600000000});
  check_distant_units(MPI_DOUBLE, (PetscInt[]){1 << 28, 3, (1 << 29) + 1});
  check_distant_units(MPI_CHAR, (PetscInt[]){INT32_MAX - 2, INT32_MAX - 1, INT32_MAX});
#ifdef SFPACK_INT64
  check_distant_units(MPI_CHAR, (PetscInt[]){1, 2500000001, 5000000001});
  check_distant_units(MPI_CHAR, (PetscInt[]){4294967296, 0, 4294967297});
#endif
}

int main(void) {
  test_begin();
  nested_types();
  types_with_holes();
  types_that_only_look_contiguous();
  mixed_types();
  fortran_kinds();
  empty_types();
  sizes_beyond_32_bits();
  offsets_beyond_32_bits();
  return test_end();
}
