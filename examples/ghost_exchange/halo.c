#include "halo.h"

#include <stdio.h>

static void check(PetscErrorCode code) {
  if (code == 0) return;
  fprintf(stderr, "sfpack error %d: %s\n", code, sfpack_last_error());
  MPI_Abort(MPI_COMM_WORLD, code);
}

Halo halo_create(const Part *part) {
  Halo halo;
  MPI_Type_contiguous(3, MPI_DOUBLE, &halo.unit);
  MPI_Type_commit(&halo.unit);
  check(sfpack_forest_create(MPI_COMM_WORLD, part->mesh.vertex_count, part->ghost_count, part->ghosts, part->owners,
                             part->originals, &halo.forest));
  return halo;
}

/* One array holds both the roots and the leaves. Work on other arrays could go between a Begin and its End. */
void halo_update_ghosts(const Halo *halo, Vector *values) {
  check(sfpack_forest_bcast_begin(halo->forest, halo->unit, values, values, MPI_REPLACE));
  check(sfpack_forest_bcast_end(halo->forest, halo->unit, values, values, MPI_REPLACE));
}

void halo_assemble(const Halo *halo, Vector *values) {
  check(sfpack_forest_reduce_begin(halo->forest, halo->unit, values, values, MPI_SUM));
  check(sfpack_forest_reduce_end(halo->forest, halo->unit, values, values, MPI_SUM));
}

void halo_free(Halo *halo) {
  check(sfpack_forest_destroy(&halo->forest));
  MPI_Type_free(&halo->unit);
}
