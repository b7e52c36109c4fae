#include <complex.h>
#include <float.h>
#include <math.h>
#include <wchar.h>

#include "support.h"

#define ORDERED_OPS (OP(MAX) | OP(MIN))
#define ARITHMETIC_OPS (OP(ADD) | OP(MULT))
#define LOGICAL_OPS (OP(LAND) | OP(LOR) | OP(LXOR))
#define BITWISE_OPS (OP(BAND) | OP(BOR) | OP(BXOR))

/* Units may place their elements at any address. */
#define UNALIGNED(name, T) typedef T name##_value __attribute__((aligned(1), may_alias))

#define WHOLE(name, size, operations, combiner, drawer) \
  static const Arithmetic name = {size, size, 0, 0, OP(INSERT) | (operations), combiner, drawer}

#define LOCATE(op, u_value, u_index, p_value, p_index)        \
  if (op == MAXLOC ? p_value > u_value : p_value < u_value) { \
    u_value = p_value;                                        \
    u_index = p_index;                                        \
  } else if (p_value == u_value && p_index < u_index) {       \
    u_index = p_index;                                        \
  }

/* Small values make ties and zeros common; the others overflow, and set the sign bit or only the top byte. */
#define INTEGER(name, T)                                                           \
  UNALIGNED(name, T);                                                              \
  static void name##_combine(Op op, void *target, const void *source) {            \
    name##_value *u = target;                                                      \
    const name##_value *p = source;                                                \
    switch (op) {                                                                  \
    case ADD: *u = (T)((unsigned __int128)*u + (unsigned __int128)*p); break;      \
    case MULT: *u = (T)((unsigned __int128)*u * (unsigned __int128)*p); break;     \
    case MAX: *u = *u < *p ? *p : *u; break;                                       \
    case MIN: *u = *u < *p ? *u : *p; break;                                       \
    case LAND: *u = *u && *p; break;                                               \
    case LOR: *u = *u || *p; break;                                                \
    case LXOR: *u = !*u != !*p; break;                                             \
    case BAND: *u &= *p; break;                                                    \
    case BOR: *u |= *p; break;                                                     \
    case BXOR: *u ^= *p; break;                                                    \
    default: LOCATE(op, u[0], u[1], p[0], p[1])                                    \
    }                                                                              \
  }                                                                                \
  static void name##_draw(Op op, void *target) {                                   \
    name##_value *value = target;                                                  \
    PetscInt kind = random_below(OP(op) & (LOGICAL_OPS | LOC_OPS) ? 4 : 8);        \
    if (kind == 0) *value = 0;                                                     \
    else if (kind == 1) *value = (T)(random_below(3) - 1);                         \
    else if (kind == 2) *value = (T)((unsigned __int128)1 << (8 * sizeof(T) - 1)); \
    else random_bytes(target, sizeof(T));                                          \
  }                                                                                \
  WHOLE(name, sizeof(T), ARITHMETIC_OPS | ORDERED_OPS | LOGICAL_OPS | BITWISE_OPS, name##_combine, name##_draw)

/* A logical whose compiler writes `truth` for true. */
#define LOGICAL(name, T, truth)                                                                \
  UNALIGNED(name, T);                                                                          \
  static void name##_combine(Op op, void *target, const void *source) {                        \
    bool u = *(name##_value *)target, p = *(const name##_value *)source;                       \
    *(name##_value *)target = (op == LAND ? u && p : op == LOR ? u || p : u != p) ? truth : 0; \
  }                                                                                            \
  static void name##_draw(Op op, void *target) {                                               \
    (void)op;                                                                                  \
    *(name##_value *)target = random_below(2) ? truth : 0;                                     \
  }                                                                                            \
  WHOLE(name, sizeof(T), LOGICAL_OPS, name##_combine, name##_draw)

/* Which of two NaNs a sum or product keeps depends on an operand order that C leaves to the compiler. So those
 * operations meet only the NaN that the CPU makes itself, and the others meet every sign and payload. */
static double draw_special(Op op) {
  static const double specials[] = {0.0, -0.0, 0.0, -0.0, 1, -1, INFINITY, -INFINITY, 1e-40, 1e-310, 3e38, 1e308};
  static volatile double infinity = INFINITY;
  if (random_below(6)) return specials[random_below(LENGTH(specials))];
  if (OP(op) & ARITHMETIC_OPS) return infinity - infinity;
  double nan;
  memcpy(&nan, &(uint64_t){random_bits() | 0x7ff8000000000000}, sizeof nan);
  return nan;
}

/* Ordinary values fill the significand, so that another order of additions or a fused product shows. Bytes
 * after the first `used` are padding, which C may or may not copy: they are zero everywhere. */
#define REAL(name, T, used)                                                                         \
  UNALIGNED(name, T);                                                                               \
  static void name##_combine(Op op, void *target, const void *source) {                             \
    name##_value *u = target;                                                                       \
    const name##_value *p = source;                                                                 \
    if (op == ADD) *u += *p;                                                                        \
    else if (op == MULT) *u *= *p;                                                                  \
    else if (op == MAX ? *u < *p : !(*u < *p)) memmove(target, source, sizeof(T));                  \
  }                                                                                                 \
  static void name##_draw(Op op, void *target) {                                                    \
    bool special = random_below(OP(op) & ARITHMETIC_OPS ? 12 : 2) == 0;                             \
    *(name##_value *)target = special ? (T)draw_special(op) : (T)(random_below(2001) - 1000) / 371; \
    memset((char *)target + (used), 0, sizeof(T) - (used));                                         \
  }                                                                                                 \
  WHOLE(name, sizeof(T), ARITHMETIC_OPS | ORDERED_OPS, name##_combine, name##_draw)

#define COMPLEX(name, T, part)                                          \
  UNALIGNED(name, T);                                                   \
  static void name##_combine(Op op, void *target, const void *source) { \
    name##_value *u = target;                                           \
    const name##_value *p = source;                                     \
    *u = op == ADD ? *u + *p : *u * *p;                                 \
  }                                                                     \
  static void name##_draw(Op op, void *target) {                        \
    part##_draw(op, target);                                            \
    part##_draw(op, (char *)target + sizeof(T) / 2);                    \
  }                                                                     \
  WHOLE(name, sizeof(T), ARITHMETIC_OPS, name##_combine, name##_draw)

#define PAIR(name, V, value_type, I, index_type)                                                                 \
  typedef struct {                                                                                               \
    V value;                                                                                                     \
    I index;                                                                                                     \
  } name##_pair;                                                                                                 \
  static void name##_combine(Op op, void *target, const void *source) {                                          \
    name##_pair *u = target;                                                                                     \
    const name##_pair *p = source;                                                                               \
    LOCATE(op, u->value, u->index, p->value, p->index)                                                           \
  }                                                                                                              \
  static void name##_draw(Op op, void *target) {                                                                 \
    name##_pair *pair = target;                                                                                  \
    value_type##_draw(op, &pair->value);                                                                         \
    index_type##_draw(op, &pair->index);                                                                         \
  }                                                                                                              \
  static const Arithmetic name = {sizeof(name##_pair),  sizeof(V),      offsetof(name##_pair, index), sizeof(I), \
                                  OP(INSERT) | LOC_OPS, name##_combine, name##_draw}

#ifdef __x86_64__
typedef __float128 Quad;
typedef _Complex float __attribute__((mode(TC))) ComplexQuad;
#else
typedef long double Quad;
typedef long double complex ComplexQuad;
#endif

INTEGER(i8, int8_t);
INTEGER(i16, int16_t);
INTEGER(i32, int32_t);
INTEGER(i64, int64_t);
INTEGER(i128, __int128);
INTEGER(u8, uint8_t);
INTEGER(u16, uint16_t);
INTEGER(u32, uint32_t);
INTEGER(u64, uint64_t);
LOGICAL(logical8, int8_t, 1);
LOGICAL(logical32, int32_t, 1);
LOGICAL(logical32_minus_one, int32_t, -1);
#ifdef MPI_LOGICAL1
LOGICAL(logical16, int16_t, 1);
LOGICAL(logical64, int64_t, 1);
#endif
REAL(f32, float, 4);
REAL(f64, double, 8);
REAL(extended, long double, LDBL_MANT_DIG == 64 ? 10 : sizeof(long double));
REAL(quad, Quad, 16);
COMPLEX(complex_f32, float complex, f32);
COMPLEX(complex_f64, double complex, f64);
COMPLEX(complex_extended, long double complex, extended);
COMPLEX(complex_quad, ComplexQuad, quad);
PAIR(short_int, short, i16, int, i32);
PAIR(int_int, int, i32, int, i32);
PAIR(long_int, long, i64, int, i32);
PAIR(float_int, float, f32, int, i32);
PAIR(double_int, double, f64, int, i32);
PAIR(long_double_int, long double, extended, int, i32);
PAIR(float_float, float, f32, float, f32);
PAIR(double_double, double, f64, double, f64);
WHOLE(byte, 1, BITWISE_OPS, u8_combine, u8_draw);
WHOLE(opaque, 1, 0, NULL, u8_draw);

void unify_software_nans(const Arithmetic *arithmetic, void *value) {
  if (arithmetic != &quad && arithmetic != &complex_quad) return;
  quad_value *parts = value;
  for (size_t i = 0; i < arithmetic->extent / sizeof(Quad); i++) {
    if (isnan(parts[i])) parts[i] = NAN;
  }
}

static const Arithmetic *integer(size_t size, bool is_signed) {
  static const Arithmetic *const by_size[][2] = {
      [1] = {&u8, &i8}, [2] = {&u16, &i16}, [4] = {&u32, &i32}, [8] = {&u64, &i64}};
  return by_size[size][is_signed];
}

#define ROW(type, arithmetic) {#type, type, &arithmetic}
#define C_INTEGER(type, T) {#type, type, integer(sizeof(T), (T)-1 < 1)}

const Scalar *all_scalars(void) {
  const Scalar known[] = {
      C_INTEGER(MPI_CHAR, char), C_INTEGER(MPI_WCHAR, wchar_t),
      C_INTEGER(MPI_SIGNED_CHAR, signed char), C_INTEGER(MPI_UNSIGNED_CHAR, unsigned char),
      C_INTEGER(MPI_SHORT, short), C_INTEGER(MPI_UNSIGNED_SHORT, unsigned short),
      C_INTEGER(MPI_INT, int), C_INTEGER(MPI_UNSIGNED, unsigned),
      C_INTEGER(MPI_LONG, long), C_INTEGER(MPI_UNSIGNED_LONG, unsigned long),
      C_INTEGER(MPI_LONG_LONG, long long), C_INTEGER(MPI_UNSIGNED_LONG_LONG, unsigned long long),
      C_INTEGER(MPI_AINT, MPI_Aint), C_INTEGER(MPI_OFFSET, MPI_Offset), C_INTEGER(MPI_COUNT, MPI_Count),
      ROW(MPI_INT8_T, i8), ROW(MPI_INT16_T, i16), ROW(MPI_INT32_T, i32), ROW(MPI_INT64_T, i64),
      ROW(MPI_UINT8_T, u8), ROW(MPI_UINT16_T, u16), ROW(MPI_UINT32_T, u32), ROW(MPI_UINT64_T, u64),
      ROW(MPI_FLOAT, f32), ROW(MPI_DOUBLE, f64), ROW(MPI_LONG_DOUBLE, extended),
      ROW(MPI_C_FLOAT_COMPLEX, complex_f32), ROW(MPI_C_DOUBLE_COMPLEX, complex_f64),
      ROW(MPI_C_LONG_DOUBLE_COMPLEX, complex_extended),
      ROW(MPI_C_BOOL, logical8), ROW(MPI_BYTE, byte), ROW(MPI_PACKED, opaque),
      ROW(MPI_SHORT_INT, short_int), ROW(MPI_2INT, int_int), ROW(MPI_LONG_INT, long_int),
      ROW(MPI_FLOAT_INT, float_int), ROW(MPI_DOUBLE_INT, double_int), ROW(MPI_LONG_DOUBLE_INT, long_double_int),

      ROW(MPI_CXX_BOOL, logical8), ROW(MPI_CXX_FLOAT_COMPLEX, complex_f32),
      ROW(MPI_CXX_DOUBLE_COMPLEX, complex_f64), ROW(MPI_CXX_LONG_DOUBLE_COMPLEX, complex_extended),

      ROW(MPI_CHARACTER, u8), ROW(MPI_INTEGER, i32), ROW(MPI_REAL, f32), ROW(MPI_DOUBLE_PRECISION, f64),
      ROW(MPI_COMPLEX, complex_f32), ROW(MPI_DOUBLE_COMPLEX, complex_f64),
      ROW(MPI_LOGICAL, logical32), {"MPI_LOGICAL, true being -1", MPI_LOGICAL, &logical32_minus_one},
      ROW(MPI_2INTEGER, int_int), ROW(MPI_2REAL, float_float), ROW(MPI_2DOUBLE_PRECISION, double_double),
  /* Open MPI leaves an optional type undefined where it lacks it; MPICH makes it null. */
#ifdef MPI_INTEGER1
      ROW(MPI_INTEGER1, i8), ROW(MPI_INTEGER2, i16), ROW(MPI_INTEGER4, i32), ROW(MPI_INTEGER8, i64),
      ROW(MPI_REAL4, f32), ROW(MPI_REAL8, f64), ROW(MPI_COMPLEX8, complex_f32), ROW(MPI_COMPLEX16, complex_f64),
#endif
#ifdef MPI_LOGICAL1
      ROW(MPI_LOGICAL1, logical8), ROW(MPI_LOGICAL2, logical16),
      ROW(MPI_LOGICAL4, logical32), ROW(MPI_LOGICAL8, logical64),
#endif
#ifdef MPI_INTEGER16
      ROW(MPI_INTEGER16, i128),
#else
      {"MPI_INTEGER16", MPI_DATATYPE_NULL, &i128},
#endif
#ifdef MPI_REAL16
      ROW(MPI_REAL16, quad), ROW(MPI_COMPLEX32, complex_quad),
#else
      {"MPI_REAL16", MPI_DATATYPE_NULL, &quad}, {"MPI_COMPLEX32", MPI_DATATYPE_NULL, &complex_quad},
#endif
  };
  static Scalar present[LENGTH(known) + 1];
  if (!present[0].name) {
    Scalar *next = present;
    FOR_EACH(const Scalar, scalar, known) {
      int size = 0;
      if (scalar->type != MPI_DATATYPE_NULL) MPI_Type_size(scalar->type, &size);
      if (size) *next++ = *scalar;
    }
  }
  return present;
}

const Scalar *scalar_of(MPI_Datatype type) {
  const Scalar *scalar = all_scalars();
  while (scalar->name && scalar->type != type) scalar++;
  return scalar;
}
