/* The ranks of MPI_COMM_WORLD, which run every case together. */
#ifndef BENCH_RANKS_H
#define BENCH_RANKS_H

int this_rank(void);
int rank_count(void);

/* Collective. Decisions that rest on such values are the same on every rank. */
double largest_of_all_ranks(double value);

#endif
