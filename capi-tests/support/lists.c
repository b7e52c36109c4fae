#include "support.h"

/* No pattern writes more indices, or more ranks, than this. */
static size_t capacity(PetscInt count) { return 2 * (size_t)count + 64; }

static void add(List *list, PetscInt index) { list->idx[list->count++] = index; }

static void end_rank(List *list) { list->ends[list->ranks++] = list->count; }

static void add_steps(List *list, PetscInt first, PetscInt step, PetscInt count) {
  for (PetscInt i = 0; i < count; i++) add(list, first + i * step);
}

static void add_runs(List *list, PetscInt first, PetscInt length, PetscInt step, PetscInt count) {
  for (PetscInt run = 0; run * length < count; run++) add_steps(list, first + run * step, 1, length);
}

static void shuffle(PetscInt *idx, PetscInt count) {
  for (PetscInt i = count - 1; i > 0; i--) {
    PetscInt j = random_below(i + 1), moved = idx[j];
    idx[j] = idx[i];
    idx[i] = moved;
  }
}

/* Sorted, with each index present at the given odds. */
static void add_subset(List *list, PetscInt first, int percent, PetscInt count) {
  for (PetscInt index = first; count > 0; index++) {
    if (random_below(100) >= percent) continue;
    add(list, index);
    count--;
  }
}

static void add_random_runs(List *list, PetscInt longest, PetscInt count) {
  while (list->count < count) {
    PetscInt length = 1 + random_below(longest), left = count - list->count;
    PetscInt next = list->count ? list->idx[list->count - 1] + 2 : 0;
    add_steps(list, next + random_below(9), 1, length < left ? length : left);
  }
}

static void one_run(List *list, PetscInt n) { add_steps(list, 5, 1, n); }
static void step_2(List *list, PetscInt n) { add_steps(list, 0, 2, n); }
static void step_3(List *list, PetscInt n) { add_steps(list, 1, 3, n); }
static void step_11(List *list, PetscInt n) { add_steps(list, 4, 11, n); }
static void reversed(List *list, PetscInt n) { add_steps(list, n - 1, -1, n); }
static void step_minus_3(List *list, PetscInt n) { add_steps(list, 3 * n, -3, n); }
static void one_index(List *list, PetscInt n) { add_steps(list, 7, 0, n); }
static void runs_of_3(List *list, PetscInt n) { add_runs(list, 2, 3, 5, n); }
static void falling_runs(List *list, PetscInt n) { add_runs(list, 4 * n, 2, -7, n); }
static void overlapping_runs(List *list, PetscInt n) { add_runs(list, 0, 5, 3, n); }
static void half_subset(List *list, PetscInt n) { add_subset(list, 3, 50, n); }
static void dense_subset(List *list, PetscInt n) { add_subset(list, 0, 90, n); }
static void sparse_subset(List *list, PetscInt n) { add_subset(list, 0, 10, n); }
static void short_runs(List *list, PetscInt n) { add_random_runs(list, 5, n); }
static void long_runs(List *list, PetscInt n) { add_random_runs(list, 60, n); }

static void box(List *list, PetscInt n) {
  for (PetscInt plane = 0; list->count < n; plane++) add_runs(list, 9 + 47 * plane, 4, 7, 12);
}

static void mirrored_box(List *list, PetscInt n) {
  for (PetscInt volume = 0; list->count < n; volume++) {
    for (PetscInt plane = 0; plane < 2; plane++) {
      for (PetscInt row = 2; row >= 0; row--) add_steps(list, 101 * volume + 43 * plane + 11 * row + 6, -2, 3);
    }
  }
}

static void transposed(List *list, PetscInt n) {
  for (PetscInt column = 0; column < 4; column++) add_steps(list, column, 4, (n + 3) / 4);
}

static void permutation(List *list, PetscInt n) {
  add_steps(list, 0, 1, n);
  shuffle(list->idx, n);
}

static void scattered(List *list, PetscInt n) {
  add_subset(list, 0, 30, n);
  shuffle(list->idx, n);
}

static void many_repeats(List *list, PetscInt n) {
  while (list->count < n) add(list, random_below(n / 5 + 1));
}

static void sorted_repeats(List *list, PetscInt n) {
  for (PetscInt index = 0; list->count < n; index += random_below(3)) add(list, index);
}

static void one_repeat(List *list, PetscInt n) {
  permutation(list, n);
  add(list, list->idx[random_below(n)]);
}

