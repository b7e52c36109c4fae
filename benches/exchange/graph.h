/* One rank's part of a case's star forest. */
#ifndef BENCH_EXCHANGE_GRAPH_H
#define BENCH_EXCHANGE_GRAPH_H

#include "cases.h"

/* Edge e joins leaf positions[e] to root indices[e] of rank ranks[e]. Every rank has as many edges. */
typedef struct {
  int root_count, leaf_span, edge_count;
  int *positions; /* ascending, since PETSc would sort them and so fetch in another order */
  int *ranks, *indices;
  char shape[48];
  struct {
    int owned[3], width, cut;
    bool box;
  } grid; /* only for that pattern */
} Graph;

/* Needs no communication, so a rank can draw another's graph too. */
Graph graph_create(const Case *, int rank);
void graph_free(Graph *);

/* The positions as a user passes them: null if they are 0, 1, 2 and so on. */
int *graph_optional_positions(const Graph *);

#endif
