/* The errors of docs/forest.md, on two or more ranks. */
#include "forest_test.h"

#define INDICES(...) ((PetscInt[]){__VA_ARGS__})
#define RANKS(...) ((int[]){__VA_ARGS__})

static sfpack_forest forest;

/* The last rank makes the mistake, `finder` gets `code`, and the others hear of it. */
#define FAILS_EVERYWHERE(finder, code, words, bad_call)                                                 \
  do {                                                                                                  \
    FAILS(my_rank == (finder) ? code : PETSC_ERR_ARG_WRONG, words, my_rank == last ? bad_call : good()); \
    if (my_rank != (finder)) CHECK(strstr(sfpack_last_error(), (finder) ? last_name : "rank 0"));       \
    CHECK(!forest);                                                                                     \
  } while (0)
#define PAIRS(...) sfpack_forest_create(MPI_COMM_WORLD, __VA_ARGS__)
#define GLOBAL(...) sfpack_forest_create_global(MPI_COMM_WORLD, __VA_ARGS__)

static PetscErrorCode good_pairs(void) { return PAIRS(2, 1, NULL, RANKS(0), INDICES(1), &forest); }
static PetscErrorCode good_global(void) { return GLOBAL(2, 1, NULL, INDICES(1), &forest); }
static PetscErrorCode good_global_on_last(void) { return GLOBAL(2, 1, NULL, INDICES(2 * rank_count - 1), &forest); }

static void bad_graphs(void) {
  const int last = rank_count - 1, range = PETSC_ERR_ARG_OUTOFRANGE, null = PETSC_ERR_ARG_NULL;
  char last_name[] = {'r', 'a', 'n', 'k', ' ', (char)('0' + last), 0};
  PetscErrorCode (*good)(void) = good_pairs;
  FAILS_EVERYWHERE(last, range, "no rank", PAIRS(2, 1, NULL, RANKS(rank_count), INDICES(0), &forest));
  FAILS_EVERYWHERE(last, range, "no rank -1", PAIRS(2, 2, NULL, RANKS(0, -1), INDICES(0, 0), &forest));
  FAILS_EVERYWHERE(0, range, "root 2", PAIRS(2, 1, NULL, RANKS(0), INDICES(2), &forest));
  FAILS_EVERYWHERE(0, range, "root -1", PAIRS(2, 1, NULL, RANKS(0), INDICES(-1), &forest));
  FAILS_EVERYWHERE(last, range, "root 2", PAIRS(2, 1, NULL, RANKS(last), INDICES(2), &forest));
  FAILS_EVERYWHERE(last, range, "root_count", PAIRS(-1, 0, NULL, NULL, NULL, &forest));
  FAILS_EVERYWHERE(last, range, "leaf_count", PAIRS(2, -1, NULL, NULL, NULL, &forest));
  FAILS_EVERYWHERE(last, range, "position -3", PAIRS(2, 1, INDICES(-3), RANKS(0), INDICES(0), &forest));
  FAILS_EVERYWHERE(last, null, "ranks", PAIRS(2, 1, NULL, NULL, INDICES(0), &forest));
  FAILS_EVERYWHERE(last, null, "indices", PAIRS(2, 1, NULL, RANKS(0), NULL, &forest));
  FAILS_EVERYWHERE(last, null, "forest", PAIRS(2, 1, NULL, RANKS(0), INDICES(0), NULL));
  good = good_global;
  FAILS_EVERYWHERE(last, range, "global root", GLOBAL(2, 1, NULL, INDICES(2 * rank_count), &forest));
  FAILS_EVERYWHERE(last, range, "global root -1", GLOBAL(2, 1, NULL, INDICES(-1), &forest));
  FAILS_EVERYWHERE(last, null, "indices", GLOBAL(2, 1, NULL, NULL, &forest));
  /* The ranks that refer to the last one's roots are not to blame. */
  good = good_global_on_last;
  FAILS_EVERYWHERE(last, range, "leaf_count", GLOBAL(2, -1, NULL, NULL, &forest));
}

