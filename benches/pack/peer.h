/* PETSc's kernels, reached through a one-rank PetscSF whose leaves are the packed array. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "workload.h"

typedef struct _p_PetscSF *Forest;
typedef struct PeerPlan PeerPlan;

/* A forest, set up, with an edge for each of the first `count` indices. It makes its link in the first call. */
Forest forest_create(const Workload *, int count);
void forest_destroy(Forest *);
void forest_run(Forest, const Workload *);

/* Where forest_run leaves the packed values. */
char *forest_packed_result(const Workload *);

/* The index analysis that is part of forest_create, alone. Null where PETSc finds no pattern. */
PeerPlan *peer_plan_create(const Workload *);
void peer_plan_destroy(PeerPlan **);

#endif
