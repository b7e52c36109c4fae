/* Index lists and forests on arrays beyond 4 GiB. With DENSE=1, over 4 GiB also move in one call, in 10 GiB of memory. */
#include <sys/mman.h>

#include "type_maps.h"

/* Units of 4 KiB. */
enum { WORDS = 512, UNITS = 1100000 };
typedef int64_t Words[WORDS];

static Words *sparse(void) {
  void *bytes = mmap(NULL, UNITS * sizeof(Words), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return bytes == MAP_FAILED ? NULL : bytes;
}

static Words *data, *packed;
static PetscInt idx[UNITS];
static int ranks[UNITS];

static void expect(PetscInt count, int64_t in_data, int64_t in_packed, const char *what) {
  long wrong = 0;
  for (PetscInt i = 0; i < count; i++)
    for (int k = 0; k < WORDS; k += 73) wrong += data[idx[i]][k] != in_data * (idx[i] + k) || packed[i][k] != in_packed * (idx[i] + k);
  CHECKF(!wrong, "%ld wrong values after %s of %d units", wrong, what, (int)count);
}

/* The list's indices are distinct. */
static void check_list(PetscInt count) {
  MPI_Datatype type = contiguous(WORDS, MPI_INT64_T);
  Unit unit = unit_of("4 KiB", duplicate(contiguous(WORDS, MPI_INT64_T)));
  for (int planned = 0; planned < 2; planned++) {
    PetscSFPackOpt plan = NULL;
    if (planned) CALL(PetscSFPackOptCreate(1, ((PetscInt[]){0, count}), idx, &plan));
    for (PetscInt i = 0; i < count; i++)
      for (int k = 0; k < WORDS; k += 73) data[idx[i]][k] = idx[i] + k;
    CALL(unit.table->Pack(count, idx, unit.link, plan, data, packed));
    expect(count, 1, 1, "a pack");
    CALL(unit.table->UnpackAndAdd(count, idx, unit.link, plan, data, packed));
    CALL(unit.table->FetchAndAdd(count, idx, unit.link, plan, data, packed));
    expect(count, 3, 2, "a sum and a fetch");
    CALL(PetscSFPackOptDestroy(&plan));
  }
  sfpack_forest forest;
  CALL(sfpack_forest_create(MPI_COMM_SELF, UNITS, count, NULL, ranks, idx, &forest));
  CALL(sfpack_forest_bcast_begin(forest, type, data, packed, MPI_SUM));
  CALL(sfpack_forest_bcast_end(forest, type, data, packed, MPI_SUM));
  expect(count, 3, 5, "a broadcast");
  CALL(sfpack_forest_destroy(&forest));

  MPI_Datatype listed;
  for (PetscInt i = 0; i < count; i++) ranks[i] = (int)idx[i];
  MPI_Type_create_indexed_block((int)count, 1, ranks, type, &listed);
  memset(ranks, 0, sizeof ranks);
  sfpack_plan plan = plan_and_release(listed);
  CALL(sfpack_plan_unpack(plan, data, 1, packed, UNITS * sizeof(Words), &(int64_t){0}));
  expect(count, 5, 5, "an unpack of a datatype");
  CALL(sfpack_plan_destroy(&plan));
  release(type);
  unit_free(&unit);
}

int main(void) {
  test_begin();
  data = sparse(), packed = sparse();
  if (!data || !packed) {
    skip("arrays beyond 4 GiB", "the system does not overcommit memory");
    return test_end();
  }
  const PetscInt count = setting("DENSE", 0) ? UNITS - 1000 : 500, step = UNITS / count;
  for (PetscInt i = 0; i < count; i++) idx[i] = UNITS - 1 - i * step;
  check_list(count);
  for (PetscInt i = 0; i < count; i++) idx[i] = (PetscInt)((int64_t)i * 7919 % UNITS);
  check_list(count);
  return test_end();
}
