/* Runs the parts that the arguments name, in that order. */
#include <stdio.h>
#include <unistd.h>

#include "forest_test.h"

enum { SECONDS_ALLOWED = 120 };

int my_rank, rank_count;

static const struct {
  const char *name;
  void (*run)(void);
} parts[] = {
    {"random", test_random},     {"edges", test_edges},   {"waiting", test_waiting},   {"errors", test_errors},
    {"lifetime", test_lifetime}, {"leases", test_leases}, {"finalize", test_finalize}, {"large", test_large},
    {"huge", test_huge},         {"share", test_share},   {"fill", test_fill},         {"memory", test_memory},
    {"killed", test_killed},
};

int main(int argc, char **argv) {
  test_begin();
  alarm((unsigned)setting("SECONDS_ALLOWED", SECONDS_ALLOWED));
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  shapes_begin();
  for (int i = 1; i < argc; i++) {
    size_t part = 0;
    while (part < LENGTH(parts) && strcmp(parts[part].name, argv[i])) part++;
    CHECKF(part < LENGTH(parts), "there is no part %s", argv[i]);
    random_seed((uint64_t)setting("SEED", 1) * 1000 + (uint64_t)rank_count);
    if (part < LENGTH(parts)) parts[part].run();
  }
  int finalized;
  MPI_Finalized(&finalized);
  if (!finalized) shapes_end();
  return test_end();
}
