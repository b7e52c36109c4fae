/* What the tests of libsfpack_pool share. */
#ifndef POOL_TEST_H
#define POOL_TEST_H

#include <sfpack_pool.h>
#include <stdio.h>

#include "support.h"

/* A call that must return `code`, with a message that contains `words`. */
#define GIVES(code, words, call) \
  CHECKF((call) == (code) && strstr(sfpack_pool_last_error(), words), "%s: %s", #call, sfpack_pool_last_error())
#define OK(call) CHECKF((call) == 0, "%s: %s", #call, sfpack_pool_last_error())

/* An object, and the answers to its queries. */
struct object {
  sfpack_pool_object handle;
  char *buffer;
  int count;
  MPI_Datatype type;
  int64_t low, high;
  const char *text;
};

/* These end the program if the pool refuses. */
struct object object_from(sfpack_pool pool, const char *layout);
struct object object_of(MPI_Datatype basic, int64_t count, const char *layout);
char *element_of(struct object object, int64_t element);
void discard(struct object object);

void test_worked_layouts(void);
void test_values(void);
void test_against_mpi(void);
void test_random_nests(void);
void test_faults(void);
void test_refusals(void);

#endif
