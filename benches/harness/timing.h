/* Times several contenders in alternating rounds, so that all of them meet the same noise. */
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

/* Gives nanoseconds per call. `effort` multiplies the number of rounds and the time allowed. */
void time_contenders(const Contender *, int count, void *context, int effort, Estimate *times);

double now_ns(void);

#endif
