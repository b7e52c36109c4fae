/* The exchange between the two ranks: everything in this example that uses sfpack. */
#ifndef HALO_H
#define HALO_H

#include "mesh.h"

/* The roots or the leaves, with their plan and a buffer for their values. */
typedef struct {
  VertexList vertices;
  PetscSFPackOpt plan;
  void *buffer;
} Side;

typedef struct {
  int neighbour;
  MPI_Datatype unit;
  PetscSFPack link;
  PetscSFPackFn pack;
  PetscSFUnpackFn insert, add;
  Side roots, leaves;
} Halo;

Halo halo_create(const Part *part, int neighbour);
/* Copies each root's value to its leaf. Collective. */
void halo_update_ghosts(const Halo *halo, Vector *values);
/* Adds each leaf's value to its root. Collective. */
void halo_assemble(const Halo *halo, Vector *values);
void halo_free(Halo *halo);

/* Ends the program with sfpack's message unless `code` is 0. */
void check(PetscErrorCode code);

#endif
