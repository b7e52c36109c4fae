/* Every kind of handle is made, used and destroyed CYCLES times, while the heap stays level. */
#include "type_maps.h"

static void cycle(int round) {
  const int step = 2 + round % 5;
  const PetscInt idx[] = {0, step, 2 * step + round % 2};
  int data[64], packed[64], matches;
  for (int i = 0; i < (int)LENGTH(data); i++) data[i] = round + i;
  MPI_Datatype unit = contiguous(2, MPI_INT);

  PetscSFPackCache cache = {0};
  PetscSFPack link;
  PetscSFPackOpt opt;
  PetscSFPackFn pack;
  void *buffer;
  CALL(PetscSFPackGet(&cache, unit, data, packed, &link));
  CALL(PetscSFPackGetPack(link, PETSC_MEMTYPE_HOST, &pack));
  CALL(sfpack_link_get_buffer(link, SFPACK_BUFFER_LEAF, PETSC_MEMTYPE_HOST, 3, &buffer));
  CALL(PetscSFPackOptCreate(1, ((PetscInt[]){0, 3}), idx, &opt));
  CALL(pack(3, idx, link, opt, data, buffer));
  CHECK(((int *)buffer)[5] == data[2 * idx[2] + 1]);
  CALL(PetscSFPackOptDestroy(&opt));
  CALL(PetscSFPackReclaim(&cache, &link));
  CALL(PetscSFPackDestroyAvailable(&cache.avail));

  sfpack_forest forest;
  CALL(sfpack_forest_create(MPI_COMM_SELF, 32, 3, NULL, (int[3]){0}, idx, &forest));
  CALL(sfpack_forest_bcast_begin(forest, unit, data, packed, MPI_REPLACE));
  CALL(sfpack_forest_bcast_end(forest, unit, data, packed, MPI_REPLACE));
  CHECK(packed[5] == data[2 * idx[2] + 1]);
  CALL(sfpack_forest_destroy(&forest));

  MPI_Datatype vector = strided(3, 1, step, unit);
  CALL(sfpack_type_same_signature(vector, 1, MPI_INT, 6, &matches));
  sfpack_plan plan = plan_and_release(vector);
  CALL(sfpack_plan_pack(plan, data, 1, packed, sizeof packed, &(int64_t){0}));
  CHECK(matches && packed[5] == data[4 * step + 1]);
  CALL(sfpack_plan_destroy(&plan));
}

int main(void) {
  test_begin();
  for (int round = 0; round < WARM_UP_ROUNDS; round++) cycle(round);
  const long before = heap_bytes(), cycles = setting("CYCLES", 50000);
  for (int round = 0; round < cycles; round++) cycle(round);
  CHECKF(heap_bytes() - before < 4096, "%ld cycles took %ld bytes", cycles, heap_bytes() - before);
  return test_end();
}
