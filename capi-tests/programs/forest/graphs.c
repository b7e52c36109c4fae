#include "forest_test.h"

static void add_edge(Graph *graph, Edge edge) {
  int count = graph->edge_count++;
  if (!(count & (count - 1))) graph->edges = realloc(graph->edges, (2 * (size_t)count + 1) * sizeof edge);
  graph->edges[count] = edge;
  if (graph->roots[edge.root_rank] <= edge.root) graph->roots[edge.root_rank] = edge.root + 1;
  if (graph->leaves[edge.leaf_rank] <= edge.leaf) graph->leaves[edge.leaf_rank] = edge.leaf + 1;
}

static int by_root_then_place(const void *first, const void *second) {
  const Edge *a = *(Edge *const *)first, *b = *(Edge *const *)second;
  return a->root != b->root ? (a->root < b->root ? -1 : 1) : a < b ? -1 : 1;
}

static void number_gathered_entries(Graph *graph) {
  Edge **sorted = malloc((size_t)graph->edge_count * sizeof *sorted);
  for (int i = 0; i < graph->edge_count; i++) sorted[i] = &graph->edges[i];
  qsort(sorted, (size_t)graph->edge_count, sizeof *sorted, by_root_then_place);
  for (int i = 0; i < graph->edge_count; i++) sorted[i]->gathered = graph->gathered[sorted[i]->root_rank]++;
  free(sorted);
}

typedef enum { CONSECUTIVE, STRIDED, ROWS, BACKWARDS, SCATTERED, REPEATED, FORM_COUNT } Form;

static PetscInt index_in(Form form, PetscInt i, PetscInt count) {
  switch (form) {
  case CONSECUTIVE: return i;
  case STRIDED: return 3 * i;
  case ROWS: return i / 20 * 23 + i % 20;
  case BACKWARDS: return count - 1 - i;
  case SCATTERED: return random_below(2 * count);
  default: return random_below(count / 4 + 1);
  }
}

/* A list starts after the entries that are in use, or among them. */
static PetscInt random_start(PetscInt used, bool is_apart) { return is_apart ? used : random_below(used + 1); }

static void shuffle(Edge *edges, int count) {
  for (int i = 1; i < count; i++) {
    Edge *other = &edges[random_below(i + 1)], edge = *other;
    *other = edges[i];
    edges[i] = edge;
  }
}

Graph random_graph(PetscInt scale) {
  Graph graph = {0};
  bool is_idle[MOST_RANKS], is_apart = random_below(2), is_ghosted = !random_below(4);
  for (int rank = 0; rank < rank_count; rank++) is_idle[rank] = rank_count > 2 && !random_below(6);
  for (int rank = 0; rank < rank_count; rank++) {
    int first = graph.edge_count;
    for (int owner = 0; owner < rank_count; owner++) {
      if (is_idle[rank] || is_idle[owner] || random_below(owner == rank ? 5 : rank_count + 1) >= 4) continue;
      Form leaf_form = is_ghosted ? CONSECUTIVE : random_below(FORM_COUNT);
      Form root_form = random_below(4) ? (Form)random_below(FORM_COUNT) : leaf_form;
      PetscInt count = 1 + random_below(random_below(5) ? scale : 3);
      PetscInt leaf = random_start(graph.leaves[rank], is_apart || is_ghosted);
      PetscInt root = random_start(graph.roots[owner], is_apart);
      for (PetscInt i = 0; i < count; i++) {
        Edge edge = {rank, owner, leaf + index_in(leaf_form, i, count), 0, 0};
        edge.root = root + index_in(root_form, i, count);
        add_edge(&graph, edge);
      }
    }
    if (!random_below(5)) shuffle(graph.edges + first, graph.edge_count - first);
  }
  for (int rank = 0; rank < rank_count; rank++) graph.roots[rank] += random_below(2);
  number_gathered_entries(&graph);
  return graph;
}

Graph chain_graph(PetscInt count, bool is_closed) {
  Graph graph = {0};
  for (int rank = 0; rank < rank_count - !is_closed; rank++) {
    for (PetscInt i = 0; i < count; i++) add_edge(&graph, (Edge){rank, (rank + 1) % rank_count, 2 * i, i, i});
    graph.gathered[(rank + 1) % rank_count] = count;
  }
  return graph;
}

void graph_free(Graph *graph) { free(graph->edges); }

static sfpack_forest from_lists(const Graph *graph, MPI_Comm comm) {
  static int made;
  sfpack_forest forest;
  Lists roots = lists_of(graph, SFPACK_SIDE_ROOTS, false), leaves = lists_of(graph, SFPACK_SIDE_LEAVES, false);
  CALL(sfpack_forest_create_from_lists(comm, 100 + made++ % 1000 * SFPACK_FOREST_TAGS, graph->roots[my_rank],
                                       roots.count, roots.ranks, roots.offsets, roots.indices, leaves.count,
                                       leaves.ranks, leaves.offsets, leaves.indices, &forest));
  free(roots.indices);
  free(leaves.indices);
  return forest;
}

sfpack_forest forest_of(const Graph *graph, Way way, MPI_Comm comm) {
  if (way == FROM_LISTS) return from_lists(graph, comm);
  size_t room = (size_t)graph->edge_count;
  PetscInt *positions = calloc(room, sizeof *positions), *indices = calloc(room, sizeof *indices), count = 0;
  int *ranks = calloc(room, sizeof *ranks);
  bool needs_positions = false;
  for (const Edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
    if (edge->leaf_rank != my_rank) continue;
    needs_positions |= edge->leaf != count;
    positions[count] = edge->leaf;
    ranks[count] = edge->root_rank;
    indices[count] = edge->root;
    for (int rank = 0; way == FROM_GLOBAL && rank < edge->root_rank; rank++) indices[count] += graph->roots[rank];
    count++;
  }
  sfpack_forest forest;
  PetscInt roots = graph->roots[my_rank], *where = needs_positions ? positions : NULL, *which = count ? indices : NULL;
  CALL(way == FROM_GLOBAL ? sfpack_forest_create_global(comm, roots, count, where, which, &forest)
                          : sfpack_forest_create(comm, roots, count, where, count ? ranks : NULL, which, &forest));
  free(positions);
  free(indices);
  free(ranks);
  return forest;
}
