#ifndef TIMING_H
#define TIMING_H

#include "halo.h"

/* Prints, on rank 0, the time of each exchange with sfpack and by hand. Overwrites `values`. Collective. */
void print_timings(const Mesh *whole, const Part *part, const Halo *halo, Vector *values, int rank);

#endif
