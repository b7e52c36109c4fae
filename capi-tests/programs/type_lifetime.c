/* Plans give their memory back, serve several threads at once, and outlive their datatypes and MPI. */
#include <pthread.h>

#include "type_maps.h"

enum { THREADS = 8, TYPES = 24 };

static void create_use_and_free(void) {
  static int round;
  int stride = 2 + round++ % 7, data[32], packed[3];
  for (int i = 0; i < (int)LENGTH(data); i++) data[i] = round + i;
  sfpack_plan plan = plan_and_release(strided(3, 1, stride, MPI_INT));
  CALL(sfpack_plan_pack(plan, data, 1, packed, sizeof packed, &(int64_t){0}));
  CHECK(packed[2] == round + 2 * stride);
  CALL(sfpack_plan_destroy(&plan));
}

/* A call that did more work with each round would allocate more. */
static long allocations_of_a_round(void) {
  long before = heap_allocations();
  for (int i = 0; i < 7; i++) create_use_and_free();
  return heap_allocations() - before;
}

static MPI_Datatype inner_type;

/* Decoding gets handles of the inner types, and must free all but the predefined ones. */
static void plan_and_compare_a_wrapper(void) {
  MPI_Datatype wrapper;
  MPI_Type_contiguous(1, inner_type, &wrapper);
  int matches;
  CALL(sfpack_type_same_signature(wrapper, 1, inner_type, 1, &matches));
  CHECK(matches);
  sfpack_plan plan = plan_and_release(wrapper);
  CALL(sfpack_plan_destroy(&plan));
}

static void nests_do_not_leak(void) {
  for (int seed = 0; seed < 28; seed++) {
    random_seed((uint64_t)seed);
    TypeMap map = random_nest(seed % 4, 40, seed % 3 ? NULL : &f90_scalars()[seed / 4]);
    inner_type = map.type = duplicate(duplicate(map.type));
    CHECKF(!leaks(plan_and_compare_a_wrapper, 200), "%s leaks", map.name);
    map_free(&map);
  }
}

static void plan_a_refused_type(void) {
  MPI_Datatype type = resized(strided(2, 1, 2, MPI_INT), 0, INT64_C(1) << 61);
  sfpack_plan plan;
  FAILS(PETSC_ERR_INT_OVERFLOW, "2^60", sfpack_plan_create(type, &plan));
  release(type);
}

static TypeMap maps[TYPES];
static TypeStream streams[TYPES];
static sfpack_plan one_per_thread;
static pthread_barrier_t barrier;

static void use(const TypeStream *stream) {
  check_queries(stream);
  check_moves(stream, OP(INSERT) | OP(ADD) | OP(MAXLOC));
  check_copy(stream, stream);
}

/* The threads own interleaved elements of one array. A move that wrote back a gap would undo another's. */
static void share_an_array(size_t thread) {
  enum { COUNT = 200, ROUNDS = 20000 };
  static int counters[THREADS * COUNT];
  int ones[COUNT], packed[COUNT], *mine = counters + thread;
  FOR_EACH(int, one, ones) *one = 1;
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < ROUNDS; i++) {
    CALL(sfpack_plan_reduce_range(one_per_thread, MPI_SUM, mine, COUNT, ones, 0, sizeof ones));
    CALL(sfpack_plan_pack_range(one_per_thread, mine, COUNT, packed, 0, sizeof packed));
    CALL(sfpack_plan_unpack_range(one_per_thread, mine, COUNT, packed, 0, sizeof packed));
  }
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < COUNT; i++) CHECK(mine[THREADS * i] == ROUNDS);
}

static void *work(void *argument) {
  random_seed((size_t)argument);
  FOR_EACH(TypeStream, stream, streams) {
    pthread_barrier_wait(&barrier);
    use(stream);
  }
  share_an_array((size_t)argument);
  return NULL;
}

static void calls_that_need_mpi_are_refused(void) {
  sfpack_plan plan = NULL;
  int matches = -1;
  FAILS(PETSC_ERR_ORDER, "MPI", sfpack_plan_create(MPI_INT, &plan));
  FAILS(PETSC_ERR_ORDER, "MPI", sfpack_type_same_map(MPI_INT, MPI_INT, &matches));
  FAILS(PETSC_ERR_ORDER, "MPI", sfpack_type_same_signature(MPI_INT, 1, MPI_INT, 1, &matches));
  CHECK(!plan && matches == -1);
}

int main(void) {
  calls_that_need_mpi_are_refused();
  test_begin();
  CHECK(!leaks(plan_a_refused_type, 500));
  CHECK(!leaks(create_use_and_free, 100));
  long early = allocations_of_a_round(), bytes = heap_bytes();
  for (int i = 0; i < 100000; i++) create_use_and_free();
  CHECK(allocations_of_a_round() <= early && heap_bytes() - bytes < 4096);
  nests_do_not_leak();

  for (int i = 0; i < TYPES; i++) {
    random_seed((uint64_t)i);
    maps[i] = random_list(50, random_nest(i % 2, 4, i % 3 ? random_scalar() : NULL));
    streams[i] = stream_of(&maps[i], 2);
    release(maps[i].type);
  }
  one_per_thread = plan_and_release(resized(MPI_INT, 0, THREADS * sizeof(int)));
  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
  FOR_EACH(pthread_t, thread, threads) pthread_join(*thread, NULL);
  CALL(sfpack_plan_destroy(&one_per_thread));
  MPI_Finalize();

  begin_silence();
  calls_that_need_mpi_are_refused();
  FOR_EACH(TypeStream, stream, streams) {
    use(stream);
    stream_free(stream);
  }
  end_silence();
  return test_end();
}
