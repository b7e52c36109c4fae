/* One case with everybody set up for it: the steady state, which both suites measure. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "hand.h"
#include "harness/timing.h"
#include "ours.h"
#include "peer_kernel.h"

enum { WITH_PLAN, WITHOUT_PLAN, PEER, PEER_KERNEL, HAND, MEMCPY, CONTENDER_COUNT };

typedef struct {
  Workload work;
  Ours ours;
  Forest forest, empty_forest; /* null where PETSc has no kernel */
  PeerKernel peer_kernel;
  HandLoop *hand;              /* may be null */
} Contest;

/* Sets everybody up and names the row. Dies unless all give the same bytes. */
void contest_open(Contest *, const Case *, HandLoop *, Row *);
void contest_close(Contest *);

/* Nanoseconds per call. */
void contest_time(Contest *, int effort, Estimate times[CONTENDER_COUNT]);

#endif
