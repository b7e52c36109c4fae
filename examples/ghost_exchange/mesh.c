#include "mesh.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) {
    fputs("out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  return memory;
}

/* In [0, 1). It is never seeded, so both ranks build the same mesh. */
static double uniform(void) {
  static unsigned long long state;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (double)(state >> 11) * 0x1p-53;
}

static int *random_numbering(int count) {
  int *number = allocate(count, sizeof *number);
  for (int i = 0; i < count; i++) {
    int j = (int)(uniform() * (i + 1));
    number[i] = number[j];
    number[j] = i;
  }
  return number;
}

/* The cut between the ranks is a wavy surface across the cube. */
static int rank_at(Vector point, int side) {
  return point.z / side > 0.5 + 0.3 * sin(9 * point.x / side) * cos(7 * point.y / side);
}

Mesh mesh_create(int side) {
  const int row = side + 1, plane = row * row;
  Mesh mesh = {.vertex_count = row * plane};
  mesh.positions = allocate(mesh.vertex_count, sizeof *mesh.positions);
  mesh.cells = allocate(6 * side * side * side, sizeof *mesh.cells);
  mesh.cell_rank = allocate(6 * side * side * side, sizeof *mesh.cell_rank);
  int *number = random_numbering(mesh.vertex_count);

  /* Each order of the three axes is a path across a brick, whose four corners make a tetrahedron. */
  const int first_steps[6][2] = {{1, row}, {1, plane}, {row, 1}, {row, plane}, {plane, 1}, {plane, row}};
  for (int point = 0; point < mesh.vertex_count; point++) {
    const int i = point % row, j = point / row % row, k = point / plane;
    Vector *position = &mesh.positions[number[point]];
    position->x = i + 0.3 * uniform();
    position->y = j + 0.3 * uniform();
    position->z = k + 0.3 * uniform();
    if (i == side || j == side || k == side) continue;
    for (int path = 0; path < 6; path++) {
      const int *step = first_steps[path];
      const int corners[4] = {point, point + step[0], point + step[0] + step[1], point + 1 + row + plane};
      for (int corner = 0; corner < 4; corner++) mesh.cells[mesh.cell_count][corner] = number[corners[corner]];
      mesh.cell_rank[mesh.cell_count++] = rank_at(*position, side);
    }
  }
  free(number);
  return mesh;
}

Part mesh_part(const Mesh *whole, int rank) {
  /* Bit r is set where a cell of rank r has the vertex. */
  enum { BOTH_RANKS = 3 };
  int *users = allocate(whole->vertex_count, sizeof *users);
  for (int cell = 0; cell < whole->cell_count; cell++) {
    for (int corner = 0; corner < 4; corner++) users[whole->cells[cell][corner]] |= 1 << whole->cell_rank[cell];
  }

  Part part = {.global_number = allocate(whole->vertex_count, sizeof(int))};
  part.ghosts = allocate(whole->vertex_count, sizeof *part.ghosts);
  part.originals = allocate(whole->vertex_count, sizeof *part.originals);
  part.owners = allocate(whole->vertex_count, sizeof *part.owners);
  int *local_number = allocate(whole->vertex_count, sizeof *local_number);
  int other_number = -1; /* the vertex's local number on the other rank */
  for (int vertex = 0; vertex < whole->vertex_count; vertex++) {
    if (users[vertex] & 1 << (1 - rank)) other_number++;
    if (!(users[vertex] & 1 << rank)) continue;
    local_number[vertex] = part.mesh.vertex_count++;
    part.global_number[local_number[vertex]] = vertex;
    if (users[vertex] != BOTH_RANKS || vertex % 2 == rank) continue;
    part.ghosts[part.ghost_count] = local_number[vertex];
    part.originals[part.ghost_count] = other_number;
    part.owners[part.ghost_count++] = 1 - rank;
  }

  part.mesh.cells = allocate(whole->cell_count, sizeof *part.mesh.cells);
  for (int cell = 0; cell < whole->cell_count; cell++) {
    if (whole->cell_rank[cell] != rank) continue;
    int *corners = part.mesh.cells[part.mesh.cell_count++];
    for (int corner = 0; corner < 4; corner++) corners[corner] = local_number[whole->cells[cell][corner]];
  }
  free(users);
  free(local_number);
  return part;
}

void mesh_free(Mesh *mesh) {
  free(mesh->cells);
  free(mesh->positions);
  free(mesh->cell_rank);
}

void part_free(Part *part) {
  mesh_free(&part->mesh);
  free(part->global_number);
  free(part->ghosts);
  free(part->originals);
  free(part->owners);
}

/* The pull on `from` of a spring whose length at rest is 1. */
static void add_spring(Vector from, Vector to, Vector *force) {
  const Vector edge = {to.x - from.x, to.y - from.y, to.z - from.z};
  const double tension = 1 - 1 / sqrt(edge.x * edge.x + edge.y * edge.y + edge.z * edge.z);
  force->x += tension * edge.x;
  force->y += tension * edge.y;
  force->z += tension * edge.z;
}

void compute_forces(const Mesh *mesh, const Vector *positions, Vector *forces) {
  memset(forces, 0, mesh->vertex_count * sizeof *forces);
  for (int cell = 0; cell < mesh->cell_count; cell++) {
    const int *corners = mesh->cells[cell];
    for (int a = 0; a < 4; a++) {
      for (int b = 0; b < 4; b++) {
        if (a != b) add_spring(positions[corners[a]], positions[corners[b]], &forces[corners[a]]);
      }
    }
  }
}
