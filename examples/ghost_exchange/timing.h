#ifndef TIMING_H
#define TIMING_H

#include "halo.h"

/* Prints, on rank 0, the time of each step with sfpack and with a plain loop. Overwrites `values`. Collective. */
void print_timings(const Halo *halo, Vector *values, int rank);

#endif
