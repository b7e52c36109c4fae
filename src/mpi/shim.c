/* What mpi-sys lacks: most predefined handles, the combiners, and the large-count queries. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <wchar.h>

/* In the order of Kind in basic.rs. */
enum kind { BYTE, BOOL, LOGICAL, SIGNED, UNSIGNED, REAL, EXTENDED, COMPLEX, EXTENDED_COMPLEX, PAIR };

struct named {
  MPI_Datatype handle;
  int kind;
  /* The two members of a pair. */
  MPI_Datatype value, index;
};

#define SCALAR(handle, kind) {handle, kind, handle, handle}
#define SIGN_OF(type) ((type)-1 < (type)1 ? SIGNED : UNSIGNED)

/* An optional type is a macro in every MPI that has it. MPICH makes it a null handle otherwise. */
static const struct named named_types[] = {
  SCALAR(MPI_BYTE, BYTE),
  SCALAR(MPI_CHAR, SIGN_OF(char)),
  SCALAR(MPI_WCHAR, SIGN_OF(wchar_t)),
  SCALAR(MPI_SIGNED_CHAR, SIGNED),
  SCALAR(MPI_SHORT, SIGNED),
  SCALAR(MPI_INT, SIGNED),
  SCALAR(MPI_LONG, SIGNED),
  SCALAR(MPI_LONG_LONG, SIGNED),
  SCALAR(MPI_INT8_T, SIGNED),
  SCALAR(MPI_INT16_T, SIGNED),
  SCALAR(MPI_INT32_T, SIGNED),
  SCALAR(MPI_INT64_T, SIGNED),
  SCALAR(MPI_AINT, SIGNED),
  SCALAR(MPI_OFFSET, SIGNED),
  SCALAR(MPI_COUNT, SIGNED),
  SCALAR(MPI_UNSIGNED_CHAR, UNSIGNED),
  SCALAR(MPI_UNSIGNED_SHORT, UNSIGNED),
  SCALAR(MPI_UNSIGNED, UNSIGNED),
  SCALAR(MPI_UNSIGNED_LONG, UNSIGNED),
  SCALAR(MPI_UNSIGNED_LONG_LONG, UNSIGNED),
  SCALAR(MPI_UINT8_T, UNSIGNED),
  SCALAR(MPI_UINT16_T, UNSIGNED),
  SCALAR(MPI_UINT32_T, UNSIGNED),
  SCALAR(MPI_UINT64_T, UNSIGNED),
  SCALAR(MPI_C_BOOL, BOOL),
  SCALAR(MPI_CXX_BOOL, BOOL),
  SCALAR(MPI_FLOAT, REAL),
  SCALAR(MPI_DOUBLE, REAL),
  SCALAR(MPI_LONG_DOUBLE, EXTENDED),
  SCALAR(MPI_C_COMPLEX, COMPLEX),
  SCALAR(MPI_C_FLOAT_COMPLEX, COMPLEX),
  SCALAR(MPI_C_DOUBLE_COMPLEX, COMPLEX),
  SCALAR(MPI_C_LONG_DOUBLE_COMPLEX, EXTENDED_COMPLEX),
  SCALAR(MPI_CXX_FLOAT_COMPLEX, COMPLEX),
  SCALAR(MPI_CXX_DOUBLE_COMPLEX, COMPLEX),
  SCALAR(MPI_CXX_LONG_DOUBLE_COMPLEX, EXTENDED_COMPLEX),
  SCALAR(MPI_CHARACTER, UNSIGNED),
  SCALAR(MPI_LOGICAL, LOGICAL),
  SCALAR(MPI_INTEGER, SIGNED),
  SCALAR(MPI_REAL, REAL),
  SCALAR(MPI_DOUBLE_PRECISION, REAL),
  SCALAR(MPI_COMPLEX, COMPLEX),
  SCALAR(MPI_DOUBLE_COMPLEX, COMPLEX),
#ifdef MPI_LOGICAL1
  SCALAR(MPI_LOGICAL1, LOGICAL),
#endif
#ifdef MPI_LOGICAL2
  SCALAR(MPI_LOGICAL2, LOGICAL),
#endif
#ifdef MPI_LOGICAL4
  SCALAR(MPI_LOGICAL4, LOGICAL),
#endif
#ifdef MPI_LOGICAL8
  SCALAR(MPI_LOGICAL8, LOGICAL),
#endif
#ifdef MPI_LOGICAL16
  SCALAR(MPI_LOGICAL16, LOGICAL),
#endif
#ifdef MPI_INTEGER1
  SCALAR(MPI_INTEGER1, SIGNED),
#endif
#ifdef MPI_INTEGER2
  SCALAR(MPI_INTEGER2, SIGNED),
#endif
#ifdef MPI_INTEGER4
  SCALAR(MPI_INTEGER4, SIGNED),
#endif
#ifdef MPI_INTEGER8
  SCALAR(MPI_INTEGER8, SIGNED),
#endif
#ifdef MPI_INTEGER16
  SCALAR(MPI_INTEGER16, SIGNED),
#endif
#ifdef MPI_REAL4
  SCALAR(MPI_REAL4, REAL),
#endif
#ifdef MPI_REAL8
  SCALAR(MPI_REAL8, REAL),
#endif
#ifdef MPI_REAL16
  SCALAR(MPI_REAL16, REAL),
#endif
#ifdef MPI_COMPLEX8
  SCALAR(MPI_COMPLEX8, COMPLEX),
#endif
#ifdef MPI_COMPLEX16
  SCALAR(MPI_COMPLEX16, COMPLEX),
#endif
#ifdef MPI_COMPLEX32
  SCALAR(MPI_COMPLEX32, COMPLEX),
#endif
  {MPI_2INT, PAIR, MPI_INT, MPI_INT},
  {MPI_SHORT_INT, PAIR, MPI_SHORT, MPI_INT},
  {MPI_LONG_INT, PAIR, MPI_LONG, MPI_INT},
  {MPI_FLOAT_INT, PAIR, MPI_FLOAT, MPI_INT},
  {MPI_DOUBLE_INT, PAIR, MPI_DOUBLE, MPI_INT},
  {MPI_LONG_DOUBLE_INT, PAIR, MPI_LONG_DOUBLE, MPI_INT},
  {MPI_2INTEGER, PAIR, MPI_INTEGER, MPI_INTEGER},
  {MPI_2REAL, PAIR, MPI_REAL, MPI_REAL},
  {MPI_2DOUBLE_PRECISION, PAIR, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
};

const struct named *sfpack_shim_named(MPI_Datatype handle) {
  for (size_t i = 0; i < sizeof named_types / sizeof *named_types; i++)
    if (named_types[i].handle == handle) return &named_types[i];
  return NULL;
}

const MPI_Datatype sfpack_shim_byte = MPI_BYTE, sfpack_shim_packed = MPI_PACKED;
void *const sfpack_shim_in_place = MPI_IN_PLACE;

/* In the order of Op in operation.rs. */
const MPI_Op sfpack_shim_ops[13] = {MPI_REPLACE, MPI_SUM,  MPI_PROD, MPI_MAX,  MPI_MIN,    MPI_LAND,  MPI_LOR,
                                    MPI_LXOR,    MPI_BAND, MPI_BOR,  MPI_BXOR, MPI_MAXLOC, MPI_MINLOC};

/* In the order of Combiner::ALL in contents.rs. */
const int sfpack_shim_combiners[16] = {
  MPI_COMBINER_NAMED,         MPI_COMBINER_F90_INTEGER,    MPI_COMBINER_F90_REAL, MPI_COMBINER_F90_COMPLEX,
  MPI_COMBINER_DUP,           MPI_COMBINER_RESIZED,        MPI_COMBINER_CONTIGUOUS, MPI_COMBINER_VECTOR,
  MPI_COMBINER_HVECTOR,       MPI_COMBINER_INDEXED,        MPI_COMBINER_HINDEXED, MPI_COMBINER_INDEXED_BLOCK,
  MPI_COMBINER_HINDEXED_BLOCK, MPI_COMBINER_STRUCT,        MPI_COMBINER_SUBARRAY, MPI_COMBINER_DARRAY};

const MPI_Op sfpack_shim_inert_ops[] = {MPI_OP_NULL, MPI_NO_OP};

int sfpack_shim_largest_tag(void) {
  /* The least that the standard allows. */
  int least = 32767, *largest = &least, found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest, &found);
  return *largest;
}

