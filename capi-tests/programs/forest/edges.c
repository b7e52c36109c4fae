/* Inputs that have broken other implementations, with results worked out by hand. Each runs until it has settled. */
#include "forest_test.h"

#define HOLDS(array, ...) CHECK(!memcmp(array, (__typeof__(array)){__VA_ARGS__}, sizeof array))

/* Every rank has the same leaves, on the next rank. */
static sfpack_forest on_next_rank(PetscInt roots, PetscInt leaves, const PetscInt *positions, const PetscInt *indices) {
  int next = (my_rank + 1) % rank_count, ranks[] = {next, next, next, next};
  sfpack_forest forest;
  CALL(sfpack_forest_create(MPI_COMM_WORLD, roots, leaves, positions, ranks, indices, &forest));
  return forest;
}

/* Only the first and the last rank have edges. */
static void two_broadcasts_from_one_array(void) {
  bool owns = my_rank == 0, has_leaves = my_rank == rank_count - 1;
  PetscInt indices[] = {1, 0};
  sfpack_forest forest;
  CALL(sfpack_forest_create(MPI_COMM_WORLD, 2 * owns, 2 * has_leaves, NULL, (int[]){0, 0}, indices, &forest));
  for (int use = 0; use < SETTLED; use++) {
    int values[2] = {use, 7}, first[2] = {0, 0}, second[2] = {100, 200}, *roots = owns ? values : NULL;
    int *leaves[2] = {has_leaves ? first : NULL, has_leaves ? second : NULL};
    MPI_Op op = use % 3 ? MPI_REPLACE : MPI_SUM;
    for (int i = 0; i < 2; i++) CALL(sfpack_forest_bcast_begin(forest, MPI_INT, roots, leaves[i], op));
    for (int i = 0; i < 2; i++) {
      int which = (i + use) % 2, base = op == MPI_SUM ? 100 : 0;
      CALL(sfpack_forest_bcast_end(forest, MPI_INT, roots, leaves[which], op));
      if (has_leaves && which == 0) HOLDS(first, 7, use);
      if (has_leaves && which == 1) HOLDS(second, base + 7, 2 * base + use);
    }
  }
  CALL(sfpack_forest_destroy(&forest));
}

static void no_edges(void) {
  for (Way way = 0; way < WAY_COUNT; way++) {
    Graph graph = {0};
    sfpack_forest forest = forest_of(&graph, way, MPI_COMM_WORLD);
    for (int use = 0; use < SETTLED; use++) {
      RUN(bcast, forest, MPI_INT, NULL, NULL, MPI_REPLACE);
      RUN(reduce, forest, MPI_INT, NULL, NULL, MPI_SUM);
      RUN(fetch, forest, MPI_INT, NULL, NULL, NULL, MPI_SUM);
      RUN(gather, forest, MPI_INT, NULL, NULL);
      RUN(scatter, forest, MPI_INT, NULL, NULL);
    }
    check_lists_and_degrees(&graph, forest);
    CALL(sfpack_forest_destroy(&forest));
  }
}

static void leaves_far_apart(void) {
  sfpack_forest forest = on_next_rank(2, 2, (PetscInt[]){0, 10}, (PetscInt[]){0, 1});
  for (int use = 0; use < SETTLED; use++) {
    int roots[2] = {5, 6}, leaves[11] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    int fetched[11] = {0, -1, -2, -3, -4, -5, -6, -7, -8, -9, -10};
    RUN(bcast, forest, MPI_INT, roots, leaves, MPI_REPLACE);
    RUN(fetch, forest, MPI_INT, roots, leaves, fetched, MPI_SUM);
    HOLDS(leaves, 5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 6);
    HOLDS(fetched, 5, -1, -2, -3, -4, -5, -6, -7, -8, -9, 6);
    HOLDS(roots, 10, 12);
  }
  CALL(sfpack_forest_destroy(&forest));
}

static void repeated_destinations(void) {
  PetscInt distinct[] = {0, 1, 2, 3}, repeated[] = {0, 0, 1, 1};
  sfpack_forest to_roots = on_next_rank(2, 4, distinct, repeated), to_leaves = on_next_rank(4, 4, repeated, distinct);
  for (int use = 0; use < SETTLED; use++) {
    double values[4] = {1, 2, 3, 4}, roots[2] = {0, 0}, leaves[2] = {0, 0};
    RUN(reduce, to_roots, MPI_DOUBLE, values, roots, MPI_SUM);
    RUN(bcast, to_leaves, MPI_DOUBLE, values, leaves, MPI_SUM);
    HOLDS(roots, 3, 7);
    HOLDS(leaves, 3, 7);
  }
  CALL(sfpack_forest_destroy(&to_roots));
  CALL(sfpack_forest_destroy(&to_leaves));
}

