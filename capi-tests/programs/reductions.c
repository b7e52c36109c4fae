/* Every operation, as unpack and as fetch, on blocks of every predefined type. */
#include "support.h"

static const int block_sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 33};

static void check_block(const Scalar *scalar, int block_size) {
  static const Pattern *next_pattern = patterns;
  if (!next_pattern->name) next_pattern = patterns;

  Unit unit = unit_block(scalar, block_size);
  check_table(&unit);

  size_t size;
  PetscInt elements;
  MPI_Datatype basic;
  CALL(sfpack_link_get_unit_size(unit.link, &size));
  CALL(sfpack_link_get_block_size(unit.link, &elements));
  CALL(sfpack_link_get_basic_unit(unit.link, &basic));
  CHECKF(size == block_size * scalar->arithmetic->extent, "%s: the unit size is %zu", unit.name, size);
  CHECKF(elements == block_size && basic == scalar->type, "%s: taken for %d of %s", unit.name, (int)elements,
         scalar_of(basic)->name);

  /* Enough to fill a few of the widest vectors, with a tail of any length. */
  PetscInt count = 8 + 160 / (PetscInt)size + random_below(block_size == 1 ? 64 : 8);
  List lists[] = {list_without_indices(count), list_of("many_repeats", count), list_of("scattered", count),
                  list_of(next_pattern++->name, count)};
  FOR_EACH(List, list, lists) {
    check_kernels(&unit, unit.ops, list);
    list_free(list);
  }
  unit_free(&unit);
}

int main(void) {
  test_begin();
  for (const Scalar *scalar = all_scalars(); scalar->name; scalar++) {
    FOR_EACH(const int, block_size, block_sizes) check_block(scalar, *block_size);
  }
  return test_end();
}
