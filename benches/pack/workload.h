/* The arrays of one case. Every contender works on the same ones, so all meet the same alignment and pages. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "cases.h"

typedef struct {
  const Case *spec;
  MPI_Datatype unit;
  int count, span;
  int *indices;
  char *data;   /* has room for the packed bytes too */
  char *packed; /* has one spare unit in front */
  size_t data_bytes, packed_bytes;
  size_t touched_bytes; /* the packed array, and the cache lines of `data` that hold an entry */
} Workload;

/* Only one workload exists at a time. */
Workload workload_create(const Case *);
void workload_destroy(Workload *);

/* Restores the starting values. */
void workload_reset(const Workload *);

/* Sets values that stay ordinary numbers however often the operation is repeated. */
void workload_reset_for_timing(const Workload *);

/* A checksum of all of `data`, gaps included, and of the packed result. */
uint64_t workload_checksum(const Workload *, const char *packed_result);

#endif
