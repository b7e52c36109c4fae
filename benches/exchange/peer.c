/* PetscSF, through its public calls alone. */
#include <petscsf.h>

#include "exchanger.h"
#include "harness/petsc_library.h"

static void *create(const Exchange *exchange) {
  const Graph *graph = &exchange->graph;
  PetscSF forest;
  peer_check(PetscSFCreate(PETSC_COMM_WORLD, &forest));
  peer_check(PetscSFSetType(forest, PETSCSFBASIC));
  peer_check(PetscSFSetGraph(forest, graph->root_count, graph->edge_count, graph_optional_positions(graph),
                             PETSC_COPY_VALUES, (PetscSFNode *)exchange->nodes, PETSC_COPY_VALUES));
  peer_check(PetscSFSetUp(forest));
  return forest;
}

static void run(void *forest, const Exchange *x) {
  if (x->spec->operation == BCAST) {
    peer_check(PetscSFBcastBegin(forest, x->unit, x->roots, x->leaves, MPI_REPLACE));
    peer_check(PetscSFBcastEnd(forest, x->unit, x->roots, x->leaves, MPI_REPLACE));
  } else if (x->spec->operation == REDUCE) {
    peer_check(PetscSFReduceBegin(forest, x->unit, x->leaves, x->roots, MPI_SUM));
    peer_check(PetscSFReduceEnd(forest, x->unit, x->leaves, x->roots, MPI_SUM));
  } else {
    peer_check(PetscSFFetchAndOpBegin(forest, x->unit, x->roots, x->leaves, x->fetched, MPI_SUM));
    peer_check(PetscSFFetchAndOpEnd(forest, x->unit, x->roots, x->leaves, x->fetched, MPI_SUM));
  }
}

static void destroy(void *state) {
  PetscSF forest = state;
  peer_check(PetscSFDestroy(&forest));
}

const Exchanger PETSC_EXCHANGER = {"PETSc", create, run, destroy};
