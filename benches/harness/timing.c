#include "timing.h"

#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "random.h"
#include "ranks.h"
#include "util.h"

/* Many short samples beat a few long ones: most escape interrupts, and neighbours share one clock speed. */
static const double SAMPLE_NS = 25e3;
/* Ranks leave a barrier at different times, and that must stay a small part of a sample. */
static const double PARALLEL_SAMPLE_NS = 100e3;
/* Rounds go on for the shorter time, and up to the longer one while any median is less precise than wanted. */
static const double SHORTEST_NS = 4e6, LONGEST_NS = 40e6;
static const double WANTED_ERROR = 0.015;
enum { FEWEST_ROUNDS = 5, MOST_ROUNDS = 1000 };

double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_calls(const Contender *contender, Action *action, void *context, long calls) {
  if (contender->before) contender->before(context);
  else action(context); /* refills the caches, which the previous contender has used */
  MPI_Barrier(MPI_COMM_WORLD);
  double start = now_ns();
  for (long call = 0; call < calls; call++) action(context);
  double elapsed = largest_of_all_ranks(now_ns() - start);
  if (contender->after) contender->after(context);
  return elapsed / (double)calls;
}

static long calls_per_sample(const Contender *contender, void *context) {
  const double sample_ns = rank_count() > 1 ? PARALLEL_SAMPLE_NS : SAMPLE_NS;
  double once = time_calls(contender, contender->run, context, 1);
  if (contender->before || once >= sample_ns) return 1;
  return (long)ceil(sample_ns / time_calls(contender, contender->run, context, (long)ceil(sample_ns / (once + 1))));
}

static double take_sample(const Contender *contender, void *context, long calls, bool overhead_first) {
  double overhead = 0;
  if (contender->overhead && overhead_first) overhead = time_calls(contender, contender->overhead, context, calls);
  double time = time_calls(contender, contender->run, context, calls);
  if (contender->overhead && !overhead_first) overhead = time_calls(contender, contender->overhead, context, calls);
  return time - overhead;
}

void time_contenders(const Contender *contenders, int count, void *context, int effort, Estimate *times) {
  const int most_rounds = MOST_ROUNDS * effort;
  double(*samples)[most_rounds] = allocate((size_t)count, sizeof *samples);
  long calls[count];
  static Random shuffler; /* unseeded, so that all ranks draw the same orders */
  Deck turns = {0};
  for (int c = 0; c < count; c++) {
    times[c] = (Estimate){NAN, NAN};
    deck_add(&turns, c, 1);
    if (contenders[c].run) calls[c] = calls_per_sample(&contenders[c], context);
  }

  const double start = now_ns();
  int round = 0;
  for (int goal = FEWEST_ROUNDS * effort; goal <= most_rounds; goal += goal / 2) {
    for (; round < goal; round++) {
      for (int turn = 0; turn < count; turn++) {
        int c = deck_deal(&turns, &shuffler);
        if (contenders[c].run) samples[c][round] = take_sample(&contenders[c], context, calls[c], round % 2);
      }
    }
    bool precise = true;
    for (int c = 0; c < count; c++) {
      if (!contenders[c].run) continue;
      times[c] = estimate_median(samples[c], round);
      precise &= times[c].error <= WANTED_ERROR * times[c].median;
    }
    if (largest_of_all_ranks(now_ns() - start) > (precise ? SHORTEST_NS : LONGEST_NS) * effort) break;
  }
  free(samples);
}
