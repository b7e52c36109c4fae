#include "support.h"

static _Thread_local uint64_t state;

void random_seed(uint64_t seed) { state = seed; }

/* SplitMix64. */
uint64_t random_bits(void) {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

PetscInt random_below(PetscInt limit) { return (PetscInt)(random_bits() % (uint64_t)limit); }

void random_bytes(void *bytes, size_t size) {
  char *next = bytes;
  for (; size >= 8; size -= 8, next += 8) memcpy(next, &(uint64_t){random_bits()}, 8);
  memcpy(next, &(uint64_t){random_bits()}, size);
}
