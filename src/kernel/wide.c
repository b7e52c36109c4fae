/* The arithmetic that Rust cannot say: 16-byte reals, and C's rules for infinite complex products. */
#include <stdbool.h>

#if defined(__x86_64__)
typedef __float128 quad;
typedef _Complex float __attribute__((mode(TC))) complex_quad;
#else
typedef long double quad;
typedef _Complex long double complex_quad;
#endif

_Static_assert(sizeof(long double) == 16 && sizeof(quad) == 16, "number.rs holds these in 16 bytes");

#define COMPLEX_TIMES(name, type) \
  void sfpack_##name##_complex_times(type *a, const type *b) { *a *= *b; }

#define REAL_ARITHMETIC(name, type)                                             \
  void sfpack_##name##_plus(type *a, const type *b) { *a += *b; }               \
  void sfpack_##name##_times(type *a, const type *b) { *a *= *b; }              \
  void sfpack_##name##_assign(type *a, const type *b) { *a = *b; }              \
  bool sfpack_##name##_less(const type *a, const type *b) { return *a < *b; }   \
  bool sfpack_##name##_equals(const type *a, const type *b) { return *a == *b; }

REAL_ARITHMETIC(extended, long double)
REAL_ARITHMETIC(quad, quad)
COMPLEX_TIMES(float, _Complex float)
COMPLEX_TIMES(double, _Complex double)
COMPLEX_TIMES(extended, _Complex long double)
COMPLEX_TIMES(quad, complex_quad)
