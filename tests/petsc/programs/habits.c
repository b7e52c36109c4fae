/* Things that PETSc lets a program do. The first argument names one, and the program prints its results. */
#include <petsc/private/petscimpl.h>
#include <petscsf.h>

/* Enough uses to reach shared memory, and enough entries that MPI does not send them at once. */
enum { USES = 12, COUNT = 30000 };

static int rank, size;
static PetscInt roots[3 * COUNT], leaves[3 * COUNT];

/* Each rank has a run of leaves on each other rank, with a gap between the runs on both sides. */
static PetscErrorCode create_runs(PetscSF *sf) {
  PetscInt *positions, count = 0;
  PetscSFNode *remotes;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(3 * COUNT, &positions));
  PetscCall(PetscMalloc1(3 * COUNT, &remotes));
  for (int other = 0; other < size; other++) {
    for (PetscInt i = 1; i < COUNT; i++, count++) {
      positions[count] = other * COUNT + i;
      remotes[count].rank = other;
      remotes[count].index = rank * COUNT + i;
    }
  }
  PetscCall(PetscSFCreate(PETSC_COMM_WORLD, sf));
  PetscCall(PetscSFSetGraph(*sf, 3 * COUNT, count, positions, PETSC_OWN_POINTER, remotes, PETSC_OWN_POINTER));
  PetscFunctionReturn(0);
}

static void fill(PetscInt *values, int seed) {
  for (int i = 0; i < 3 * COUNT; i++) values[i] = (i + 7 * rank + seed) % 101;
}

static PetscErrorCode show(const PetscInt *values) {
  long sum = 0;

  PetscFunctionBeginUser;
  for (int i = 0; i < 3 * COUNT; i++) sum += (long)values[i] * (i % 13 + 1);
  PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "%ld\n", sum));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, stdout));
  PetscFunctionReturn(0);
}

static PetscErrorCode broadcast(PetscSF sf, MPI_Op begin, MPI_Op end) {
  PetscFunctionBeginUser;
  for (int use = 0; use < USES; use++) {
    fill(roots, use);
    fill(leaves, 50);
    PetscCall(PetscSFBcastBegin(sf, MPIU_INT, roots, leaves, begin));
    PetscCall(PetscSFBcastEnd(sf, MPIU_INT, roots, leaves, end));
    PetscCall(show(leaves));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode other_op_at_end(PetscSF sf) {
  PetscFunctionBeginUser;
  PetscCall(broadcast(sf, MPI_REPLACE, MPI_SUM));
  PetscCall(broadcast(sf, MPI_MAX, MPI_REPLACE));
  PetscFunctionReturn(0);
}

/* PETSc has packed these roots in Begin, and leaves these leaves alone until End. */
static PetscErrorCode arrays_used_in_flight(PetscSF sf) {
  PetscFunctionBeginUser;
  for (int use = 0; use < USES; use++) {
    fill(roots, use);
    fill(leaves, 50);
    PetscCall(PetscSFBcastBegin(sf, MPIU_INT, roots, leaves, MPI_REPLACE));
    fill(roots, 70);
    PetscCall(show(leaves));
    PetscCall(PetscSFBcastEnd(sf, MPIU_INT, roots, leaves, MPI_REPLACE));
    PetscCall(show(leaves));
  }
  PetscFunctionReturn(0);
}

static PetscErrorCode one_array(PetscSF sf) {
  PetscFunctionBeginUser;
  for (int use = 0; use < USES; use++) {
    fill(roots, use);
    PetscCall(PetscSFReduceBegin(sf, MPIU_INT, roots, roots, MPI_SUM));
    PetscCall(PetscSFReduceEnd(sf, MPIU_INT, roots, roots, MPI_SUM));
    PetscCall(show(roots));
  }
  PetscFunctionReturn(0);
}

/* Neither PETSc nor sfpack has this kernel, and the standard does not require it, but these MPIs do it. */
static PetscErrorCode op_without_kernel(PetscSF sf) {
#ifdef OPEN_MPI
  const MPI_Datatype unit = MPI_BYTE;
  const MPI_Op op = MPI_MAX;
#else
  const MPI_Datatype unit = MPI_FLOAT;
  const MPI_Op op = MPI_LAND;
#endif
  PetscFunctionBeginUser;
  fill(roots, 0);
  fill(leaves, 50);
  PetscCall(PetscSFReduceBegin(sf, unit, leaves, roots, op));
  PetscCall(PetscSFReduceEnd(sf, unit, leaves, roots, op));
  PetscCall(show(roots));
  PetscFunctionReturn(0);
}

static PetscErrorCode tags_run_out(PetscSF sf) {
  PetscFunctionBeginUser;
  PetscCall(PetscSFSetUp(sf));
#if PETSC_VERSION_LT(3, 19, 0)
  PetscCommCounter *counter;
  int found;
  MPI_Comm_get_attr(PetscObjectComm((PetscObject)sf), Petsc_Counter_keyval, &counter, &found);
  counter->tag = 2;
#else
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "skipped\n"));
#endif
  PetscCall(broadcast(sf, MPI_REPLACE, MPI_REPLACE));
  PetscFunctionReturn(0);
}

