#include "timing.h"

#include <math.h>
#include <stdio.h>

/* The loops that one would write by hand for this one unit, with the signatures of sfpack's kernels. */

static PetscErrorCode plain_pack(PetscInt count, const PetscInt *idx, PetscSFPack link, PetscSFPackOpt plan,
                                 const void *data, void *packed) {
  (void)link, (void)plan;
  for (PetscInt i = 0; i < count; i++) ((Vector *)packed)[i] = ((const Vector *)data)[idx[i]];
  return 0;
}

static PetscErrorCode plain_insert(PetscInt count, const PetscInt *idx, PetscSFPack link, PetscSFPackOpt plan,
                                   void *data, const void *packed) {
  (void)link, (void)plan;
  for (PetscInt i = 0; i < count; i++) ((Vector *)data)[idx[i]] = ((const Vector *)packed)[i];
  return 0;
}

static PetscErrorCode plain_add(PetscInt count, const PetscInt *idx, PetscSFPack link, PetscSFPackOpt plan, void *data,
                                const void *packed) {
  (void)link, (void)plan;
  for (PetscInt i = 0; i < count; i++) {
    Vector *sum = (Vector *)data + idx[i];
    const Vector term = ((const Vector *)packed)[i];
    *sum = (Vector){sum->x + term.x, sum->y + term.y, sum->z + term.z};
  }
  return 0;
}

typedef void Step(const Halo *halo, Vector *values);

static void pack_roots(const Halo *halo, Vector *values) {
  const Side *roots = &halo->roots;
  check(halo->pack(roots->vertices.count, roots->vertices.idx, halo->link, roots->plan, values, roots->buffer));
}

static void unpack(const Halo *halo, PetscSFUnpackFn kernel, const Side *side, Vector *values) {
  check(kernel(side->vertices.count, side->vertices.idx, halo->link, side->plan, values, side->buffer));
}

static void insert_leaves(const Halo *halo, Vector *values) { unpack(halo, halo->insert, &halo->leaves, values); }

static void add_to_roots(const Halo *halo, Vector *values) { unpack(halo, halo->add, &halo->roots, values); }

static double microseconds(Step *step, const Halo *halo, Vector *values) {
  enum { CALLS = 10 };
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int call = 0; call < CALLS; call++) step(halo, values);
  return 1e6 * (MPI_Wtime() - start) / CALLS;
}

void print_timings(const Halo *halo, Vector *values, int rank) {
  static const struct {
    const char *name;
    Step *run;
  } steps[] = {{"pack", pack_roots},
               {"unpack", insert_leaves},
               {"unpack and add", add_to_roots},
               {"ghost update, with MPI", halo_update_ghosts},
               {"assembly, with MPI", halo_assemble}};
  Halo plain = *halo;
  plain.pack = plain_pack;
  plain.insert = plain_insert;
  plain.add = plain_add;

  if (rank == 0) printf("\n%-24s %12s %12s %9s\n", "best time on rank 0", "plain loop", "sfpack", "speed-up");
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
    double plain_time = INFINITY, sfpack_time = INFINITY;
    /* Taking turns exposes both to the same noise. */
    for (int turn = 0; turn < 15; turn++) {
      plain_time = fmin(plain_time, microseconds(steps[i].run, &plain, values));
      sfpack_time = fmin(sfpack_time, microseconds(steps[i].run, halo, values));
    }
    if (rank != 0) continue;
    printf("%-24s %9.2f us %9.2f us %8.2fx\n", steps[i].name, plain_time, sfpack_time, plain_time / sfpack_time);
  }
}