static void keep_larger_triple(void *incoming, void *target, int *count, MPI_Datatype *type) {
  int size, (*from)[3] = incoming, (*to)[3] = target;
  MPI_Type_size(*type, &size);
  CHECK(size == sizeof *to);
  for (int i = 0; i < *count; i++) {
    if (from[i][0] > to[i][0]) memcpy(to[i], from[i], sizeof *to);
  }
}

/* Handles are freed and reused. */
static void units_of_three(void) {
  sfpack_forest forest = on_next_rank(2, 2, NULL, (PetscInt[]){1, 0});
  MPI_Op op;
  MPI_Op_create(keep_larger_triple, 0, &op);
  for (int use = 0; use < SETTLED; use++) {
    MPI_Datatype unit = contiguous(3, MPI_INT);
    MPI_Type_commit(&unit);
    int ints[6] = {5, 1, 9, 2, 8, 8}, triples[6] = {3, 0, 0, 4, 7, 7};
    RUN(reduce, forest, unit, triples, ints, op);
    HOLDS(ints, 5, 1, 9, 3, 0, 0);
    release(unit);

    unit = contiguous(3, MPI_DOUBLE);
    double reals[6] = {5, 1, 9, 2, 8, 8}, incoming[6] = {3, 0, 9, 4, 7, 7};
    RUN(reduce, forest, unit, incoming, reals, MPI_MIN);
    HOLDS(reals, 4, 1, 7, 2, 0, 8);
    release(unit);

    unit = contiguous(3, MPI_CHAR);
    char text[8] = "-------", letters[] = "abcdefg";
    RUN(bcast, forest, unit, letters, text, MPI_REPLACE);
    HOLDS(text, "defabc-");
    release(unit);

    unit = contiguous(0, MPI_INT);
    RUN(fetch, forest, unit, ints, reals, text, MPI_REPLACE);
    HOLDS(text, "defabc-");
    release(unit);
  }
  MPI_Op_free(&op);
  CALL(sfpack_forest_destroy(&forest));
}

static void two_forests_fill_one_array(void) {
  sfpack_forest even = on_next_rank(4, 2, (PetscInt[]){0, 2}, (PetscInt[]){0, 1});
  sfpack_forest odd = on_next_rank(4, 2, (PetscInt[]){1, 3}, (PetscInt[]){2, 3});
  for (int use = 0; use < SETTLED; use++) {
    int roots[4] = {1, 2, 3, use}, leaves[4] = {0};
    CALL(sfpack_forest_bcast_begin(my_rank % 2 ? odd : even, MPI_INT, roots, leaves, MPI_REPLACE));
    CALL(sfpack_forest_bcast_begin(my_rank % 2 ? even : odd, MPI_INT, roots, leaves, MPI_REPLACE));
    CALL(sfpack_forest_bcast_end(even, MPI_INT, roots, leaves, MPI_REPLACE));
    CALL(sfpack_forest_bcast_end(odd, MPI_INT, roots, leaves, MPI_REPLACE));
    HOLDS(leaves, 1, 3, 2, use);
  }
  CALL(sfpack_forest_destroy(&even));
  CALL(sfpack_forest_destroy(&odd));
}

/* Only even ranks replace their roots, once the lists have plans. */
static void replaced_roots(void) {
  sfpack_forest forest = on_next_rank(3, 3, NULL, (PetscInt[]){0, 1, 2});
  for (int use = 0; use < 2 * SETTLED; use++) {
    if (use == SETTLED && my_rank % 2 == 0) CALL(sfpack_forest_replace_roots(forest, 5, 3, (PetscInt[]){4, 0, 3}));
    int roots[5] = {10, 11, 12, 13, 14}, leaves[3], gathered[3], sent[3] = {1, 2, 3};
    RUN(bcast, forest, MPI_INT, roots, leaves, MPI_REPLACE);
    RUN(gather, forest, MPI_INT, sent, gathered);
    if (use >= SETTLED && (my_rank + 1) % rank_count % 2 == 0) HOLDS(leaves, 14, 10, 13);
    else HOLDS(leaves, 10, 11, 12);
    if (use >= SETTLED && my_rank % 2 == 0) HOLDS(gathered, 2, 3, 1);
    else HOLDS(gathered, 1, 2, 3);
  }
  CALL(sfpack_forest_destroy(&forest));
}

void test_edges(void) {
  two_broadcasts_from_one_array();
  no_edges();
  leaves_far_apart();
  repeated_destinations();
  units_of_three();
  two_forests_fill_one_array();
  replaced_roots();
}
