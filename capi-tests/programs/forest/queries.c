#include <stdio.h>

#include "forest_test.h"

Lists lists_of(const Graph *graph, int side, bool is_tidy) {
  Lists lists = {.indices = calloc((size_t)graph->edge_count, sizeof(PetscInt))};
  PetscInt length = 0;
  for (int i = 0; i < rank_count; i++) {
    int rank = is_tidy ? i : (my_rank + rank_count - i) % rank_count;
    for (const Edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
      if (side == SFPACK_SIDE_ROOTS && edge->root_rank == my_rank && edge->leaf_rank == rank) {
        lists.indices[length++] = edge->root;
      } else if (side == SFPACK_SIDE_LEAVES && edge->leaf_rank == my_rank && edge->root_rank == rank) {
        lists.indices[length++] = edge->leaf;
      }
    }
    if (is_tidy && length == lists.offsets[lists.count]) continue;
    lists.ranks[lists.count++] = rank;
    lists.offsets[lists.count] = length;
  }
  return lists;
}

static void check_side(const Graph *graph, sfpack_forest forest, int side) {
  Lists wanted = lists_of(graph, side, true), got = {.indices = calloc((size_t)graph->edge_count, sizeof(PetscInt))};
  PetscInt edges;
  CALL(sfpack_forest_get_sizes(forest, side, &got.count, &edges));
  CHECK(got.count == wanted.count && edges == wanted.offsets[wanted.count]);
  CALL(sfpack_forest_get_lists(forest, side, got.ranks, got.offsets, got.indices));
  CHECK(!memcmp(got.ranks, wanted.ranks, sizeof got.ranks));
  CHECK(!memcmp(got.offsets, wanted.offsets, sizeof got.offsets));
  CHECK(!memcmp(got.indices, wanted.indices, (size_t)graph->edge_count * sizeof(PetscInt)));
  free(wanted.indices);
  free(got.indices);
}

void check_lists_and_degrees(const Graph *graph, sfpack_forest forest) {
  check_side(graph, forest, SFPACK_SIDE_ROOTS);
  check_side(graph, forest, SFPACK_SIDE_LEAVES);
  PetscInt roots = graph->roots[my_rank], *degrees = malloc((size_t)(roots + 1) * sizeof *degrees), wrong = 0;
  for (PetscInt i = 0; i <= roots; i++) degrees[i] = -7;
  CALL(sfpack_forest_get_degrees(forest, roots ? degrees : NULL));
  for (int i = 0; i < graph->edge_count; i++) {
    if (graph->edges[i].root_rank == my_rank) degrees[graph->edges[i].root]--;
  }
  for (PetscInt i = 0; i < roots; i++) wrong += degrees[i] != 0;
  CHECK(!wrong && degrees[roots] == -7);
  free(degrees);
}

void check_transports(sfpack_forest forest) {
  int group = setting("EXPECTED_GROUP", MOST_RANKS), lines = 0, root_lists, leaf_lists;
  size_t needed;
  CALL(sfpack_forest_describe(forest, NULL, 0, &needed));
  char *text = malloc(needed), *rest;
  CALL(sfpack_forest_describe(forest, text, needed, NULL));
  CHECK(strlen(text) + 1 == needed);
  strtok_r(text, "\n", &rest);
  for (char *line; (line = strtok_r(NULL, "\n", &rest)); lines++) {
    int rank = atoi(strstr(line, "rank ") + strlen("rank "));
    CHECKF(!strstr(line, "until use"), "rank %d has no plan for \"%s\"", my_rank, line);
    if (!group && rank != my_rank) continue;
    const char *wanted =
        rank == my_rank ? "; direct" : rank / group == my_rank / group ? "; shared memory" : "; messages";
    CHECKF(strstr(line, wanted), "rank %d has \"%s\", not \"%s\"", my_rank, line, wanted);
  }
  PetscInt edges;
  CALL(sfpack_forest_get_sizes(forest, SFPACK_SIDE_ROOTS, &root_lists, &edges));
  CALL(sfpack_forest_get_sizes(forest, SFPACK_SIDE_LEAVES, &leaf_lists, &edges));
  CHECK(lines == root_lists + leaf_lists);
  free(text);
}
