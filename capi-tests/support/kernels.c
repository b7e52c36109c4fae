#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"

/* In the order of Op. */
#define EACH_OP(X)                                                                               \
  X(Insert, MPI_REPLACE), X(Add, MPI_SUM), X(Mult, MPI_PROD), X(Max, MPI_MAX), X(Min, MPI_MIN),  \
      X(LAND, MPI_LAND), X(LOR, MPI_LOR), X(LXOR, MPI_LXOR), X(BAND, MPI_BAND), X(BOR, MPI_BOR), \
      X(BXOR, MPI_BXOR), X(Maxloc, MPI_MAXLOC), X(Minloc, MPI_MINLOC)
#define NAME(name, handle) #name
#define HANDLE(name, handle) handle
#define UNPACK_ENTRY(name, handle) table->UnpackAnd##name
#define FETCH_ENTRY(name, handle) table->FetchAnd##name

const char *op_name(Op op) { return (const char *[]){EACH_OP(NAME)}[op]; }
MPI_Op mpi_op(Op op) { return (MPI_Op[]){EACH_OP(HANDLE)}[op]; }
PetscSFUnpackFn unpack_entry(const PetscSFPackOps *table, Op op) {
  return (PetscSFUnpackFn[]){EACH_OP(UNPACK_ENTRY)}[op];
}
PetscSFFetchFn fetch_entry(const PetscSFPackOps *table, Op op) { return (PetscSFFetchFn[]){EACH_OP(FETCH_ENTRY)}[op]; }

void check_table(const Unit *unit) {
  PetscSFPackFn pack;
  CALL(PetscSFPackGetPack(unit->link, PETSC_MEMTYPE_HOST, &pack));
  CHECKF(pack && pack == unit->table->Pack, "%s: Pack is missing", unit->name);
  for (Op op = 0; op < OP_COUNT; op++) {
    bool has = unit->ops & OP(op);
    PetscSFUnpackFn unpack = unpack_entry(unit->table, op), got_unpack;
    PetscSFFetchFn fetch = fetch_entry(unit->table, op), got_fetch;
    CHECKF(!!unpack == has && !!fetch == has, "%s: %s is %s", unit->name, op_name(op), has ? "missing" : "not null");
    /* `atomic` makes no difference on the host. */
    PetscBool atomic = random_below(2) ? PETSC_TRUE : PETSC_FALSE;
    CALL(PetscSFPackGetUnpackAndOp(unit->link, PETSC_MEMTYPE_HOST, mpi_op(op), atomic, &got_unpack));
    CALL(PetscSFPackGetFetchAndOp(unit->link, PETSC_MEMTYPE_HOST, mpi_op(op), atomic, &got_fetch));
    CHECKF(got_unpack == unpack && got_fetch == fetch, "%s: the getters differ on %s", unit->name, op_name(op));
  }
}

PetscErrorCode run_kernel(const Unit *unit, Direction direction, Op op, const List *list, PetscSFPackOpt plan,
                          void *data, void *packed) {
  if (direction == PACK) return unit->table->Pack(list->count, list->idx, unit->link, plan, data, packed);
  if (direction == UNPACK) return unpack_entry(unit->table, op)(list->count, list->idx, unit->link, plan, data, packed);
  return fetch_entry(unit->table, op)(list->count, list->idx, unit->link, plan, data, packed);
}

static void copy_element(const Arithmetic *scalar, char *to, const char *from) {
  memmove(to, from, scalar->value_size);
  if (scalar->index_size) memmove(to + scalar->index_offset, from + scalar->index_offset, scalar->index_size);
}

void run_plain_loop(const Unit *unit, Direction direction, Op op, const List *list, void *data, void *packed) {
  /* Two integers that act as one pair are one element, twice as wide. */
  Arithmetic couple = {0};
  bool is_couple = (OP(op) & LOC_OPS) && !unit->elements[0].arithmetic->index_size;
  if (is_couple) {
    couple = *unit->elements[0].arithmetic;
    couple.value_size *= 2;
  }
  for (PetscInt i = 0; i < list->count; i++) {
    for (int k = 0; k < unit->length; k += is_couple ? 2 : 1) {
      const Arithmetic *scalar = is_couple ? &couple : unit->elements[k].arithmetic;
      char *u = (char *)data + (list->idx ? list->idx[i] : i) * unit->extent + unit->elements[k].offset;
      char *p = (char *)packed + i * unit->extent + unit->elements[k].offset;
      char old[32];
      if (direction != UNPACK) copy_element(scalar, old, u);
      if (direction != PACK && op == INSERT) copy_element(scalar, u, p);
      if (op != INSERT) scalar->combine(op, u, p);
      if (direction != UNPACK) copy_element(scalar, p, old);
    }
  }
}

static void draw_unit(const Unit *unit, Op op, char *start) {
  /* Moves get arbitrary bytes, signalling NaNs among them. */
  for (const Element *element = unit->elements; op != INSERT && element < unit->elements + unit->length; element++) {
    element->arithmetic->draw(op, start + element->offset);
  }
}

