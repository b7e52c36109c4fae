/* The application's side of the example: a mesh, its two parts, and a computation on it. Nothing here calls sfpack. */
#ifndef MESH_H
#define MESH_H

#include <sfpack.h>

typedef struct {
  double x, y, z;
} Vector;

typedef struct {
  int vertex_count, cell_count;
  int (*cells)[4];
  /* Where each vertex is, and the rank that each cell belongs to. Only the whole mesh has these. */
  Vector *positions;
  int *cell_rank;
} Mesh;

/* One rank's cells and their vertices, numbered locally. A vertex that both ranks use is a root on the one that
 * owns it and a leaf (a ghost) on the other. */
typedef struct {
  Mesh mesh;
  int *global_number;
  /* Ghost i is local vertex ghosts[i], and a copy of vertex originals[i] of rank owners[i]. */
  PetscInt ghost_count, *ghosts, *originals;
  int *owners;
} Part;

/* A cube of side^3 distorted bricks, cut into tetrahedra, with its vertices numbered at random. */
Mesh mesh_create(int side);
Part mesh_part(const Mesh *whole, int rank);
void mesh_free(Mesh *mesh);
void part_free(Part *part);

/* Sets the force on each vertex from springs along the edges of the mesh's cells. */
void compute_forces(const Mesh *mesh, const Vector *positions, Vector *forces);

/* calloc that ends the program when memory runs out. */
void *allocate(size_t count, size_t size);

#endif
