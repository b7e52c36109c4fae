/* These programs know nothing of sfpack, as its users' do not. */
#ifndef PRELOAD_CHECK_H
#define PRELOAD_CHECK_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define CHECK(condition) \
  do { \
    if (condition) break; \
    fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
    MPI_Abort(MPI_COMM_WORLD, 1); \
  } while (0)

/* gcc takes MPICH's constant for an array that is too short. */
static MPI_Status *volatile const NO_STATUSES = MPI_STATUSES_IGNORE;

/* Uses a type until any policy has planned it. The packed data is thrown away. */
static inline void ripen(void *data, int count, MPI_Datatype type) {
  int size;
  MPI_Pack_size(count, type, MPI_COMM_SELF, &size);
  char *packed = malloc((size_t)size + 1);
  for (int use = 0; use < 24; use++) MPI_Pack(data, count, type, packed, size, &(int){0}, MPI_COMM_SELF);
  free(packed);
}

#endif
