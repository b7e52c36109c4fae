/* What can be measured, and the drawing of a balanced sample from it. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include <mpi.h>

#include "harness/options.h"
#include "harness/report.h"
#include "layout.h"

typedef enum { F64, F32, I32, I64, COMPLEX, INT_PAIR, TYPE_COUNT } TypeId;

typedef struct {
  const char *name, *in_c;
  size_t size;
  MPI_Datatype datatype;
  bool petsc_reduces; /* PETSc's real build with 32-bit indices has arithmetic kernels for it */
} Type;

typedef enum { PACK, UNPACK, FETCH } Motion;

typedef struct {
  const char *name, *hand_macro;
  Motion motion;
  MPI_Op mpi_op;
  unsigned types; /* a bit for each TypeId */
  bool spot_check;
  bool diverges; /* repeated calls would run into infinities or subnormal numbers */
} Op;

typedef struct {
  const Op *op;
  TypeId type;
  int block;
  const char *block_name;
  Layout layout;
  uint64_t seed; /* for the values and the arrays' alignment */
} Case;

extern const Type TYPES[TYPE_COUNT];

/* The labels that name_case sets. */
enum { CASE_LABEL_COUNT = 5 };
extern const char *const CASE_LABELS[CASE_LABEL_COUNT];

/* A longer sample from the same seed and filters starts with the shorter one. The caller frees it. */
Case *draw_cases(const Options *, int count, bool only_with_petsc_kernel);

size_t unit_bytes(const Case *);
bool petsc_has_kernel(const Case *);
void name_case(const Case *, size_t touched_bytes, Row *);

#endif
