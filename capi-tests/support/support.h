/* What the test programs share. They reach the library only through sfpack.h. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <sfpack.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define FOR_EACH(type, item, array) for (type *item = (array); item < (array) + LENGTH(array); item++)

/* check.c: checks that report and carry on. */

#define CHECKF(condition, ...) ((condition) ? check_passed() : check_failed(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECKF(condition, "%s", #condition)
/* A library call that must succeed; the program ends if it does not. */
#define CALL(call)                                                    \
  do {                                                                \
    PetscErrorCode call_code = call;                                  \
    if (call_code) call_failed(call_code, #call, __FILE__, __LINE__); \
  } while (0)
/* A library call that must return `code` and leave a new message that contains `words`. */
#define FAILS(code, words, call) (forget_last_error(), check_refusal(call, code, words, #call, __FILE__, __LINE__))

void check_passed(void);
void check_failed(const char *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
_Noreturn void call_failed(PetscErrorCode code, const char *call, const char *file, int line);
void check_refusal(PetscErrorCode code, PetscErrorCode wanted, const char *words, const char *call, const char *file,
                   int line);
void forget_last_error(void);
void skip(const char *what, const char *why);
/* Between these two, anything that the library writes to stdout or stderr is a failure. */
void begin_silence(void);
void end_silence(void);
/* A number from the environment. */
int setting(const char *name, int otherwise);
/* Starts MPI, and checks that the level which runs is the one that the harness expects. */
void test_begin(void);
/* Ends MPI if it still runs, prints the closing line, and gives the exit status. */
int test_end(void);

/* random.c: each thread has its own seeded sequence. */

void random_seed(uint64_t seed);
uint64_t random_bits(void);
PetscInt random_below(PetscInt limit);
void random_bytes(void *bytes, size_t size);

/* heap.c: the calling thread's use of malloc, the library's and MPI's included. */

long heap_allocations(void);
long heap_bytes(void);
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
/* Its allocator cannot be made to fail, and prints when it does. */
#define IS_SANITISED true
#define MAY_LEAK(call) (__lsan_disable(), call, __lsan_enable())
#else
#define IS_SANITISED false
#define MAY_LEAK(call) call
#endif
/* Lets `after` more of the library's allocations succeed, and fails the next `count`. */
void heap_fail(long after, long count);
/* Ends that, and says whether any has failed. */
bool heap_recover(void);
/* Whether the heap keeps growing when `round` is repeated. A leaked MPI handle shows here too. */
bool leaks(void (*round)(void), int rounds);
/* `leaks` runs these first, to fill MPI's pools and the library's tables. */
enum { WARM_UP_ROUNDS = 20 };

/* scalars.c: the predefined types, and C's own arithmetic on each. */

typedef enum { INSERT, ADD, MULT, MAX, MIN, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC, OP_COUNT } Op;
typedef unsigned OpSet;
#define OP(op) (1u << (op))
#define LOC_OPS (OP(MAXLOC) | OP(MINLOC))

typedef struct {
  size_t extent;
  /* The bytes that are not padding: the value at 0 and, in a pair, the index. */
  size_t value_size, index_offset, index_size;
  OpSet ops;
  /* *u = op(*u, *p). An integer takes Maxloc and Minloc on itself and the integer after it. */
  void (*combine)(Op op, void *u, const void *p);
  /* A random value that is hard on `op`. */
  void (*draw)(Op op, void *value);
} Arithmetic;

typedef struct {
  const char *name;
  MPI_Datatype type;
  const Arithmetic *arithmetic;
} Scalar;

/* Every predefined type that this MPI has; a null name ends the list. */
const Scalar *all_scalars(void);
const Scalar *scalar_of(MPI_Datatype type);
/* Makes the NaNs of a REAL*16 or COMPLEX*32 value all alike, and leaves other types alone. Their sums and products
 * are library routines, and gcc's and Rust's give a NaN different signs, as IEEE 754 allows. */
void unify_software_nans(const Arithmetic *arithmetic, void *value);

/* units.c: a datatype with its link and its type map, which the test spells out itself. */

typedef struct {
  ptrdiff_t offset;
  const Arithmetic *arithmetic;
} Element;

typedef struct {
  char name[96];
  PetscSFPack link;
  const PetscSFPackOps *table;
  OpSet ops;
  ptrdiff_t extent;
  /* The elements lie in bytes [low, high). */
  ptrdiff_t low, high;
  int length;
  Element elements[128];
} Unit;

/* Sets up a link for `type`, and frees `type` unless it is predefined. The type map starts empty. */
Unit unit_of(const char *name, MPI_Datatype type);
/* Adds `count` adjacent elements of a predefined type to the type map. */
void unit_add(Unit *unit, ptrdiff_t offset, int count, MPI_Datatype scalar);
/* contiguous(count, scalar), or the scalar itself for a count of 1. */
Unit unit_block(const Scalar *scalar, int count);
void unit_free(Unit *unit);

MPI_Datatype contiguous(int count, MPI_Datatype inner);
MPI_Datatype duplicate(MPI_Datatype inner);
MPI_Datatype resized(MPI_Datatype inner, MPI_Aint lower_bound, MPI_Aint extent);
MPI_Datatype strided(int count, int length, int stride, MPI_Datatype inner);
/* The four above free `inner` through this, so that their calls nest. It spares predefined types. */
void release(MPI_Datatype type);

/* lists.c: index lists, split among ranks. */

typedef struct {
  const char *name;
  PetscInt count;
  /* Null stands for 0, 1, 2, ... */
  PetscInt *idx;
  PetscInt ranks;
  /* Rank r has idx[ends[r - 1] .. ends[r]). */
  PetscInt *ends;
  PetscSFPackOpt plan;
} List;

typedef struct {
  const char *name;
  /* Whether a plan of constant size can describe it. */
  bool regular;
  void (*write)(List *list, PetscInt count);
} Pattern;

/* A null name ends the list. */
extern const Pattern patterns[];

/* About `count` indices, and their plan. */
List list_of(const char *pattern, PetscInt count);
List list_without_indices(PetscInt count);
/* A new plan, made from a copy of the list in which the first rank starts at offset `start`. */
PetscSFPackOpt plan_of(const List *list, PetscInt start);
void list_free(List *list);

/* kernels.c: the library's kernels against the plain loop. */

typedef enum { PACK, UNPACK, FETCH } Direction;

const char *op_name(Op op);
MPI_Op mpi_op(Op op);
PetscSFUnpackFn unpack_entry(const PetscSFPackOps *table, Op op);
PetscSFFetchFn fetch_entry(const PetscSFPackOps *table, Op op);
PetscErrorCode run_kernel(const Unit *, Direction, Op, const List *, PetscSFPackOpt plan, void *data, void *packed);
void run_plain_loop(const Unit *, Direction, Op, const List *, void *data, void *packed);
/* Draws every element of `count` units, and leaves the holes as they are. */
void draw_units(const Unit *unit, Op op, PetscInt count, void *units);

/* The table and the getters have exactly the operations of `unit->ops`. */
void check_table(const Unit *unit);
/* Every byte equals the plain loop's, with the list's plan and without. The arrays lie against guard pages. */
void check_kernel(const Unit *unit, Direction direction, Op op, const List *list);
/* The same for Pack, and for each of `ops` that the unit has, as unpack and as fetch. */
void check_kernels(const Unit *unit, OpSet ops, const List *list);

#endif
