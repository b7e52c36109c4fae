/* Seeded draws. One seed gives the same cases on every machine. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include <stdint.h>

typedef struct {
  uint64_t state;
} Random;

uint64_t fresh_seed(void);

uint64_t random_next(Random *);
double random_fraction(Random *);                       /* in [0, 1) */
long random_between(Random *, long low, long high);     /* both ends included */
double random_scale(Random *, double low, double high); /* uniform in the logarithm */

/* Deals every card once before it deals any twice, which keeps a small sample balanced. */
typedef struct {
  int cards[128];
  int size, left;
} Deck;

void deck_add(Deck *, int card, int copies);
int deck_deal(Deck *, Random *);

#endif
