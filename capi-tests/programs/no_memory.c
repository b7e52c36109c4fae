/* Each of the library's allocations fails in turn: alone, and with all that follow it. */
#include <limits.h>

#include "type_maps.h"

static long after, failures, refusals;

/* A call that may only succeed or run out of memory. Whether it succeeded. */
#define STARVED(call) (heap_fail(after, failures), code = call, has_failed |= heap_recover(), succeeded(code, #call))

static PetscErrorCode code;
static bool has_failed;

static bool succeeded(PetscErrorCode code, const char *call) {
  const bool is_refused = code == PETSC_ERR_MEM && strstr(sfpack_last_error(), "out of memory");
  CHECKF(!code || is_refused, "%s gave %d after %ld allocations: %s", call, (int)code, after, sfpack_last_error());
  refusals += is_refused;
  return !code;
}

static void at_every_allocation(void (*scenario)(int), int which) {
  for (failures = 1; failures > 0; failures = failures == 1 ? LONG_MAX : 0) {
    has_failed = true;
    /* Beyond the first hundreds, a sample will do. */
    for (after = 0; has_failed; after += 1 + after / 100 * after / 8) {
      has_failed = false;
      random_seed((uint64_t)which);
      scenario(which);
    }
  }
}

static void index_list(int pattern) {
  static Unit unit;
  if (!unit.link) unit = unit_block(scalar_of(MPI_FLOAT), 3);
  List list = list_of(patterns[pattern].name, 600);
  CALL(PetscSFPackOptDestroy(&list.plan));
  if (STARVED(PetscSFPackOptCreate(1, ((PetscInt[]){0, list.count}), list.idx, &list.plan))) {
    static float data[3 * 7000], packed[3 * 1300], expected[3 * 1300];
    random_bytes(data, sizeof data);
    run_plain_loop(&unit, PACK, INSERT, &list, data, expected);
    /* The first call prepares the plan, and does without that if it must. */
    CHECK(STARVED(run_kernel(&unit, PACK, INSERT, &list, list.plan, data, packed)));
    CHECK(!memcmp(packed, expected, (size_t)(list.count * unit.extent)));
    check_kernel(&unit, UNPACK, ADD, &list);
  }
  CHECK(!code == !!list.plan);
  list_free(&list);
}

/* A type that was refused, or planned while memory was short, works afterwards. */
static void datatype(int seed) {
  TypeMap map = seed % 3 ? random_nest(3, 300, NULL) : random_list(300, random_nest(1, 4, NULL));
  sfpack_plan plan = NULL;
  int matches = -1;
  if (seed % 2 && STARVED(sfpack_type_same_map(map.type, map.type, &matches))) CHECK(matches == 1);
  CHECK(STARVED(sfpack_plan_create(map.type, &plan)) == !!plan);
  if (plan) STARVED(sfpack_plan_describe(plan, (char[64]){0}, 64, NULL));
  CALL(sfpack_plan_destroy(&plan));
  if (map_span(&map, 1) < LONGEST_SPAN) {
    TypeStream stream = stream_of(&map, 1);
    check_move(&stream, PACK, INSERT, AT_ONCE, 0);
    stream_free(&stream);
  }
  map_free(&map);
}

static void links(int length) {
  MPI_Datatype unit = strided(length, 1, 2, MPI_SHORT);
  PetscSFPackCache cache = {0};
  PetscSFPack link = NULL;
  const PetscSFPackOps *ops;
  void *buffer;
  if (STARVED(PetscSFPackCreate(&link)) && STARVED(PetscSFPackSetUp_Host(NULL, link, unit))) {
    STARVED(PetscSFPackGetOps(link, PETSC_MEMTYPE_HOST, PETSC_FALSE, &ops));
    STARVED(sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, PETSC_MEMTYPE_HOST, 10, &buffer));
  }
  CALL(PetscSFPackDestroyAvailable(&link));
  if (STARVED(PetscSFPackGet(&cache, unit, NULL, NULL, &link))) CALL(PetscSFPackReclaim(&cache, &link));
  CHECK(!link && !cache.inuse);
  CALL(PetscSFPackDestroyAvailable(&cache.avail));
  release(unit);
}

/* The plan's many small blocks add up to far more than the library keeps in reserve. */
static void many_parts(int count) {
  static int lengths[20000];
  static MPI_Aint offsets[LENGTH(lengths)];
  static MPI_Datatype parts[LENGTH(lengths)];
  MPI_Datatype type, kinds[] = {strided(300, 1, 2, MPI_INT), strided(301, 1, 3, MPI_INT)};
  for (int i = 0; i < count; i++) lengths[i] = 1, offsets[i] = 4000L * i + i % 7 * 4, parts[i] = kinds[i % 2];
  MPI_Type_create_struct(count, lengths, offsets, parts, &type);
  sfpack_plan plan = NULL;
  STARVED(sfpack_plan_create(type, &plan));
  CALL(sfpack_plan_destroy(&plan));
  FOR_EACH(MPI_Datatype, kind, kinds) release(*kind);
  release(type);
}

int main(void) {
  test_begin();
  if (IS_SANITISED) return skip("failing allocations", "the sanitiser has its own allocator"), MPI_Finalize();
  begin_silence();
  at_every_allocation(links, 5);
  for (int pattern = 0; patterns[pattern].name; pattern++) at_every_allocation(index_list, pattern);
  for (int seed = 0; seed < 12; seed++) at_every_allocation(datatype, seed);
  failures = LONG_MAX, has_failed = true;
  for (after = 1; has_failed; after += after / 2 + 1) has_failed = false, many_parts(20000);
  end_silence();
  CHECKF(refusals > 1000, "only %ld calls were refused", refusals);
  return test_end();
}
