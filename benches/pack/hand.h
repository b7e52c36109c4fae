/* Layouts come from a seed, so loops that know them at compile time have to be compiled during the run. */
#ifndef BENCH_HAND_H
#define BENCH_HAND_H

#include "cases.h"

typedef void HandLoop(const int *indices, void *data, void *packed);

/* Gives a loop for each case. They stay loaded until the program ends. */
void compile_hand_loops(const Case *, int count, HandLoop **loops);

#endif
