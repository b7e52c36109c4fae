#include "random.h"

#include <math.h>
#include <unistd.h>

#include "util.h"

uint64_t fresh_seed(void) {
  uint32_t seed; /* short enough to retype */
  if (getentropy(&seed, sizeof seed)) die("the system gave no random seed; pass --seed");
  return seed;
}

/* SplitMix64 */
uint64_t random_next(Random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return bits ^ bits >> 31;
}

double random_fraction(Random *random) { return (double)(random_next(random) >> 11) * 0x1p-53; }

long random_between(Random *random, long low, long high) {
  return low + (long)(random_fraction(random) * (double)(high - low + 1));
}

double random_scale(Random *random, double low, double high) { return low * pow(high / low, random_fraction(random)); }

void deck_add(Deck *deck, int card, int copies) {
  if (deck->size + copies > LENGTH(deck->cards)) die("a deck holds at most %d cards", LENGTH(deck->cards));
  while (copies--) deck->cards[deck->size++] = card;
}

int deck_deal(Deck *deck, Random *random) {
  if (!deck->left) deck->left = deck->size;
  long place = random_between(random, 0, --deck->left);
  int card = deck->cards[place];
  deck->cards[place] = deck->cards[deck->left];
  deck->cards[deck->left] = card;
  return card;
}