/* On rank 0 alone. */
static void bad_lists(void) {
#define LISTS(tag, ...) sfpack_forest_create_from_lists(MPI_COMM_WORLD, tag, __VA_ARGS__, &forest)
#define NONE 0, NULL, NULL, NULL
  const int range = PETSC_ERR_ARG_OUTOFRANGE;
  FAILS(range, "no rank", LISTS(0, 2, 1, RANKS(rank_count), INDICES(0, 1), INDICES(0), NONE));
  FAILS(range, "root 2", LISTS(0, 2, 1, RANKS(1), INDICES(0, 1), INDICES(2), NONE));
  FAILS(range, "position -1", LISTS(0, 2, NONE, 1, RANKS(1), INDICES(0, 1), INDICES(-1)));
  FAILS(range, "root_count", LISTS(0, -2, NONE, NONE));
  FAILS(range, "leaf_lists", LISTS(0, 2, NONE, -1, NULL, NULL, NULL));
  FAILS(range, "offsets", LISTS(0, 2, 2, RANKS(0, 1), INDICES(0, 2, 1), INDICES(0, 1), NONE));
  FAILS(range, "offsets", LISTS(0, 2, 1, RANKS(1), INDICES(-1, 1), INDICES(0), NONE));
  FAILS(range, "tag", LISTS(-1, 2, NONE, NONE));
  FAILS(range, "tag", LISTS(INT32_MAX, 2, NONE, NONE));
  FAILS(PETSC_ERR_ARG_NULL, "root_indices", LISTS(0, 2, 1, RANKS(1), INDICES(0, 1), NULL, NONE));
  FAILS(PETSC_ERR_ARG_WRONG, "two root lists", LISTS(0, 2, 2, RANKS(1, 1), INDICES(0, 1, 2), INDICES(0, 1), NONE));
  FAILS(PETSC_ERR_ARG_SIZ, "itself", LISTS(0, 2, 1, RANKS(0), INDICES(0, 1), INDICES(0), NONE));
  CHECK(!forest);
}

static void bad_communicators(void) {
  FAILS(PETSC_ERR_ARG_WRONG, "null", sfpack_forest_create(MPI_COMM_NULL, 0, 0, NULL, NULL, NULL, &forest));
  FAILS(PETSC_ERR_ARG_WRONG, "null", sfpack_forest_create_from_lists(MPI_COMM_NULL, 0, 0, NONE, NONE, &forest));
  FAILS(PETSC_ERR_ARG_WRONG, "null", sfpack_comm_share_memory(MPI_COMM_NULL));
  MPI_Comm half, both, fresh;
  MPI_Comm_split(MPI_COMM_WORLD, my_rank > 0, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, my_rank == 0, 0, &both);
  FAILS(PETSC_ERR_SUP, "intercommunicator", sfpack_forest_create(both, 0, 0, NULL, NULL, NULL, &forest));
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);

  MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
  const char *const variables[] = {"SFPACK_SHARED_MEMORY", "SFPACK_SHARED_RANKS"};
  FOR_EACH(const char *const, variable, variables) {
    char *before = strdup(getenv(*variable) ? getenv(*variable) : "");
    if (my_rank == 1) setenv(*variable, "-1", true);
    FAILS(PETSC_ERR_ARG_WRONG, *variable, sfpack_forest_create(fresh, 0, 0, NULL, NULL, NULL, &forest));
    setenv(*variable, before, true);
    free(before);
  }
  CALL(sfpack_forest_create(fresh, 0, 0, NULL, NULL, NULL, &forest));
  CALL(sfpack_forest_destroy(&forest));
  MPI_Comm_free(&fresh);
}

