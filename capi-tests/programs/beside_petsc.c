/* PETSc and sfpack in one file, which is also compiled as C++. Each must give the results worked out here. */
#include <petsc.h>
#include <sfpack.h>

#define EXPECT(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%s", #condition)

enum { ROOTS = 2, LEAVES = 4, BLOCK = 3 };

/* Leaf i of each rank adds into root i / 2 of the next. */
static const PetscInt root_of[LEAVES] = {0, 0, 1, 1};
static const double leaves[LEAVES * BLOCK] = {1, 2, 3, 10, 20, 30, 4, 5, 6, 40, 50, 60};
static const double sums[ROOTS * BLOCK] = {11, 22, 33, 44, 55, 66};

static PetscErrorCode reduce_with_petsc(MPI_Datatype unit, MPI_Op op, const void *from, void *roots) {
  PetscMPIInt rank, size;
  PetscSFNode remote[LEAVES];
  PetscSF forest;
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  for (int i = 0; i < LEAVES; i++) remote[i].rank = (rank + 1) % size, remote[i].index = root_of[i];
  PetscCall(PetscSFCreate(PETSC_COMM_WORLD, &forest));
  PetscCall(PetscSFSetGraph(forest, ROOTS, LEAVES, NULL, PETSC_COPY_VALUES, remote, PETSC_COPY_VALUES));
  PetscCall(PetscSFReduceBegin(forest, unit, from, roots, op));
  PetscCall(PetscSFReduceEnd(forest, unit, from, roots, op));
  PetscCall(PetscSFDestroy(&forest));
  PetscFunctionReturn(0);
}

static PetscErrorCode reduce_with_sfpack(MPI_Datatype unit, MPI_Op op, const void *from, void *roots) {
  const PetscInt offset[] = {0, LEAVES};
  PetscSFPack link;
  PetscSFPackOpt plan;
  PetscSFUnpackFn unpack;
  PetscFunctionBeginUser;
  PetscCall(PetscSFPackCreate(&link));
  PetscCall(PetscSFPackSetUp_Host(NULL, link, unit));
  PetscCall(PetscSFPackGetUnpackAndOp(link, PETSC_MEMTYPE_HOST, op, PETSC_FALSE, &unpack));
  PetscCall(PetscSFPackOptCreate(1, offset, root_of, &plan));
  EXPECT(unpack);
  PetscCall(unpack(LEAVES, root_of, link, plan, roots, from));
  PetscCall(PetscSFPackOptDestroy(&plan));
  PetscCall(PetscSFPackDestroyAvailable(&link));
  PetscFunctionReturn(0);
}

/* PETSc calls its type functions on `wrapped`, and may reach sfpack's exports of the same names. */
static PetscErrorCode check_reductions(PetscErrorCode (*reduce)(MPI_Datatype, MPI_Op, const void *, void *),
                                       MPI_Datatype wrapped) {
  const PetscInt candidates[LEAVES][2] = {{5, 7}, {5, 3}, {-1, 0}, {2, 9}};
  PetscInt best[ROOTS][2] = {{0, 0}, {0, 0}};
  double roots[ROOTS * BLOCK] = {0};
  PetscFunctionBeginUser;
  PetscCall(reduce(wrapped, MPIU_SUM, leaves, roots));
  for (int i = 0; i < ROOTS * BLOCK; i++) EXPECT(roots[i] == sums[i]);
  PetscCall(reduce(MPIU_2INT, MPI_MAXLOC, candidates, best));
  EXPECT(best[0][0] == 5 && best[0][1] == 3 && best[1][0] == 2 && best[1][1] == 9);
  PetscFunctionReturn(0);
}

/* Each result lies between two values that must survive, whatever the widths of PetscBool and PetscInt. */
static PetscErrorCode check_result_widths(MPI_Datatype block, MPI_Datatype wrapped) {
  PetscBool flags[] = {PETSC_TRUE, PETSC_TRUE, PETSC_TRUE};
  PetscInt counts[] = {-1, -1, -1};
  MPI_Datatype inner;
  PetscFunctionBeginUser;
  PetscCall(MPIPetsc_Type_compare(block, MPI_DOUBLE, &flags[1]));
  EXPECT(flags[0] && !flags[1] && flags[2]);
  PetscCall(MPIPetsc_Type_unwrap(wrapped, &inner, &flags[1]));
  EXPECT(flags[0] && flags[1] && flags[2]);
  PetscCall(MPIPetsc_Type_free(&inner));
  PetscCall(MPIPetsc_Type_compare_contig(wrapped, MPI_DOUBLE, &counts[1]));
  EXPECT(counts[0] == -1 && counts[1] == BLOCK && counts[2] == -1);
  PetscFunctionReturn(0);
}

int main(int argc, char **argv) {
  MPI_Datatype block, wrapped;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCallMPI(MPI_Type_contiguous(BLOCK, MPI_DOUBLE, &block));
  PetscCallMPI(MPI_Type_contiguous(1, block, &wrapped));
  PetscCallMPI(MPI_Type_commit(&wrapped));
  PetscCall(check_reductions(reduce_with_petsc, wrapped));
  PetscCall(check_reductions(reduce_with_sfpack, wrapped));
  PetscCall(check_result_widths(block, wrapped));
  PetscCallMPI(MPI_Type_free(&wrapped));
  PetscCallMPI(MPI_Type_free(&block));
  return PetscFinalize();
}