/* These two catch a search for patterns that only samples the list. */
static void one_step_wrong(List *list, PetscInt n) {
  step_2(list, n);
  list->idx[random_below(n)]++;
}

static void last_step_wrong(List *list, PetscInt n) {
  runs_of_3(list, n);
  list->idx[list->count - 1] += 3;
}

static void regular_ranks(List *list, PetscInt n) {
  add_steps(list, 0, 1, n / 3 + 1);
  end_rank(list);
  add_steps(list, 3 * n, -2, n / 3);
  end_rank(list);
  add_runs(list, 4 * n, 3, 8, n / 3);
}

/* No rank repeats an index of its own. */
static void ranks_sharing_indices(List *list, PetscInt n) {
  for (PetscInt rank = 0; rank < 3; rank++) {
    add_steps(list, rank, 1, n / 3 + 1);
    end_rank(list);
  }
}

static void mixed_ranks(List *list, PetscInt n) {
  end_rank(list);
  add_steps(list, n, 2, n / 3 + 1);
  end_rank(list);
  end_rank(list);
  add_subset(list, 0, 40, n / 3);
  shuffle(list->idx + list->count - n / 3, n / 3);
  end_rank(list);
  add_subset(list, n / 2, 80, n / 3);
  end_rank(list);
}

static void tiny_ranks(List *list, PetscInt n) {
  while (list->count < n) {
    add_steps(list, random_below(2 * n), 1 + random_below(2), 1 + random_below(4));
    end_rank(list);
  }
}

#define REGULAR(name) {#name, true, name}
#define IRREGULAR(name) {#name, false, name}

const Pattern patterns[] = {
    REGULAR(one_run), REGULAR(step_2), REGULAR(step_3), REGULAR(step_11), REGULAR(reversed), REGULAR(step_minus_3),
    REGULAR(one_index), REGULAR(runs_of_3), REGULAR(falling_runs), REGULAR(overlapping_runs),
    REGULAR(box), REGULAR(mirrored_box), REGULAR(transposed), REGULAR(regular_ranks), REGULAR(ranks_sharing_indices),
    IRREGULAR(half_subset), IRREGULAR(dense_subset), IRREGULAR(sparse_subset),
    IRREGULAR(short_runs), IRREGULAR(long_runs), IRREGULAR(permutation), IRREGULAR(scattered),
    IRREGULAR(many_repeats), IRREGULAR(sorted_repeats), IRREGULAR(one_repeat),
    IRREGULAR(one_step_wrong), IRREGULAR(last_step_wrong), IRREGULAR(mixed_ranks), IRREGULAR(tiny_ranks),
    {NULL, false, NULL},
};

PetscSFPackOpt plan_of(const List *list, PetscInt start) {
  size_t offset_size = ((size_t)list->ranks + 1) * sizeof(PetscInt);
  size_t idx_size = (size_t)(start + list->count) * sizeof(PetscInt);
  PetscInt *offset = malloc(offset_size), *idx = malloc(idx_size);
  offset[0] = start;
  for (PetscInt rank = 0; rank < list->ranks; rank++) offset[rank + 1] = start + list->ends[rank];
  /* What lies before the first offset is not the plan's business. */
  for (PetscInt i = 0; i < start; i++) idx[i] = -1;
  memcpy(idx + start, list->idx, (size_t)list->count * sizeof(PetscInt));

  PetscSFPackOpt plan;
  CALL(PetscSFPackOptCreate(list->ranks, offset, idx, &plan));
  /* A plan that kept these pointers now reads the wrong indices. */
  explicit_bzero(offset, offset_size);
  explicit_bzero(idx, idx_size);
  free(offset);
  free(idx);
  return plan;
}

List list_of(const char *name, PetscInt count) {
  const Pattern *pattern = patterns;
  while (strcmp(pattern->name, name)) pattern++;
  size_t size = capacity(count) * sizeof(PetscInt);
  List list = {.name = name, .idx = malloc(size), .ends = malloc(size)};
  pattern->write(&list, count);
  if (!list.ranks || list.ends[list.ranks - 1] < list.count) end_rank(&list);
  list.plan = plan_of(&list, 0);
  return list;
}

List list_without_indices(PetscInt count) { return (List){.name = "null idx", .count = count}; }

void list_free(List *list) {
  CALL(PetscSFPackOptDestroy(&list->plan));
  free(list->idx);
  free(list->ends);
}
