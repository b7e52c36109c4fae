/* PETSc's kernel itself, taken from a forest's private link: a check on the figure that the forest gives. */
#ifndef BENCH_PEER_KERNEL_H
#define BENCH_PEER_KERNEL_H

#include "peer.h"

typedef struct {
  int (*function)(void *link, int count, int start, PeerPlan *, const int *indices, void *data, void *packed);
  void *link;
  int start;
  PeerPlan *plan;
  const int *indices;
} PeerKernel;

/* The forest must have run once. `function` is null unless this is the PETSc whose structs are known. */
PeerKernel peer_kernel_of(Forest, const Workload *);

#endif
