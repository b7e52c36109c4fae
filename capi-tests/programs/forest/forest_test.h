/* What the tests of star forests share. All ranks draw the same random numbers, so each knows the whole graph. */
#ifndef FOREST_TEST_H
#define FOREST_TEST_H

#include "support.h"

/* By `SETTLED` uses in each direction, a forest has its plans and its lasting transport. */
enum { MOST_RANKS = 32, SETTLED = 12 };

/* A whole operation. */
#define RUN(name, ...)                               \
  do {                                               \
    CALL(sfpack_forest_##name##_begin(__VA_ARGS__)); \
    CALL(sfpack_forest_##name##_end(__VA_ARGS__));   \
  } while (0)

/* spy.c: how many sends, and persistent receives, this rank has started. */

extern long mpi_transfers;

/* main.c */

extern int my_rank, rank_count;

/* graphs.c */

typedef struct {
  int leaf_rank, root_rank;
  /* `gathered` is the edge's entry in a gathered array. */
  PetscInt leaf, root, gathered;
} Edge;

typedef struct {
  /* The lengths of each rank's arrays. */
  PetscInt roots[MOST_RANKS], leaves[MOST_RANKS], gathered[MOST_RANKS];
  /* By the rank of the leaf, and then in the order in which that rank gives them. */
  Edge *edges;
  int edge_count;
} Graph;

typedef enum { FROM_PAIRS, FROM_GLOBAL, FROM_LISTS, WAY_COUNT } Way;

/* Two ranks have up to `scale` edges each way. */
Graph random_graph(PetscInt scale);
/* Each rank has `count` leaves, two entries apart, on the next rank's roots. Unless `is_closed`, the last has none. */
Graph chain_graph(PetscInt count, bool is_closed);
void graph_free(Graph *graph);
sfpack_forest forest_of(const Graph *graph, Way way, MPI_Comm comm);

/* queries.c */

typedef struct {
  int count, ranks[MOST_RANKS];
  PetscInt offsets[MOST_RANKS + 1], *indices;
} Lists;

/* This rank's side of a graph. If `is_tidy`, ranks ascend and no list is empty; otherwise neither holds. */
Lists lists_of(const Graph *graph, int side, bool is_tidy);
void check_lists_and_degrees(const Graph *graph, sfpack_forest forest);
/* Ranks in one group of EXPECTED_GROUP share memory, and others do not. A group of 0 allows either. */
void check_transports(sfpack_forest forest);

/* shapes.c: units. */

typedef struct {
  Unit unit;
  MPI_Datatype type;
  /* Shapes with one signature are adjacent: these are the first, and how many there are. */
  int first_alike, alike;
} Shape;

extern Shape shapes[];
extern int shape_count;
/* The first is MPI_DOUBLE. */
void shapes_begin(void);
void shapes_end(void);
const Shape *shape_named(const char *name);

/* An operation that does not commute, and mixes the elements of a unit. */
#define USER_OP OP_COUNT
extern MPI_Op user_op;
void apply_user_op(const Unit *unit, const char *incoming, char *target);

/* model.c: one operation, beside a serial model of all ranks. */

typedef enum { BCAST, REDUCE, FETCH_AND_OP, GATHER, SCATTER, KIND_COUNT } Kind;
typedef enum { ROOTS, LEAVES, FETCHED, ROLE_COUNT } Role;

typedef struct {
  Kind kind;
  Op op;
  const Shape *shape;
  size_t size;
  /* Whole allocations, of which several may be one, and the arguments that point into them. */
  char *live[ROLE_COUNT], *expected[ROLE_COUNT], *arrays[ROLE_COUNT];
} Trial;

/* If `varies`, ranks may use other shapes of that signature, null arrays, and one array in several roles. */
Trial trial_of(const Graph *graph, Kind kind, Op op, const Shape *shape, bool varies);
Trial random_trial(const Graph *graph);
void trial_begin(const Trial *trial, sfpack_forest forest);
/* Compares every byte, and frees the trial. */
void trial_end(Trial *trial, sfpack_forest forest);
/* A whole operation on doubles, which sums where it can. */
void check_operation(const Graph *graph, sfpack_forest forest, Kind kind);
/* Uses the forest until it has settled. */
void settle(const Graph *graph, sfpack_forest forest);

/* The parts that the command line can name. */

void test_random(void), test_edges(void), test_waiting(void), test_errors(void);
void test_lifetime(void), test_leases(void), test_finalize(void), test_memory(void), test_killed(void);
void test_large(void), test_huge(void), test_share(void), test_fill(void);

#endif
