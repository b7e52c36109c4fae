/* The device half of the ABI against the plain loop and the type map, on the stand-in for CUDA's driver. */
#include <dlfcn.h>

#include "type_maps.h"

#define DEVICE PETSC_MEMTYPE_DEVICE

static void *driver, *stream;

/* Every argument of these driver functions is a word. */
static void cuda(const char *name, void *a, void *b, size_t c) {
  CHECKF(!((int (*)(void *, void *, size_t))dlsym(driver, name))(a, b, c), "%s failed", name);
}

static long counter(const char *name) { return *(long *)dlsym(driver, name); }

static void enter_new_context(void) {
  void *context;
  cuda("cuDevicePrimaryCtxRetain", &context, NULL, 0);
  cuda("cuCtxPushCurrent_v2", context, NULL, 0);
}

/* Bytes on the host, and a copy of them on the device. */
typedef struct {
  char *host, *device;
  size_t size;
} Mirror;

static Mirror noise(size_t size) {
  Mirror mirror = {malloc(size), NULL, size};
  random_bytes(mirror.host, size);
  cuda("cuMemAlloc_v2", &mirror.device, (void *)size, 0);
  return mirror;
}

static void upload(Mirror mirror) { cuda("cuMemcpyHtoD_v2", mirror.device, mirror.host, mirror.size); }

/* Also frees it. */
static bool agrees(Mirror mirror) {
  char *copy = malloc(mirror.size);
  cuda("cuMemcpyDtoH_v2", copy, mirror.device, mirror.size);
  const bool is_same = !memcmp(copy, mirror.host, mirror.size);
  cuda("cuMemFree_v2", mirror.device, NULL, 0);
  free(copy);
  free(mirror.host);
  return is_same;
}

static Mirror indices_of(const List *list) {
  Mirror indices = noise((size_t)list->count * sizeof(PetscInt));
  memcpy(indices.host, list->idx, indices.size);
  upload(indices);
  return indices;
}

static Unit device_unit(MPI_Datatype scalar, int count, PetscBool atomic) {
  Unit unit = unit_block(scalar_of(scalar), count);
  MPI_Datatype type = count == 1 ? scalar : contiguous(count, scalar);
  CALL(PetscSFPackSetUp_Device(NULL, unit.link, type));
  release(type);
  CALL(PetscSFPackSetStream(unit.link, stream));
  CALL(PetscSFPackGetOps(unit.link, DEVICE, atomic, &unit.table));
  return unit;
}

/* `draw` is the operation whose hard values are used. */
static void check_call(const Unit *unit, Direction direction, Op op, Op draw, const List *list, PetscSFPackOpt plan) {
  PetscInt units = 0;
  for (PetscInt i = 0; i < list->count; i++) units = list->idx[i] < units ? units : list->idx[i] + 1;
  Mirror data = noise((size_t)(units * unit->extent)), packed = noise((size_t)(list->count * unit->extent));
  Mirror indices = indices_of(list);
  draw_units(unit, draw, units, data.host);
  draw_units(unit, draw, list->count, packed.host);
  upload(data);
  upload(packed);

  const List there = {.count = list->count, .idx = (PetscInt *)indices.device};
  const long launches = counter("shim_launches");
  CALL(run_kernel(unit, direction, op, &there, plan, data.device, packed.device));
  CHECK(counter("shim_launches") == launches + 1 && counter("shim_last_stream") == (long)stream);
  CHECK(counter("shim_last_awaited") != (long)stream);
  run_plain_loop(unit, direction, op, list, data.host, packed.host);
  CHECKF(agrees(data) & agrees(packed) & agrees(indices), "direction %d, %s of %s on %s differs", direction,
         op_name(op), unit->name, list->name);
}

/* With a plan, either table keeps the order of the list. */
static void check_planned_lists(void) {
  Unit ints = device_unit(MPI_INT, 3, PETSC_FALSE), pairs = device_unit(MPI_DOUBLE_INT, 1, PETSC_TRUE);
  for (const Pattern *pattern = patterns; pattern->name; pattern++) {
    List list = list_of(pattern->name, 300);
    check_call(&ints, PACK, INSERT, INSERT, &list, list.plan);
    check_call(&ints, FETCH, ADD, ADD, &list, list.plan);
    check_call(&pairs, UNPACK, INSERT, INSERT, &list, list.plan);
    check_call(&pairs, FETCH, MINLOC, MINLOC, &list, list.plan);
    list_free(&list);
  }
  unit_free(&ints);
  unit_free(&pairs);
}

