/* A grid case as the DMDA that it stands for, with vectors over the same arrays. */
#include <petscdmda.h>
#include <stdlib.h>

#include "exchanger.h"
#include "harness/petsc_library.h"
#include "harness/ranks.h"
#include "harness/util.h"

typedef struct {
  DM dm;
  Vec global, local;
} Grid;

static void *create(const Exchange *exchange) {
  const Graph *graph = &exchange->graph;
  const int *owned = graph->grid.owned;
  const DMBoundaryType periodic = DM_BOUNDARY_PERIODIC;
  int ranks[3] = {1, 1, 1};
  ranks[graph->grid.cut] = rank_count();
  Grid *grid = allocate(1, sizeof *grid);
  peer_check(DMDACreate3d(PETSC_COMM_WORLD, periodic, periodic, periodic,
                          graph->grid.box ? DMDA_STENCIL_BOX : DMDA_STENCIL_STAR, owned[0] * ranks[0],
                          owned[1] * ranks[1], owned[2] * ranks[2], ranks[0], ranks[1], ranks[2], exchange->spec->block,
                          graph->grid.width, NULL, NULL, NULL, &grid->dm));
  peer_check(DMSetUp(grid->dm));
  peer_check(DMCreateGlobalVector(grid->dm, &grid->global));
  peer_check(DMCreateLocalVector(grid->dm, &grid->local));
  peer_check(VecPlaceArray(grid->global, exchange->roots));
  peer_check(VecPlaceArray(grid->local, exchange->leaves));
  return grid;
}

static void run(void *state, const Exchange *exchange) {
  const Grid *grid = state;
  if (exchange->spec->operation == BCAST) {
    peer_check(DMGlobalToLocalBegin(grid->dm, grid->global, INSERT_VALUES, grid->local));
    peer_check(DMGlobalToLocalEnd(grid->dm, grid->global, INSERT_VALUES, grid->local));
  } else {
    peer_check(DMLocalToGlobalBegin(grid->dm, grid->local, ADD_VALUES, grid->global));
    peer_check(DMLocalToGlobalEnd(grid->dm, grid->local, ADD_VALUES, grid->global));
  }
}

static void destroy(void *state) {
  Grid *grid = state;
  peer_check(VecResetArray(grid->global));
  peer_check(VecResetArray(grid->local));
  peer_check(VecDestroy(&grid->global));
  peer_check(VecDestroy(&grid->local));
  peer_check(DMDestroy(&grid->dm));
  free(grid);
}

const Exchanger DMDA_EXCHANGER = {"PETSc", create, run, destroy};