/* As ArrayConstants in lower.rs. */
const struct {
  int order_c, distribute_block, distribute_cyclic, default_argument;
} sfpack_shim_arrays = {MPI_ORDER_C, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG};

/* counts: integers, addresses, large counts, datatypes. MPICH refuses the classic calls on large-count types. */
int sfpack_shim_envelope(MPI_Datatype type, MPI_Count counts[4], int *combiner) {
#if MPI_VERSION >= 4
  return MPI_Type_get_envelope_c(type, &counts[0], &counts[1], &counts[2], &counts[3], combiner);
#else
  int integers = 0, addresses = 0, types = 0;
  int code = MPI_Type_get_envelope(type, &integers, &addresses, &types, combiner);
  counts[0] = integers, counts[1] = addresses, counts[2] = 0, counts[3] = types;
  return code;
#endif
}

int sfpack_shim_contents(MPI_Datatype type, const MPI_Count counts[4], int *integers, MPI_Aint *addresses,
                         MPI_Count *large, MPI_Datatype *types) {
#if MPI_VERSION >= 4
  return MPI_Type_get_contents_c(type, counts[0], counts[1], counts[2], counts[3], integers, addresses, large, types);
#else
  (void)large;
  return MPI_Type_get_contents(type, (int)counts[0], (int)counts[1], (int)counts[3], integers, addresses, types);
#endif
}

_Static_assert(sizeof(MPI_Count) == 8 && sizeof(MPI_Aint) == 8, "contents.rs holds these in i64");

/* As CLASSES in capi/fortran.rs, and the constants of the Fortran module. */
enum handle_class { DATATYPE_CLASS, OP_CLASS, COMM_CLASS };

/* MPICH converts any integer, but keeps the class of a handle in bits 26 to 29, and zero above them only in the null
 * handle. Open MPI converts an unknown integer to a null pointer. */
#ifdef MPICH_VERSION
#define IS_HANDLE(h, null) ((h) == (null) || ((((h) ^ (null)) & 0x3c000000) == 0 && (unsigned)(h) >> 30 != 0))
#else
#define IS_HANDLE(h, null) ((h) != 0)
#endif
#define STORE_HANDLE(type, converted, null) (*(type *)handle = converted, IS_HANDLE(*(type *)handle, null))

_Bool sfpack_shim_from_fortran(int handle_class, int value, void *handle) {
  switch (handle_class) {
  case DATATYPE_CLASS: return STORE_HANDLE(MPI_Datatype, MPI_Type_f2c(value), MPI_DATATYPE_NULL);
  case OP_CLASS: return STORE_HANDLE(MPI_Op, MPI_Op_f2c(value), MPI_OP_NULL);
  case COMM_CLASS: return STORE_HANDLE(MPI_Comm, MPI_Comm_f2c(value), MPI_COMM_NULL);
  default: return 0;
  }
}

int sfpack_shim_type_to_fortran(MPI_Datatype handle) { return (int)MPI_Type_c2f(handle); }
