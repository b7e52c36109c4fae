/* The ways to run an exchange, behind one interface. */
#ifndef BENCH_EXCHANGER_H
#define BENCH_EXCHANGER_H

#include <mpi.h>

#include "graph.h"

/* What the contenders share. */
typedef struct {
  const Case *spec;
  Graph graph;
  int (*nodes)[2]; /* the graph's (rank, index) pairs, as PETSc takes them */
  MPI_Datatype unit;
  double *roots, *leaves, *fetched;
} Exchange;

typedef struct {
  const char *name;
  void *(*create)(const Exchange *);
  void (*run)(void *state, const Exchange *); /* one Begin and its End */
  void (*destroy)(void *state);
} Exchanger;

extern const Exchanger SFPACK_EXCHANGER, PETSC_EXCHANGER, HAND_EXCHANGER, DMDA_EXCHANGER;

/* The two of PETSc, on the plugin in $BENCH_PLUGIN. The first creation loads it. */
extern const Exchanger PLUGIN_EXCHANGER, PLUGIN_DMDA_EXCHANGER;

#endif
