/* Several threads on the same links and plans. MPI allows only the main thread to call it. */
#include <pthread.h>
#include <stdio.h>

#include "support.h"

enum { THREADS = 8, ROUNDS = 60 };

static Unit units[5];
static List lists[ROUNDS];
static pthread_barrier_t barrier;

/* Each plan is new to every unit, so that the threads race to prepare it. */
static void share_plans(size_t thread) {
  FOR_EACH(List, list, lists) {
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < LENGTH(units); i++) {
      check_kernels(&units[(i + thread / 2) % LENGTH(units)], OP(INSERT) | OP(ADD) | OP(MAXLOC), list);
    }
  }
}

/* The threads own interleaved elements of one array. A kernel that wrote back a gap would undo another's sums. */
static void share_an_array(size_t thread) {
  enum { COUNT = 200, SUMS = 50000 };
  static int counters[THREADS * COUNT];
  PetscInt idx[COUNT];
  int ones[COUNT];
  for (PetscInt i = 0; i < COUNT; i++) {
    idx[i] = THREADS * i + (PetscInt)thread;
    ones[i] = 1;
  }
  List list = {.count = COUNT, .idx = idx, .ranks = 1, .ends = (PetscInt[]){COUNT}};
  list.plan = plan_of(&list, 0);
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < SUMS; i++) CALL(run_kernel(&units[0], UNPACK, ADD, &list, list.plan, counters, ones));
  pthread_barrier_wait(&barrier);
  FOR_EACH(PetscInt, index, idx) CHECK(counters[*index] == SUMS);
  CALL(PetscSFPackOptDestroy(&list.plan));
}

static void keep_own_message(size_t thread) {
  PetscInt count = -1000 - (PetscInt)thread;
  char number[16], data;
  snprintf(number, sizeof number, "%d", (int)count);
  CHECK(!strcmp(sfpack_last_error(), ""));
  CHECK(units[0].table->Pack(count, NULL, units[0].link, NULL, &data, &data) == PETSC_ERR_ARG_OUTOFRANGE);
  pthread_barrier_wait(&barrier);
  CHECK(strstr(sfpack_last_error(), number));
}

static void *work(void *argument) {
  size_t thread = (size_t)argument;
  random_seed(thread + 1);
  FOR_EACH(Unit, unit, units) check_table(unit);
  share_plans(thread);
  share_an_array(thread);
  keep_own_message(thread);
  return NULL;
}

int main(void) {
  test_begin();
  units[0] = unit_block(scalar_of(MPI_INT), 1);
  units[1] = unit_block(scalar_of(MPI_DOUBLE), 3);
  units[2] = unit_block(scalar_of(MPI_FLOAT), 7);
  units[3] = unit_block(scalar_of(MPI_DOUBLE_INT), 1);
  units[4] = unit_block(scalar_of(MPI_CHAR), 1);
  const Pattern *pattern = patterns;
  FOR_EACH(List, list, lists) {
    if (!pattern->name) pattern = patterns;
    *list = list_of(pattern++->name, 200);
  }

  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (size_t i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
  FOR_EACH(pthread_t, thread, threads) pthread_join(*thread, NULL);

  FOR_EACH(List, list, lists) list_free(list);
  FOR_EACH(Unit, unit, units) unit_free(unit);
  return test_end();
}