static void check_atomics(void) {
  List list = list_of("many_repeats", 3000);
  Unit bytes = device_unit(MPI_UINT8_T, 3, PETSC_TRUE), pairs = device_unit(MPI_LONG_INT, 2, PETSC_TRUE);
  Unit holed = device_unit(MPI_SHORT_INT, 3, PETSC_TRUE);
  check_call(&holed, UNPACK, MINLOC, MINLOC, &list, NULL);
  check_call(&holed, FETCH, MAXLOC, MAXLOC, &list, list.plan);
  unit_free(&holed);
  check_call(&bytes, UNPACK, ADD, ADD, &list, NULL);
  check_call(&pairs, UNPACK, MAXLOC, MAXLOC, &list, NULL);
  unit_free(&bytes);
  unit_free(&pairs);
  list_free(&list);
}

/* C gives an infinite product where the formula gives NaNs. */
static void check_infinite_products(void) {
  const double parts[] = {0, -0.0, 2, -1e300, __builtin_inf(), -__builtin_inf(), __builtin_nan("")};
  enum { PARTS = 7, COUNT = PARTS * PARTS * PARTS * PARTS };
  static double ours[2 * COUNT];
  Unit unit = device_unit(MPI_C_DOUBLE_COMPLEX, 1, PETSC_FALSE);
  Mirror sides[] = {noise(sizeof ours), noise(sizeof ours)};
  for (int i = 0; i < COUNT; i++)
    for (int k = 0, rest = i; k < 4; k++, rest /= PARTS) ((double *)sides[k / 2].host)[2 * i + k % 2] = parts[rest % PARTS];
  FOR_EACH(Mirror, side, sides) upload(*side);
  CALL(unit.table->UnpackAndMult(COUNT, NULL, unit.link, NULL, sides[0].device, sides[1].device));
  run_plain_loop(&unit, UNPACK, MULT, &(List){.count = COUNT}, sides[0].host, sides[1].host);
  cuda("cuMemcpyDtoH_v2", ours, sides[0].device, sizeof ours);
  const double *plain = (double *)sides[0].host;
  for (int i = 0; i < 2 * COUNT; i++) CHECK(plain[i] != plain[i] ? ours[i] != ours[i] : !memcmp(&ours[i], &plain[i], 8));
  FOR_EACH(Mirror, side, sides) agrees(*side);
  unit_free(&unit);
}

static void check_datatypes(void) {
  for (int round = 0; round < 40; round++) {
    TypeMap map = round % 4 ? random_nest(3, 300, NULL) : random_list(400, map_of_scalar(random_scalar()));
    TypeStream copies = stream_of(&map, map_span(&map, 3) < LONGEST_SPAN ? 1 + round % 3 : 0);
    for (int unpacks = 0; unpacks < 2 && copies.size; unpacks++) {
      Mirror data = noise((size_t)(copies.high - copies.low)), packed = noise((size_t)copies.size + 16);
      char *host = data.host - copies.low, *device = data.device - copies.low;
      int64_t position = 16;
      /* A byte that occurs twice then gets the same value both times. */
      for (int64_t i = 0; i < copies.size && unpacks; i++) packed.host[16 + i] = (char)~host[copies.places[i]];
      upload(data);
      upload(packed);
      if (unpacks) CALL(sfpack_plan_unpack_device(copies.plan, device, copies.count, packed.device, copies.size + 16, &position, stream));
      else CALL(sfpack_plan_pack_device(copies.plan, device, copies.count, packed.device, copies.size + 16, &position, stream));
      for (int64_t i = 0; i < copies.size; i++) {
        if (unpacks) host[copies.places[i]] = packed.host[16 + i];
        else packed.host[16 + i] = host[copies.places[i]];
      }
      CHECKF(position == copies.size + 16 && agrees(data) & agrees(packed), "%s differs", map.name);
    }
    stream_free(&copies);
    map_free(&map);
  }
}

