/* Plans: their results on every pattern, their size, and their use of the heap. */
#include "support.h"

static Unit units[10];

static void set_up_units(void) {
  const struct {
    MPI_Datatype scalar;
    int count;
  } blocks[LENGTH(units)] = {
      {MPI_DOUBLE, 1}, {MPI_DOUBLE, 3},  {MPI_FLOAT, 5},     {MPI_INT, 1},        {MPI_UNSIGNED_CHAR, 1},
      {MPI_SHORT, 3},  {MPI_INT64_T, 2}, {MPI_SHORT_INT, 1}, {MPI_DOUBLE_INT, 1}, {MPI_C_DOUBLE_COMPLEX, 1}};
  for (size_t i = 0; i < LENGTH(units); i++) units[i] = unit_block(scalar_of(blocks[i].scalar), blocks[i].count);
}

static void one_plan_for_every_unit(const char *pattern) {
  const PetscInt counts[] = {1, 2, 7, 16, 65, 150 + random_below(200), 1100};
  FOR_EACH(const PetscInt, count, counts) {
    List list = list_of(pattern, *count);
    CHECKF(list.plan, "%s has no plan", pattern);
    OpSet ops = OP(INSERT) | OP(ADD) | (*count < 1000 ? OP(MULT) | OP(MAX) | OP(LXOR) | OP(MINLOC) : 0);
    FOR_EACH(Unit, unit, units) check_kernels(unit, ops, &list);
    /* Back to the first unit, now that the plan has met the others. */
    check_kernels(&units[0], OP(ADD), &list);
    list_free(&list);
  }
}

static void first_offset_not_zero(const char *pattern) {
  List list = list_of(pattern, 90);
  CALL(PetscSFPackOptDestroy(&list.plan));
  CHECK(!list.plan);
  list.plan = plan_of(&list, 1 + random_below(20));
  check_kernels(&units[1], OP(ADD), &list);
  list_free(&list);
}

static void shifted_list(const char *pattern) {
  List list = list_of(pattern, 90);
  check_kernels(&units[0], OP(ADD), &list);
  for (PetscInt i = 0; i < list.count; i++) list.idx[i] += 13;
  check_kernels(&units[0], OP(INSERT) | OP(ADD), &list);
  list_free(&list);
}

static void null_idx_ignores_the_plan(void) {
  List planned = list_of("reversed", 30);
  for (PetscInt count = 29; count <= 31; count++) {
    List list = list_without_indices(count);
    list.plan = planned.plan;
    check_kernels(&units[0], OP(INSERT) | OP(ADD), &list);
  }
  list_free(&planned);
}

static void no_ranks_no_plan(void) {
  PetscSFPackOpt plan = (PetscSFPackOpt)&plan;
  CALL(PetscSFPackOptCreate(0, (PetscInt[]){0}, NULL, &plan));
  CHECK(!plan);
  CALL(PetscSFPackOptDestroy(&plan));

  CALL(PetscSFPackOptCreate(2, (PetscInt[]){4, 4, 4}, (PetscInt[4]){0}, &plan));
  CALL(units[0].table->Pack(0, NULL, units[0].link, plan, NULL, NULL));
  CALL(PetscSFPackOptDestroy(&plan));
}

/* No pattern of `count` indices reaches past this many bytes with any of the units. */
static void *zeroed_array(PetscInt count) { return calloc(12 * (size_t)count + 1000, 24); }

/* Checks that what the plan reports is what it holds, and returns that. */
static size_t size_after_use(const char *pattern, PetscInt count, size_t *list_size) {
  List list = list_of(pattern, count);
  void *data = zeroed_array(count), *packed = zeroed_array(count);
  long before = heap_bytes();
  PetscSFPackOpt plan = plan_of(&list, 0);
  CALL(run_kernel(&units[0], PACK, INSERT, &list, plan, data, packed));
  CALL(run_kernel(&units[0], UNPACK, ADD, &list, plan, data, packed));
  long held = heap_bytes() - before;

  size_t size;
  CALL(sfpack_opt_get_size(plan, &size));
  CHECKF(labs(held - (long)size) <= held / 4 + 4096, "%s: %zu bytes reported, %ld held", pattern, size, held);
  CALL(PetscSFPackOptDestroy(&plan));
  CHECKF(heap_bytes() == before, "%s: %ld bytes outlive the plan", pattern, heap_bytes() - before);
  *list_size = (size_t)list.count * sizeof(PetscInt);
  free(data);
  free(packed);
  list_free(&list);
  return size;
}

static void plan_size(const Pattern *pattern) {
  size_t list_size;
  size_t small = size_after_use(pattern->name, 3600, &list_size);
  size_t large = size_after_use(pattern->name, 36000, &list_size);
  CHECKF(large <= 2 * list_size + 4096, "%s: a plan of %zu bytes for a list of %zu", pattern->name, large, list_size);
  if (pattern->regular) CHECKF(large <= small, "%s: the plan grows from %zu to %zu bytes", pattern->name, small, large);
}

static void kernels_do_not_allocate(const char *pattern) {
  enum { COUNT = 300 };
  List list = list_of(pattern, COUNT);
  void *data = zeroed_array(COUNT), *packed = zeroed_array(COUNT);
  FOR_EACH(Unit, unit, units) CALL(run_kernel(unit, PACK, INSERT, &list, list.plan, data, packed));

  long before = heap_allocations();
  PetscSFPackOpt plans[] = {list.plan, NULL};
  FOR_EACH(Unit, unit, units) FOR_EACH(PetscSFPackOpt, plan, plans) {
    CALL(run_kernel(unit, PACK, INSERT, &list, *plan, data, packed));
    for (Op op = 0; op < OP_COUNT; op++) {
      if (!(unit->ops & OP(op))) continue;
      CALL(run_kernel(unit, UNPACK, op, &list, *plan, data, packed));
      CALL(run_kernel(unit, FETCH, op, &list, *plan, data, packed));
    }
  }
  CHECKF(heap_allocations() == before, "%s: %ld allocations in kernels", pattern, heap_allocations() - before);

  /* The count does see the library's allocations. */
  PetscSFPack link;
  CALL(PetscSFPackCreate(&link));
  CHECK(heap_allocations() > before);
  CALL(PetscSFPackDestroyAvailable(&link));
  free(data);
  free(packed);
  list_free(&list);
}

static void description(void) {
  List list = list_of("step_11", 1234);
  char text[256], cut[8] = "#######";
  size_t needed, needed_alone;
  CALL(sfpack_opt_describe(list.plan, text, sizeof text, &needed));
  CHECKF(needed == strlen(text) + 1 && strstr(text, "1234") && strstr(text, "11"), "described as \"%s\"", text);
  CALL(sfpack_opt_describe(list.plan, NULL, 0, &needed_alone));
  CHECK(needed_alone == needed);
  CALL(sfpack_opt_describe(list.plan, cut, 4, NULL));
  CHECK(!memcmp(cut, text, 3) && !memcmp(cut + 3, "\0###", 5));
  list_free(&list);
}

int main(void) {
  test_begin();
  set_up_units();
  for (const Pattern *pattern = patterns; pattern->name; pattern++) {
    one_plan_for_every_unit(pattern->name);
    first_offset_not_zero(pattern->name);
    shifted_list(pattern->name);
    plan_size(pattern);
    kernels_do_not_allocate(pattern->name);
  }
  null_idx_ignores_the_plan();
  no_ranks_no_plan();
  description();
  FOR_EACH(Unit, unit, units) unit_free(unit);
  return test_end();
}
