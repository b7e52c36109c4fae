/* Runs random operations on random forests, and prints a hash of every result and PETSc's counters. */
#include <petscsf.h>
#include <stdint.h>

enum { FORESTS = 24, MOST_ROOTS = 400, USES = 24, MOST_WORDS = 3 };

typedef struct {
  MPI_Datatype type;
  int words; /* of eight bytes */
  enum { REALS, INTEGERS } values;
  MPI_Op ops[4];
  PetscBool fetches;
} Unit;

static uint64_t shared_state = 1, own_state, hash;
/* Whether a root can have leaves both on its own rank and on others. */
static PetscBool has_rivals;

static uint64_t next(uint64_t *state) { return (*state = *state * 6364136223846793005u + 1442695040888963407u) >> 33; }

static void fill(const Unit *unit, double *values, PetscInt count) {
  /* Sums of these reals depend on their order. */
  for (PetscInt i = 0; i < count * unit->words; i++) {
    const int32_t pair[2] = {(int32_t)(next(&own_state) % 7), (int32_t)(next(&own_state) % 1000)};
    if (unit->values == REALS) values[i] = (double)next(&own_state) / 3e6;
    else memcpy(&values[i], pair, sizeof pair);
  }
}

static void digest(const void *values, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const unsigned char *)values)[i]) * 1099511628211u;
}

/* It does not commute, so it shows which operand is which. */
static void halve_and_add(void *incoming, void *in_place, int *count, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *count * 3; i++) ((double *)in_place)[i] = ((double *)in_place)[i] / 2 + ((double *)incoming)[i];
}

static PetscErrorCode draw_graph(PetscSF sf, int rank, int size, PetscInt root_count) {
  const int shape = (int)(next(&shared_state) % 4);
  const PetscInt count = next(&own_state) % 5 ? (PetscInt)(next(&own_state) % (uint64_t)(root_count / 2)) : 0;
  const PetscInt share = root_count / size;
  PetscInt *positions;
  PetscSFNode *roots;

  PetscFunctionBeginUser;
  has_rivals = size > 1 && !(shape & 2) ? PETSC_TRUE : PETSC_FALSE;
  PetscCall(PetscMalloc1(count, &positions));
  PetscCall(PetscMalloc1(count, &roots));
  for (PetscInt i = 0; i < count; i++) {
    positions[i] = shape & 1 ? i : 2 * i + (PetscInt)(next(&own_state) % 2);
    roots[i].rank = shape & 2 ? i * size / count : (PetscInt)(next(&own_state) % (uint64_t)size);
    roots[i].index = shape & 2 ? rank * share + i % share : (PetscInt)next(&own_state) % root_count;
  }
  PetscCall(PetscSFSetGraph(sf, root_count, count, positions, PETSC_OWN_POINTER, roots, PETSC_OWN_POINTER));
  PetscFunctionReturn(0);
}

/* Two operations overlap, and end in the other order. */
static PetscErrorCode use(PetscSF sf, const Unit *unit, PetscInt count) {
  static double arrays[5][MOST_ROOTS * MOST_WORDS];
  const MPI_Op first = unit->ops[next(&shared_state) % 4], second = unit->ops[next(&shared_state) % 4];

  PetscFunctionBeginUser;
  for (int a = 0; a < 5; a++) fill(unit, arrays[a], count);
  PetscCall(PetscSFBcastBegin(sf, unit->type, arrays[0], arrays[1], first));
  if (unit->fetches && next(&shared_state) % 2) {
    PetscCall(PetscSFFetchAndOpBegin(sf, unit->type, arrays[2], arrays[3], arrays[4], MPI_SUM));
    PetscCall(PetscSFFetchAndOpEnd(sf, unit->type, arrays[2], arrays[3], arrays[4], MPI_SUM));
  } else if (second == MPI_REPLACE && has_rivals) {
    /* In such a reduction, stock PETSc lets a message race with a rank's own edges. */
    PetscCall(PetscSFBcastBegin(sf, unit->type, arrays[2], arrays[3], second));
    PetscCall(PetscSFBcastEnd(sf, unit->type, arrays[2], arrays[3], second));
  } else {
    PetscCall(PetscSFReduceBegin(sf, unit->type, arrays[3], arrays[2], second));
    PetscCall(PetscSFReduceEnd(sf, unit->type, arrays[3], arrays[2], second));
  }
  PetscCall(PetscSFBcastEnd(sf, unit->type, arrays[0], arrays[1], first));
  digest(arrays, sizeof arrays);
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  MPI_Datatype triple, ints, bytes;
  MPI_Op own;
  PetscSF sf, embedded;
  PetscLogDouble flops;
  int rank, size;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  own_state = (uint64_t)rank + 2;
  MPI_Type_contiguous(3, MPI_DOUBLE, &triple);
  MPI_Type_contiguous(4, MPI_INT, &ints);
  MPI_Type_contiguous(8, MPI_CHAR, &bytes);
  MPI_Type_commit(&triple);
  MPI_Type_commit(&ints);
  MPI_Type_commit(&bytes);
  MPI_Op_create(halve_and_add, 0, &own);
  const Unit units[] = {
    {MPI_DOUBLE, 1, REALS, {MPI_REPLACE, MPI_SUM, MPI_MAX, MPI_MIN}, PETSC_TRUE},
    {MPIU_SCALAR, sizeof(PetscScalar) / 8, REALS, {MPI_REPLACE, MPIU_SUM, MPIU_SUM, MPI_PROD}, PETSC_TRUE},
    {triple, 3, REALS, {MPI_REPLACE, MPI_SUM, own, own}, PETSC_TRUE},
    {ints, 2, INTEGERS, {MPI_BXOR, MPI_SUM, MPI_LAND, MPI_MAX}, PETSC_TRUE},
    {MPI_2INT, 1, INTEGERS, {MPI_REPLACE, MPI_MAXLOC, MPI_MINLOC, MPI_MAXLOC}, PETSC_FALSE},
    {bytes, 1, INTEGERS, {MPI_REPLACE, MPI_REPLACE, MPI_REPLACE, MPI_REPLACE}, PETSC_FALSE},
  };

  /* One object serves every graph, so each new graph resets it. */
  PetscCall(PetscSFCreate(PETSC_COMM_WORLD, &sf));
  for (int forest = 0; forest < FORESTS; forest++) {
    const PetscInt roots = 4 + (PetscInt)(next(&shared_state) % (MOST_ROOTS - 4)), selected[] = {0, 2, 3};
    PetscCall(draw_graph(sf, rank, size, roots));
    for (int i = 0; i < USES; i++) PetscCall(use(sf, &units[next(&shared_state) % 6], roots));
    PetscCall(PetscSFCreateEmbeddedRootSF(sf, 3, selected, &embedded));
    PetscCall(use(embedded, &units[0], roots));
    PetscCall(PetscSFDestroy(&embedded));
    PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "forest %d: %llx\n", forest, (unsigned long long)hash));
  }
  PetscCall(PetscSFDestroy(&sf));
  PetscCall(PetscGetFlops(&flops));
  PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "%.0f sends of %.0f bytes, %.0f receives of %.0f, %.0f flops\n",
                                    petsc_isend_ct, petsc_isend_len, petsc_irecv_ct, petsc_irecv_len, flops));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, stdout));
  MPI_Op_free(&own);
  MPI_Type_free(&triple);
  MPI_Type_free(&ints);
  MPI_Type_free(&bytes);
  return PetscFinalize();
}