/* Only rank 0 errs, and the exchange then goes on as if it had not. */
static void refused_calls(void) {
  const int state = PETSC_ERR_ARG_WRONGSTATE, null = PETSC_ERR_ARG_NULL, wrong = PETSC_ERR_ARG_WRONG;
  Graph ring = chain_graph(2, true);
  forest = forest_of(&ring, FROM_PAIRS, MPI_COMM_WORLD);
  for (int use = 0; use < SETTLED; use++) {
    Trial trial = trial_of(&ring, BCAST, INSERT, shapes, false);
    char *roots = trial.arrays[ROOTS], *leaves = trial.arrays[LEAVES];
    if (my_rank == 0) {
      FAILS(wrong, "op is null", sfpack_forest_bcast_begin(forest, MPI_DOUBLE, roots, leaves, MPI_OP_NULL));
      FAILS(wrong, "MPI_NO_OP", sfpack_forest_reduce_begin(forest, MPI_DOUBLE, leaves, roots, MPI_NO_OP));
      FAILS(PETSC_ERR_SUP, "", sfpack_forest_reduce_begin(forest, MPI_DOUBLE, leaves, roots, MPI_BAND));
      FAILS(wrong, "", sfpack_forest_bcast_begin(forest, MPI_DATATYPE_NULL, roots, leaves, MPI_REPLACE));
      FAILS(null, "roots", sfpack_forest_bcast_begin(forest, MPI_DOUBLE, NULL, leaves, MPI_REPLACE));
      FAILS(null, "leaves", sfpack_forest_gather_begin(forest, MPI_DOUBLE, NULL, roots));
      FAILS(null, "fetched", sfpack_forest_fetch_begin(forest, MPI_DOUBLE, roots, leaves, NULL, MPI_SUM));
      FAILS(null, "forest", sfpack_forest_bcast_begin(NULL, MPI_DOUBLE, roots, leaves, MPI_REPLACE));
      FAILS(state, "begun", sfpack_forest_bcast_end(forest, MPI_DOUBLE, roots, leaves, MPI_REPLACE));
      FAILS(PETSC_ERR_ARG_OUTOFRANGE, "root 2", sfpack_forest_replace_roots(forest, 2, 2, INDICES(0, 2)));
      FAILS(PETSC_ERR_ARG_SIZ, "", sfpack_forest_replace_roots(forest, 2, 1, INDICES(0)));
      FAILS(wrong, "side", sfpack_forest_get_sizes(forest, 2, RANKS(0), INDICES(0)));
    }
    trial_begin(&trial, forest);
    if (my_rank == 0) {
      FAILS(state, "begun", sfpack_forest_bcast_end(forest, MPI_FLOAT, roots, leaves, MPI_REPLACE));
      FAILS(state, "begun", sfpack_forest_bcast_end(forest, MPI_DOUBLE, roots, roots, MPI_REPLACE));
      FAILS(state, "begun", sfpack_forest_bcast_end(forest, MPI_DOUBLE, roots, leaves, MPI_SUM));
      FAILS(state, "begun", sfpack_forest_scatter_end(forest, MPI_DOUBLE, roots, leaves));
      FAILS(state, "not ended", sfpack_forest_replace_roots(forest, 2, 2, INDICES(1, 0)));
      FAILS(state, "not ended", sfpack_forest_destroy(&forest));
    }
    trial_end(&trial, forest);
  }
  CALL(sfpack_forest_destroy(&forest));
  graph_free(&ring);
}

/* Rank 0 only receives, and has another unit than the doubles of the rest. */
static void wrong_length(bool settles, MPI_Datatype own_unit, PetscErrorCode code) {
  Graph chain = chain_graph(2, false);
  forest = forest_of(&chain, FROM_PAIRS, MPI_COMM_WORLD);
  if (settles) settle(&chain, forest);
  static double roots[2], leaves[6];
  MPI_Datatype unit = my_rank ? MPI_DOUBLE : own_unit;
  CALL(sfpack_forest_bcast_begin(forest, unit, roots, leaves, MPI_REPLACE));
  if (my_rank) {
    CALL(sfpack_forest_bcast_end(forest, unit, roots, leaves, MPI_REPLACE));
  } else {
    FAILS(code, "", sfpack_forest_bcast_end(forest, unit, roots, leaves, MPI_REPLACE));
    FAILS(PETSC_ERR_ARG_WRONGSTATE, "destroyed", sfpack_forest_bcast_begin(forest, unit, roots, leaves, MPI_REPLACE));
  }
  CALL(sfpack_forest_destroy(&forest));
  graph_free(&chain);
}

static void lists_of_two_lengths(void) {
  if (my_rank > 1) return;
  CALL(my_rank ? LISTS(0, 2, 1, RANKS(0), INDICES(0, 1), INDICES(0), NONE)
               : LISTS(0, 0, NONE, 1, RANKS(1), INDICES(0, 2), INDICES(0, 1)));
  static int roots[2], leaves[2];
  CALL(sfpack_forest_bcast_begin(forest, MPI_INT, roots, leaves, MPI_REPLACE));
  if (my_rank) CALL(sfpack_forest_bcast_end(forest, MPI_INT, roots, leaves, MPI_REPLACE));
  else FAILS(PETSC_ERR_ARG_SIZ, "4 bytes, not 8", sfpack_forest_bcast_end(forest, MPI_INT, roots, leaves, MPI_REPLACE));
  CALL(sfpack_forest_destroy(&forest));
}

void test_errors(void) {
  begin_silence();
  bad_graphs();
  if (my_rank == 0) bad_lists();
  bad_communicators();
  refused_calls();
  /* A forest that fails in mid-exchange keeps the memory that MPI may still use. */
  MAY_LEAK(lists_of_two_lengths());
  end_silence();
#ifdef MPICH_VERSION
  /* MPICH 4.0 gives the error of any request to this handler. */
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
#endif
  bool shares = setting("EXPECTED_GROUP", MOST_RANKS) > 1;
  for (int settles = 0; settles < 2; settles++) {
    MAY_LEAK(wrong_length(settles, MPI_C_DOUBLE_COMPLEX, PETSC_ERR_ARG_SIZ));
    MAY_LEAK(wrong_length(settles, MPI_FLOAT, settles && shares ? PETSC_ERR_ARG_SIZ : PETSC_ERR_MPI));
  }
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}
