/* The loops that a programmer would write for one case. hand.c instantiates them while the benchmark runs. */
#include <stdint.h>

typedef struct {
  int value, index;
} IntPair;

#define PACK(u, p) p = u
#define INSERT(u, p) u = p
#define ADD(u, p) u += p
#define MULT(u, p) u *= p
#define MAX(u, p) u = u < p ? p : u
#define MIN(u, p) u = u < p ? u : p
#define LAND(u, p) u = (u != 0) & (p != 0)
#define LOR(u, p) u = (u != 0) | (p != 0)
#define LXOR(u, p) u = (u != 0) ^ (p != 0)
#define BAND(u, p) u &= p
#define BOR(u, p) u |= p
#define BXOR(u, p) u ^= p
#define TAKE_IF(better, u, p) u = (better) || (p.value == u.value && p.index < u.index) ? p : u
#define MAXLOC(u, p) TAKE_IF(p.value > u.value, u, p)
#define MINLOC(u, p) TAKE_IF(p.value < u.value, u, p)
#define FETCH_ADD(u, p)    \
  do {                     \
    __typeof__(u) old = u; \
    u += p;                \
    p = old;               \
  } while (0)

#define INDEXED_LOOP(NAME, T, OP, COUNT, BLOCK)                                        \
  void NAME(const int *restrict indices, void *restrict data, void *restrict packed) { \
    T *p = packed;                                                                     \
    for (long i = 0; i < COUNT; i++, p += BLOCK) {                                     \
      T *u = (T *)data + (long)indices[i] * BLOCK;                                     \
      for (long k = 0; k < BLOCK; k++) OP(u[k], p[k]);                                 \
    }                                                                                  \
  }

/* Runs of RUN scalars in three nested loops. The start and the steps count scalars too. */
#define REGULAR_LOOP(NAME, T, OP, START, RUN, NX, SX, NY, SY, NZ, SZ)                  \
  void NAME(const int *restrict indices, void *restrict data, void *restrict packed) { \
    T *p = packed;                                                                     \
    for (long z = 0; z < NZ; z++)                                                      \
      for (long y = 0; y < NY; y++)                                                    \
        for (long x = 0; x < NX; x++, p += RUN) {                                      \
          T *u = (T *)data + START + z * SZ + y * SY + x * SX;                         \
          for (long k = 0; k < RUN; k++) OP(u[k], p[k]);                               \
        }                                                                              \
  }
