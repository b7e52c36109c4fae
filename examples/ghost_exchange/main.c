/* Two ranks compute spring forces on an unstructured mesh, and compare them with a serial computation.
 * halo.c has the calls to sfpack.
 *
 *   mpiexec -n 2 ghost_exchange [bricks along each side of the cube]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

enum { DEFAULT_SIDE = 48, LARGEST_SIDE = 200 };

/* The ranks add a vertex's terms in another order than the serial loop does. */
static const double TOLERANCE = 1e-12;

static void compute_in_parallel(const Mesh *whole, const Part *part, const Halo *halo, Vector *forces) {
  /* A rank starts out knowing only where its own vertices are. */
  Vector *positions = allocate(part->mesh.vertex_count, sizeof *positions);
  for (int i = 0; i < part->mesh.vertex_count; i++) positions[i] = whole->positions[part->global_number[i]];
  for (PetscInt i = 0; i < part->ghost_count; i++) positions[part->ghosts[i]] = (Vector){NAN, NAN, NAN};

  halo_update_ghosts(halo, positions);
  compute_forces(&part->mesh, positions, forces);
  halo_assemble(halo, forces);
  halo_update_ghosts(halo, forces);
  free(positions);
}

/* Counted over both ranks. */
static int count_wrong_forces(const Mesh *whole, const Part *part, const Vector *forces) {
  Vector *serial = allocate(whole->vertex_count, sizeof *serial);
  compute_forces(whole, whole->positions, serial);
  int wrong = 0, total;
  for (int i = 0; i < part->mesh.vertex_count; i++) {
    const Vector got = forces[i], wanted = serial[part->global_number[i]];
    const double error = fabs(got.x - wanted.x) + fabs(got.y - wanted.y) + fabs(got.z - wanted.z);
    wrong += isnan(error) || error > TOLERANCE;
  }
  free(serial);
  MPI_Allreduce(&wrong, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

static int run(int side, int rank) {
  Mesh whole = mesh_create(side);
  Part part = mesh_part(&whole, rank);
  Halo halo = halo_create(&part);
  Vector *forces = allocate(part.mesh.vertex_count, sizeof *forces);

  compute_in_parallel(&whole, &part, &halo, forces);
  const int wrong = count_wrong_forces(&whole, &part, forces);
  if (rank == 0) {
    printf("sfpack %s, %s kernels\n", sfpack_version(), sfpack_isa());
    printf("%d tetrahedra and %d vertices; rank 0 has %d ghosts\n", whole.cell_count, whole.vertex_count,
           (int)part.ghost_count);
    if (wrong) printf("%d forces differ from the serial result\n", wrong);
    else printf("every force matches the serial result to %g\n", TOLERANCE);
  }
  if (!wrong) print_timings(&whole, &part, &halo, forces, rank);

  free(forces);
  halo_free(&halo);
  part_free(&part);
  mesh_free(&whole);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  int rank, ranks, status = EXIT_FAILURE;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  char *rest = "";
  const long side = argc > 1 ? strtol(argv[1], &rest, 10) : DEFAULT_SIDE;
  if (ranks == 2 && argc <= 2 && !*rest && side >= 4 && side <= LARGEST_SIDE) {
    status = run((int)side, rank);
  } else if (rank == 0) {
    fprintf(stderr, "usage: mpiexec -n 2 ghost_exchange [bricks along each side, 4 to %d]\n", LARGEST_SIDE);
  }
  MPI_Finalize();
  return status;
}