static PetscErrorCode other_types(PetscSF sf) {
  PetscSF pattern;

  PetscFunctionBeginUser;
  PetscCall(broadcast(sf, MPI_SUM, MPI_SUM));
  PetscCall(PetscSFSetType(sf, PETSCSFWINDOW));
  PetscCall(PetscSFCreate(PETSC_COMM_WORLD, &pattern));
  PetscCall(PetscSFSetGraphWithPattern(pattern, NULL, PETSCSF_PATTERN_ALLTOALL));
  PetscCall(broadcast(pattern, MPI_REPLACE, MPI_REPLACE));
  PetscCall(PetscSFDestroy(&pattern));
  PetscFunctionReturn(0);
}

static PetscErrorCode mistakes(PetscSF sf) {
  PetscErrorCode codes[3];

  PetscFunctionBeginUser;
  PetscCall(PetscSFSetUp(sf));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  codes[0] = PetscSFBcastEnd(sf, MPIU_INT, roots, leaves, MPI_REPLACE);
  PetscCall(PetscSFBcastBegin(sf, MPIU_INT, roots, leaves, MPI_REPLACE));
  codes[1] = PetscSFBcastEnd(sf, MPIU_INT, roots, leaves + 1, MPI_REPLACE);
  codes[2] = PetscSFReset(sf);
  PetscCall(PetscSFBcastEnd(sf, MPIU_INT, roots, leaves, MPI_REPLACE));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%d %d %d\n", (int)codes[0], (int)codes[1], (int)codes[2]));
  PetscFunctionReturn(0);
}

static const struct {
  const char *name;
  PetscErrorCode (*run)(PetscSF);
} HABITS[] = {{"other-op-at-end", other_op_at_end},     {"arrays-used-in-flight", arrays_used_in_flight},
              {"one-array", one_array},                 {"op-without-kernel", op_without_kernel},
              {"tags-run-out", tags_run_out},           {"other-types", other_types},
              {"mistakes", mistakes}};

/* PETSc starts twice, and the second time on a communicator without the third rank. */
int main(int argc, char **argv) {
  MPI_Comm comm;
  PetscSF sf;
  size_t habit = 0;

  MPI_Init(&argc, &argv);
  while (strcmp(HABITS[habit].name, argv[1])) habit++;
  for (int round = 0; round < 2; round++) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, round && rank == 2 ? MPI_UNDEFINED : 0, 0, &comm);
    if (comm == MPI_COMM_NULL) break;
    PETSC_COMM_WORLD = comm;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_size(comm, &size);
    PetscCall(create_runs(&sf));
    PetscCall(HABITS[habit].run(sf));
    PetscCall(PetscSFDestroy(&sf));
    if (PetscFinalize()) return 1;
    MPI_Comm_free(&comm);
  }
  return MPI_Finalize();
}
