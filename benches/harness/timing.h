/* Times several contenders in rounds of shuffled order, so that all of them meet the same noise. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "stats.h"

typedef void Action(void *context);

typedef struct {
  Action *run;      /* null for a contender that sits this case out: its time is NaN */
  Action *overhead; /* optional: timed right beside `run` in each round, and subtracted */
  Action *before;   /* optional pair, untimed, around each single call: for work that can be done only once */
  Action *after;
} Contender;

/* Collective. Gives ns per call on the slowest rank. `effort` multiplies the number of rounds and the time allowed. */
void time_contenders(const Contender *, int count, void *context, int effort, Estimate *times);

double now_ns(void);

#endif
