// What a kernel's source needs of CUDA, for a C++ compiler. driver.c puts this in front of a kernel.
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define memcpy __builtin_memcpy
#define copysign __builtin_copysign

struct Dimension {
  unsigned x;
};
static thread_local Dimension blockIdx, threadIdx, gridDim;

struct alignas(16) ulonglong2 {
  unsigned long long x, y;
};

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned long long)((unsigned __int128)a * b >> 64);
}

inline double __longlong_as_double(long long bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

template <class T> T atomicExch(T *place, T value) { return __atomic_exchange_n(place, value, __ATOMIC_RELAXED); }

// Reading through the pointer lets the sanitiser check its alignment.
template <class T> T atomicCAS(T *place, T expected, T value) {
  (void)*(volatile T *)place;
  __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

template <class T> T atomicAdd(T *place, T value) {
  T old = *(volatile T *)place, sum;
  do sum = old + value;
  while (!__atomic_compare_exchange(place, &old, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}
