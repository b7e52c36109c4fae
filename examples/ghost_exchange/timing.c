#include "timing.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { TURNS = 25, CALLS = 20 };

typedef struct {
  int count;
  const PetscInt *vertices;
  Vector *buffer;
} List;

/* What one would write without sfpack, for this one unit and one neighbour. */
static void exchange_by_hand(List from, List to, int neighbour, bool adding, Vector *values) {
  MPI_Request receive, send;
  MPI_Irecv(to.buffer, 3 * to.count, MPI_DOUBLE, neighbour, 0, MPI_COMM_WORLD, &receive);
  for (int i = 0; i < from.count; i++) from.buffer[i] = values[from.vertices[i]];
  MPI_Isend(from.buffer, 3 * from.count, MPI_DOUBLE, neighbour, 0, MPI_COMM_WORLD, &send);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  for (int i = 0; i < to.count; i++) {
    Vector *value = &values[to.vertices[i]];
    const Vector term = to.buffer[i];
    *value = adding ? (Vector){value->x + term.x, value->y + term.y, value->z + term.z} : term;
  }
  MPI_Wait(&send, MPI_STATUS_IGNORE);
}

void print_timings(const Mesh *whole, const Part *part, const Halo *halo, Vector *values, int rank) {
  Part other = mesh_part(whole, 1 - rank);
  const List owned = {(int)other.ghost_count, other.originals, allocate(other.ghost_count, sizeof(Vector))};
  const List ghosts = {(int)part->ghost_count, part->ghosts, allocate(part->ghost_count, sizeof(Vector))};

  if (rank == 0) printf("\n%-20s %14s %12s %9s\n", "best time on rank 0", "Isend, Irecv", "sfpack", "speed-up");
  for (int adding = 0; adding < 2; adding++) {
    double best[2] = {INFINITY, INFINITY};
    /* Taking turns exposes both to the same noise. */
    for (int turn = 0; turn < 2 * TURNS; turn++) {
      const bool by_hand = turn % 2;
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      for (int call = 0; call < CALLS; call++) {
        if (by_hand) exchange_by_hand(adding ? ghosts : owned, adding ? owned : ghosts, 1 - rank, adding, values);
        else if (adding) halo_assemble(halo, values);
        else halo_update_ghosts(halo, values);
      }
      best[by_hand] = fmin(best[by_hand], 1e6 * (MPI_Wtime() - start) / CALLS);
    }
    const char *name = adding ? "assembly" : "ghost update";
    if (rank == 0) printf("%-20s %11.2f us %9.2f us %8.2fx\n", name, best[true], best[false], best[true] / best[false]);
  }
  free(owned.buffer);
  free(ghosts.buffer);
  part_free(&other);
}
