/* The exchange as one would write it for one or two ranks: loops over index lists, with the block size known at
 * compile time, around MPI_Isend and MPI_Irecv. Consecutive leaves are sent and received in place. */
#include <stdlib.h>

#include "exchanger.h"
#include "harness/ranks.h"
#include "harness/util.h"

#define SPECIALISED static inline __attribute__((always_inline))

typedef struct {
  int count, *indices;
  double *buffer;
} List;

typedef struct {
  int neighbour;
  List own_roots, own_leaves; /* the two ends of the edges within this rank */
  List roots, leaves;         /* this rank's ends of the edges with the neighbour */
  bool leaves_are_consecutive;
} Hand;

/* The `ends` of the graph's edges to roots on `owner`. */
static List select_edges(const Graph *graph, const int *ends, int owner, int block) {
  List list = {.indices = allocate((size_t)graph->edge_count, sizeof(int))};
  for (int e = 0; e < graph->edge_count; e++)
    if (graph->ranks[e] == owner) list.indices[list.count++] = ends[e];
  list.buffer = allocate((size_t)list.count * (size_t)block, sizeof(double));
  return list;
}

static void *create(const Exchange *exchange) {
  const Graph *graph = &exchange->graph;
  const int rank = this_rank(), block = exchange->spec->block;
  Hand *hand = allocate(1, sizeof *hand);
  hand->own_roots = select_edges(graph, graph->indices, rank, block);
  hand->own_leaves = select_edges(graph, graph->positions, rank, block);
  if (rank_count() == 1) return hand;

  hand->neighbour = 1 - rank;
  Graph theirs = graph_create(exchange->spec, hand->neighbour);
  hand->roots = select_edges(&theirs, theirs.indices, rank, block);
  graph_free(&theirs);
  const List leaves = hand->leaves = select_edges(graph, graph->positions, hand->neighbour, block);
  hand->leaves_are_consecutive = leaves.count && leaves.indices[leaves.count - 1] - leaves.indices[0] < leaves.count;
  return hand;
}

static void destroy(void *state) {
  Hand *hand = state;
  const List lists[] = {hand->own_roots, hand->own_leaves, hand->roots, hand->leaves};
  for (int l = 0; l < LENGTH(lists); l++) {
    free(lists[l].indices);
    free(lists[l].buffer);
  }
  free(hand);
}

SPECIALISED void copy(double *restrict to, const double *restrict from, long block) {
  for (long k = 0; k < block; k++) to[k] = from[k];
}

SPECIALISED void add(double *restrict to, const double *restrict from, long block) {
  for (long k = 0; k < block; k++) to[k] += from[k];
}

SPECIALISED void pack(List list, const double *data, long block) {
  for (long i = 0; i < list.count; i++) copy(list.buffer + i * block, data + list.indices[i] * block, block);
}

/* Where the message for the neighbour's share of a leaf array lies. */
SPECIALISED double *leaf_message(const Hand *hand, double *leaves, long block) {
  return hand->leaves_are_consecutive ? leaves + hand->leaves.indices[0] * block : hand->leaves.buffer;
}

SPECIALISED void start(const Hand *hand, double *outgoing, int sent, double *incoming, int received, int block,
                       MPI_Request *requests) {
  requests[0] = requests[1] = MPI_REQUEST_NULL;
  if (received) MPI_Irecv(incoming, received * block, MPI_DOUBLE, hand->neighbour, 0, MPI_COMM_WORLD, &requests[0]);
  if (sent) MPI_Isend(outgoing, sent * block, MPI_DOUBLE, hand->neighbour, 0, MPI_COMM_WORLD, &requests[1]);
}

static void finish(const Hand *hand, MPI_Request *requests) {
  MPI_Status statuses[2];
  if (hand->roots.count || hand->leaves.count) MPI_Waitall(2, requests, statuses);
}

SPECIALISED void start_to_leaves(const Hand *hand, double *leaves, int block, MPI_Request *requests) {
  start(hand, hand->roots.buffer, hand->roots.count, leaf_message(hand, leaves, block), hand->leaves.count, block,
        requests);
}

SPECIALISED void finish_to_leaves(const Hand *hand, double *leaves, long block, MPI_Request *requests) {
  finish(hand, requests);
  if (hand->leaves_are_consecutive) return;
  const List list = hand->leaves;
  for (long i = 0; i < list.count; i++) copy(leaves + list.indices[i] * block, list.buffer + i * block, block);
}

SPECIALISED void bcast(const Hand *hand, const Exchange *x, long block) {
  MPI_Request requests[2];
  pack(hand->roots, x->roots, block);
  start_to_leaves(hand, x->leaves, (int)block, requests);
  for (long i = 0; i < hand->own_roots.count; i++)
    copy(x->leaves + hand->own_leaves.indices[i] * block, x->roots + hand->own_roots.indices[i] * block, block);
  finish_to_leaves(hand, x->leaves, block, requests);
}

SPECIALISED void reduce(const Hand *hand, const Exchange *x, long block, bool fetching) {
  MPI_Request requests[2];
  const List roots = hand->roots;
  if (!hand->leaves_are_consecutive) pack(hand->leaves, x->leaves, block);
  start(hand, leaf_message(hand, x->leaves, block), hand->leaves.count, roots.buffer, roots.count, (int)block,
        requests);
  for (long i = 0; i < hand->own_roots.count; i++) {
    double *root = x->roots + hand->own_roots.indices[i] * block;
    const long leaf = hand->own_leaves.indices[i] * block;
    if (fetching) copy(x->fetched + leaf, root, block);
    add(root, x->leaves + leaf, block);
  }
  finish(hand, requests);
  for (long i = 0; i < roots.count; i++) {
    double *root = x->roots + roots.indices[i] * block, before[WIDEST_BLOCK];
    if (fetching) copy(before, root, block);
    add(root, roots.buffer + i * block, block);
    if (fetching) copy(roots.buffer + i * block, before, block);
  }
  if (!fetching) return;
  start_to_leaves(hand, x->fetched, (int)block, requests);
  finish_to_leaves(hand, x->fetched, block, requests);
}

SPECIALISED void run_block(const Hand *hand, const Exchange *exchange, long block) {
  if (exchange->spec->operation == BCAST) bcast(hand, exchange, block);
  else if (exchange->spec->operation == REDUCE) reduce(hand, exchange, block, false);
  else reduce(hand, exchange, block, true);
}

static void run(void *hand, const Exchange *exchange) {
  switch (exchange->spec->block) {
  case 1: run_block(hand, exchange, 1); break;
  case 2: run_block(hand, exchange, 2); break;
  case 3: run_block(hand, exchange, 3); break;
  case 4: run_block(hand, exchange, 4); break;
  case 5: run_block(hand, exchange, 5); break;
  }
}

const Exchanger HAND_EXCHANGER = {"the hand loop", create, run, destroy};
