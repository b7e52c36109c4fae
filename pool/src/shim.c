/* What only C can say: MPI's macros, and how the compiler lays out each basic type. */
#include <float.h>
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* As Kind, Part and Basic in basic.rs. */
enum kind { INTEGER, BOOLEAN, REAL };

struct part {
  int kind;
  size_t offset, size;
};

struct basic {
  MPI_Datatype handle;
  const char *name;
  size_t extent, alignment;
  struct part parts[2];
};

#define SCALAR(handle, kind, type) {handle, #handle, sizeof(type), _Alignof(type), {{kind, 0, sizeof(type)}, {0, 0, 0}}}
#define BOTH(a, b) struct { a first; b second; }
#define TWO(handle, kind_a, a, kind_b, b)                     \
  {handle, #handle, sizeof(BOTH(a, b)), _Alignof(BOTH(a, b)), \
   {{kind_a, 0, sizeof(a)}, {kind_b, (sizeof(a) + _Alignof(b) - 1) / _Alignof(b) * _Alignof(b), sizeof(b)}}}

static const struct basic basics[] = {
  SCALAR(MPI_BYTE, INTEGER, unsigned char),
  SCALAR(MPI_CHAR, INTEGER, char),
  SCALAR(MPI_WCHAR, INTEGER, wchar_t),
  SCALAR(MPI_C_BOOL, BOOLEAN, _Bool),
  SCALAR(MPI_SIGNED_CHAR, INTEGER, signed char),
  SCALAR(MPI_SHORT, INTEGER, short),
  SCALAR(MPI_INT, INTEGER, int),
  SCALAR(MPI_LONG, INTEGER, long),
  SCALAR(MPI_LONG_LONG, INTEGER, long long),
  SCALAR(MPI_UNSIGNED_CHAR, INTEGER, unsigned char),
  SCALAR(MPI_UNSIGNED_SHORT, INTEGER, unsigned short),
  SCALAR(MPI_UNSIGNED, INTEGER, unsigned),
  SCALAR(MPI_UNSIGNED_LONG, INTEGER, unsigned long),
  SCALAR(MPI_UNSIGNED_LONG_LONG, INTEGER, unsigned long long),
  SCALAR(MPI_INT8_T, INTEGER, int8_t),
  SCALAR(MPI_INT16_T, INTEGER, int16_t),
  SCALAR(MPI_INT32_T, INTEGER, int32_t),
  SCALAR(MPI_INT64_T, INTEGER, int64_t),
  SCALAR(MPI_UINT8_T, INTEGER, uint8_t),
  SCALAR(MPI_UINT16_T, INTEGER, uint16_t),
  SCALAR(MPI_UINT32_T, INTEGER, uint32_t),
  SCALAR(MPI_UINT64_T, INTEGER, uint64_t),
  SCALAR(MPI_AINT, INTEGER, MPI_Aint),
  SCALAR(MPI_OFFSET, INTEGER, MPI_Offset),
  SCALAR(MPI_COUNT, INTEGER, MPI_Count),
  SCALAR(MPI_FLOAT, REAL, float),
  SCALAR(MPI_DOUBLE, REAL, double),
  SCALAR(MPI_LONG_DOUBLE, REAL, long double),
  TWO(MPI_C_COMPLEX, REAL, float, REAL, float),
  TWO(MPI_C_FLOAT_COMPLEX, REAL, float, REAL, float),
  TWO(MPI_C_DOUBLE_COMPLEX, REAL, double, REAL, double),
  TWO(MPI_C_LONG_DOUBLE_COMPLEX, REAL, long double, REAL, long double),
  TWO(MPI_2INT, INTEGER, int, INTEGER, int),
  TWO(MPI_SHORT_INT, INTEGER, short, INTEGER, int),
  TWO(MPI_LONG_INT, INTEGER, long, INTEGER, int),
  TWO(MPI_FLOAT_INT, REAL, float, INTEGER, int),
  TWO(MPI_DOUBLE_INT, REAL, double, INTEGER, int),
  TWO(MPI_LONG_DOUBLE_INT, REAL, long double, INTEGER, int),
};

const struct basic *sfpack_pool_shim_basics(size_t *count) {
  *count = sizeof basics / sizeof *basics;
  return basics;
}

/* Stores the bytes that hold the value, and says how many they are: x87 pads its ten. */
size_t sfpack_pool_shim_long_double(int64_t value, void *to) {
  long double converted = value;
  size_t size = LDBL_MANT_DIG == 64 ? 10 : sizeof converted;
  memcpy(to, &converted, size);
  return size;
}

/* As Constants in array.rs. */
const struct {
  int order_c, order_fortran, none, block, cyclic, default_argument;
} sfpack_pool_shim_constants = {MPI_ORDER_C,          MPI_ORDER_FORTRAN,     MPI_DISTRIBUTE_NONE,
                                MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG};
