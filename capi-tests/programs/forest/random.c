/* Random operations on random graphs. */
#include <stdio.h>
#include <unistd.h>

#include "forest_test.h"

enum { MOST_IN_FLIGHT = 5, BATCHES = 30 };

static long operations;

/* Begins some operations, and ends them in an order of this rank's own, some before the last has begun. */
static void run_batch(const Graph *graph, sfpack_forest forest) {
  Trial trials[MOST_IN_FLIGHT];
  int count = random_below(2) ? 1 : 1 + (int)random_below(MOST_IN_FLIGHT), begun = 0;
  for (int i = 0; i < count; i++) trials[i] = random_trial(graph);
  uint64_t common_seed = random_bits();
  random_seed(random_bits() + (uint64_t)my_rank);
  int pending[MOST_IN_FLIGHT], pending_count = 0;
  while (begun < count || pending_count) {
    if (random_below(16) == 0 && setting("LONGEST_DELAY", 0)) usleep((unsigned)random_below(setting("LONGEST_DELAY", 0)));
    int which = pending_count ? (int)random_below(pending_count) : 0;
    /* The End of a fetch waits for other ranks' Ends, and those may come after all Begins. */
    if (begun < count && (!pending_count || random_below(4) || trials[pending[which]].kind == FETCH_AND_OP)) {
      trial_begin(&trials[begun], forest);
      pending[pending_count++] = begun++;
    } else {
      trial_end(&trials[pending[which]], forest);
      pending[which] = pending[--pending_count];
    }
  }
  random_seed(common_seed);
  operations += count;
}

void test_random(void) {
  CALL(sfpack_comm_share_memory(MPI_COMM_WORLD));
  for (int i = 0; i < setting("GRAPHS", 12); i++) {
    Graph graph = random_graph(i % 4 == 3 ? setting("LARGEST_LIST", 1500) : i % 2 ? 100 : 10);
    sfpack_forest forest = forest_of(&graph, i % WAY_COUNT, MPI_COMM_WORLD);
    check_lists_and_degrees(&graph, forest);
    for (int batch = 0; batch < BATCHES; batch++) run_batch(&graph, forest);
    check_transports(forest);
    check_lists_and_degrees(&graph, forest);
    CALL(sfpack_forest_destroy(&forest));
    CHECK(!forest);
    graph_free(&graph);
  }
  if (my_rank == 0) printf("%ld random operations\n", operations);
}
