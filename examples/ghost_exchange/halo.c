#include "halo.h"

#include <stdio.h>

void check(PetscErrorCode code) {
  if (code == 0) return;
  fprintf(stderr, "sfpack error %d: %s\n", code, sfpack_last_error());
  MPI_Abort(MPI_COMM_WORLD, code);
}

static Side side_create(PetscSFPack link, VertexList vertices, int which_buffer) {
  Side side = {.vertices = vertices};
  /* Neighbour r takes idx[offset[r] .. offset[r + 1]). Here there is only one. */
  const PetscInt offset[] = {0, vertices.count};
  check(PetscSFPackOptCreate(1, offset, vertices.idx, &side.plan));
  check(sfpack_link_get_buffer(link, which_buffer, PETSC_MEMTYPE_HOST, vertices.count, &side.buffer));
  return side;
}

Halo halo_create(const Part *part, int neighbour) {
  Halo halo = {.neighbour = neighbour};
  MPI_Type_contiguous(3, MPI_DOUBLE, &halo.unit);
  MPI_Type_commit(&halo.unit);

  /* A link has the kernels for one unit. */
  check(PetscSFPackCreate(&halo.link));
  check(PetscSFPackSetUp_Host(NULL, halo.link, halo.unit));
  check(PetscSFPackGetPack(halo.link, PETSC_MEMTYPE_HOST, &halo.pack));
  check(PetscSFPackGetUnpackAndOp(halo.link, PETSC_MEMTYPE_HOST, MPI_REPLACE, PETSC_FALSE, &halo.insert));
  check(PetscSFPackGetUnpackAndOp(halo.link, PETSC_MEMTYPE_HOST, MPI_SUM, PETSC_FALSE, &halo.add));

  halo.roots = side_create(halo.link, part->roots, SFPACK_BUFFER_ROOT);
  halo.leaves = side_create(halo.link, part->leaves, SFPACK_BUFFER_LEAF);
  return halo;
}

static void exchange(const Halo *halo, const Side *from, const Side *to, PetscSFUnpackFn unpack, Vector *values) {
  check(halo->pack(from->vertices.count, from->vertices.idx, halo->link, from->plan, values, from->buffer));
  MPI_Sendrecv(from->buffer, (int)from->vertices.count, halo->unit, halo->neighbour, 0,
               to->buffer, (int)to->vertices.count, halo->unit, halo->neighbour, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(unpack(to->vertices.count, to->vertices.idx, halo->link, to->plan, values, to->buffer));
}

void halo_update_ghosts(const Halo *halo, Vector *values) {
  exchange(halo, &halo->roots, &halo->leaves, halo->insert, values);
}

void halo_assemble(const Halo *halo, Vector *values) { exchange(halo, &halo->leaves, &halo->roots, halo->add, values); }

void halo_free(Halo *halo) {
  check(PetscSFPackOptDestroy(&halo->roots.plan));
  check(PetscSFPackOptDestroy(&halo->leaves.plan));
  /* The buffers go with their link. */
  check(PetscSFPackDestroyAvailable(&halo->link));
  MPI_Type_free(&halo->unit);
}