static void check_contexts_and_buffers(void) {
  List list = list_of("many_repeats", 200);
  Unit unit = device_unit(MPI_INT, 3, PETSC_FALSE);
  void *buffer, *again, *context;
  CALL(sfpack_link_get_buffer(unit.link, SFPACK_BUFFER_LEAF, DEVICE, 100, &buffer));
  CALL(sfpack_link_get_buffer(unit.link, SFPACK_BUFFER_LEAF, DEVICE, 50, &again));
  CHECK(again == buffer);
  CALL(sfpack_link_get_buffer(unit.link, SFPACK_BUFFER_LEAF, DEVICE, 200, &buffer));
  CALL(sfpack_link_get_buffer(unit.link, SFPACK_BUFFER_ROOT, DEVICE, 200, &again));
  CALL(unit.table->Pack(200, NULL, unit.link, NULL, again, buffer));

  const long modules = counter("shim_modules");
  check_call(&unit, FETCH, ADD, ADD, &list, list.plan);
  CHECK(counter("shim_modules") == modules);
  enter_new_context();
  check_call(&unit, FETCH, ADD, ADD, &list, list.plan);
  CHECK(counter("shim_modules") == modules + 1);
  cuda("cuCtxPopCurrent_v2", &context, NULL, 0);
  unit_free(&unit);
  list_free(&list);
}

static void check_refusals(void) {
  List list = list_of("scattered", 10);
  Unit unit = device_unit(MPI_LONG_DOUBLE, 1, PETSC_FALSE), host = unit_block(scalar_of(MPI_INT), 1);
  Mirror array = noise(1 << 16), indices = indices_of(&list);
  const PetscInt *idx = (PetscInt *)indices.device;
  const PetscSFPackFn pack = unit.table->Pack;
  const long launches = counter("shim_launches");
  void *context;
  CHECK(unit.table->FetchAndInsert && !unit.table->UnpackAndAdd);
  FAILS(PETSC_ERR_ARG_WRONG, "idx is in the host's", pack(list.count, list.idx, unit.link, NULL, array.device, array.device));
  FAILS(PETSC_ERR_ARG_WRONG, "data is in the host's", pack(list.count, idx, unit.link, list.plan, array.host, array.device));
  FAILS(PETSC_ERR_ARG_WRONG, "packed is in the host's", pack(list.count, idx, unit.link, NULL, array.device, array.host));
  FAILS(PETSC_ERR_ARG_SIZ, "plan", pack(list.count - 1, idx, unit.link, list.plan, array.device, array.device));
  FAILS(PETSC_ERR_ARG_WRONGSTATE, "PetscSFPackSetUp_Device", pack(1, NULL, host.link, NULL, array.device, array.device));
  CALL(pack(0, NULL, unit.link, NULL, NULL, NULL));

  sfpack_plan plan = plan_and_release(strided(4, 1, 2, MPI_INT));
  int64_t position = 0;
  FAILS(PETSC_ERR_ARG_SIZ, "fit", sfpack_plan_pack_device(plan, array.device, 1, array.device + 64, 15, &position, stream));
  cuda("cuCtxPopCurrent_v2", &context, NULL, 0);
  FAILS(PETSC_ERR_GPU, "context", sfpack_plan_pack_device(plan, array.device, 1, array.device + 64, 16, &position, stream));
  cuda("cuCtxPushCurrent_v2", context, NULL, 0);
  CHECK(position == 0 && counter("shim_launches") == launches);

  sfpack_forest forest;
  CALL(sfpack_forest_create(MPI_COMM_SELF, 1, 1, NULL, (int[]){0}, (PetscInt[]){0}, &forest));
  FAILS(PETSC_ERR_SUP, "leaves is in GPU memory", sfpack_forest_bcast_begin(forest, MPI_INT, array.host, array.device, MPI_REPLACE));
  CALL(sfpack_forest_destroy(&forest));
  CALL(sfpack_plan_destroy(&plan));
  agrees(array);
  agrees(indices);
  unit_free(&unit);
  unit_free(&host);
  list_free(&list);
}

int main(void) {
  test_begin();
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  enter_new_context();
  cuda("cuStreamCreate", &stream, NULL, 0);
  check_planned_lists();
  check_atomics();
  check_infinite_products();
  check_datatypes();
  check_contexts_and_buffers();
  check_refusals();
  CHECKF(counter("shim_allocations") == 0, "%ld device allocations are left", counter("shim_allocations"));
  return test_end();
}
