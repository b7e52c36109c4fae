/* Pack and Insert: every width of unit, and arrays that overlap. */
#include "support.h"

static void worked_example(void) {
  Unit unit = unit_block(scalar_of(MPI_DOUBLE), 1);
  const PetscInt idx[] = {3, 0, 3};
  double data[] = {10, 11, 12, 13}, packed[3];

  CALL(unit.table->Pack(3, idx, unit.link, NULL, data, packed));
  CHECK(!memcmp(packed, (double[]){13, 10, 13}, sizeof packed));
  CALL(unit.table->UnpackAndInsert(3, idx, unit.link, NULL, data, (double[]){1, 2, 3}));
  CHECK(!memcmp(data, (double[]){2, 11, 12, 3}, sizeof data));
  CALL(unit.table->FetchAndAdd(3, idx, unit.link, NULL, data, packed));
  CHECK(!memcmp(data, (double[]){12, 11, 12, 29}, sizeof data));
  CHECK(!memcmp(packed, (double[]){3, 2, 16}, sizeof packed));
  unit_free(&unit);
}

static void every_width(void) {
  for (int width = 1; width <= 200; width++) {
    /* Wider units are made of shorts, so that their type maps fit. */
    if (width > 72 && width % 2) continue;
    Unit unit = width > 72 ? unit_block(scalar_of(MPI_SHORT), width / 2) : unit_block(scalar_of(MPI_BYTE), width);
    for (const Pattern *pattern = patterns; pattern->name; pattern++) {
      List list = list_of(pattern->name, 1 + random_below(width < 17 ? 200 : 30));
      check_kernels(&unit, OP(INSERT), &list);
      list_free(&list);
    }
    List no_indices = list_without_indices(1 + random_below(70));
    check_kernels(&unit, OP(INSERT), &no_indices);
    unit_free(&unit);
  }
}

/* `packed` starts `shift` units from `data`, in the same array. */
static void check_overlap(const Unit *unit, Direction direction, Op op, const List *list, PetscInt shift) {
  enum { UNITS = 600, DATA = 100 };
  static double initial[3 * UNITS], expected[3 * UNITS], actual[3 * UNITS];
  ptrdiff_t data = DATA * unit->extent, packed = (DATA + shift) * unit->extent;
  random_bytes(initial, sizeof initial);
  draw_units(unit, op, UNITS, initial);
  memcpy(expected, initial, sizeof initial);
  run_plain_loop(unit, direction, op, list, (char *)expected + data, (char *)expected + packed);
  for (int planned = 0; planned < 2; planned++) {
    memcpy(actual, initial, sizeof initial);
    CALL(run_kernel(unit, direction, op, list, planned ? list->plan : NULL, (char *)actual + data,
                    (char *)actual + packed));
    CHECKF(!memcmp(actual, expected, sizeof actual), "%s, direction %d, %s, %s, planned %d: wrong with packed at %+d",
           op_name(op), direction, unit->name, list->name, planned, (int)shift);
  }
}

static void overlapping_arrays(void) {
  Unit units[] = {unit_block(scalar_of(MPI_INT), 1), unit_block(scalar_of(MPI_DOUBLE), 3)};
  List lists[] = {list_without_indices(50), list_of("one_run", 50),     list_of("step_2", 50),
                  list_of("reversed", 50),  list_of("half_subset", 50), list_of("many_repeats", 50)};
  const PetscInt shifts[] = {0, 1, -1, 6, -7, 49, -49};
  FOR_EACH(Unit, unit, units) FOR_EACH(List, list, lists) FOR_EACH(const PetscInt, shift, shifts) {
    check_overlap(unit, PACK, INSERT, list, *shift);
    for (Op op = INSERT; op <= ADD; op++) {
      check_overlap(unit, UNPACK, op, list, *shift);
      check_overlap(unit, FETCH, op, list, *shift);
    }
  }
  FOR_EACH(Unit, unit, units) unit_free(unit);
  FOR_EACH(List, list, lists) list_free(list);
}

int main(void) {
  test_begin();
  worked_example();
  every_width();
  overlapping_arrays();
  return test_end();
}
