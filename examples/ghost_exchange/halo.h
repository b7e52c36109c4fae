/* The exchange between the ranks: everything in this example that uses sfpack. Each function is collective. */
#ifndef HALO_H
#define HALO_H

#include "mesh.h"

typedef struct {
  sfpack_forest forest;
  MPI_Datatype unit;
} Halo;

Halo halo_create(const Part *part);
/* Copies each owner's value to its ghost. */
void halo_update_ghosts(const Halo *halo, Vector *values);
/* Adds each ghost's value to its owner's. */
void halo_assemble(const Halo *halo, Vector *values);
void halo_free(Halo *halo);

#endif