void draw_units(const Unit *unit, Op op, PetscInt count, void *units) {
  for (PetscInt i = 0; i < count; i++) draw_unit(unit, op, (char *)units + i * unit->extent);
}

enum { ARENA_SIZE = 64 << 20, MARGIN = 128 };

/* Memory between two pages that cannot be touched. */
static char *new_arena(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *mapping = mmap(NULL, ARENA_SIZE + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(mapping != MAP_FAILED && mprotect(mapping + page, ARENA_SIZE, PROT_READ | PROT_WRITE) == 0);
  return mapping + page;
}

/* An array with a guard page against its first or last element, and sentinels at its other end. Unit 0 is `origin`
 * bytes into each of the three copies, which may be outside them. */
typedef struct {
  char *live, *initial, *expected;
  size_t size;
  ptrdiff_t origin;
  /* The units that a kernel visits. */
  PetscInt count;
  const PetscInt *idx;
} Array;

static char *unit_in(char *copy, const Array *array, const Unit *unit, PetscInt i) {
  return copy + array->origin + (array->idx ? array->idx[i] : i) * unit->extent;
}

static Array new_array(char *arena, const Unit *unit, Op op, PetscInt count, const PetscInt *idx) {
  PetscInt first = idx ? idx[0] : 0, last = idx ? idx[0] : count - 1;
  for (PetscInt i = 0; idx && i < count; i++) {
    if (idx[i] < first) first = idx[i];
    if (idx[i] > last) last = idx[i];
  }
  bool guard_after = random_below(2);
  Array array = {.count = count, .idx = idx};
  array.size = (size_t)((last - first) * unit->extent + unit->high - unit->low) + MARGIN;
  assert(array.size <= ARENA_SIZE / 4);
  array.live = guard_after ? arena + ARENA_SIZE - array.size : arena;
  array.initial = array.live + (guard_after ? -1 : 1) * (ARENA_SIZE / 4);
  array.expected = array.live + (guard_after ? -1 : 1) * (ARENA_SIZE / 2);
  array.origin = (guard_after ? MARGIN : 0) - first * unit->extent - unit->low;

  random_bytes(array.initial, array.size);
  for (PetscInt i = 0; i < count; i++) draw_unit(unit, op, unit_in(array.initial, &array, unit, i));
  memcpy(array.expected, array.initial, array.size);
  return array;
}

static bool is_as_expected(const Array *array, const Unit *unit, Op op) {
  if (!memcmp(array->live, array->expected, array->size)) return true;
  for (PetscInt i = 0; (op == ADD || op == MULT) && i < array->count; i++) {
    for (const Element *element = unit->elements; element < unit->elements + unit->length; element++) {
      unify_software_nans(element->arithmetic, unit_in(array->live, array, unit, i) + element->offset);
      unify_software_nans(element->arithmetic, unit_in(array->expected, array, unit, i) + element->offset);
    }
  }
  return !memcmp(array->live, array->expected, array->size);
}

static ptrdiff_t first_difference(const Array *array) {
  ptrdiff_t at = 0;
  while (array->live[at] == array->expected[at]) at++;
  return at - array->origin;
}

void check_kernel(const Unit *unit, Direction direction, Op op, const List *list) {
  static _Thread_local char *arenas[2];
  if (!arenas[0]) FOR_EACH(char *, arena, arenas) *arena = new_arena();
  Array arrays[] = {new_array(arenas[0], unit, op, list->count, list->idx),
                    new_array(arenas[1], unit, op, list->count, NULL)};
  Array *data = &arrays[0], *packed = &arrays[1];
  run_plain_loop(unit, direction, op, list, data->expected + data->origin, packed->expected + packed->origin);

  for (int planned = 0; planned <= (list->plan != NULL); planned++) {
    FOR_EACH(Array, array, arrays) memcpy(array->live, array->initial, array->size);
    CALL(run_kernel(unit, direction, op, list, planned ? list->plan : NULL, data->live + data->origin,
                    packed->live + packed->origin));
    FOR_EACH(Array, array, arrays) {
      CHECKF(is_as_expected(array, unit, op), "%s%s of %s, %lld x %s, %s: %s differs at byte %td",
             direction == PACK ? "Pack" : direction == UNPACK ? "UnpackAnd" : "FetchAnd",
             direction == PACK ? "" : op_name(op), unit->name, (long long)list->count, list->name,
             planned ? "planned" : "no plan", array == data ? "data" : "packed", first_difference(array));
    }
  }
}

void check_kernels(const Unit *unit, OpSet ops, const List *list) {
  check_kernel(unit, PACK, INSERT, list);
  for (Op op = 0; op < OP_COUNT; op++) {
    /* A missing entry is check_table's to report. */
    if (!(ops & unit->ops & OP(op)) || !unpack_entry(unit->table, op)) continue;
    check_kernel(unit, UNPACK, op, list);
    check_kernel(unit, FETCH, op, list);
  }
}
