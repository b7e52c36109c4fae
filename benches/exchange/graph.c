#include "graph.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/random.h"
#include "harness/ranks.h"
#include "harness/util.h"

enum { LONGEST_RUN = 10, WIDEST_GAP = 40 };

static void reserve_edges(Graph *graph, int count) {
  graph->positions = allocate((size_t)count, sizeof(int));
  graph->ranks = allocate((size_t)count, sizeof(int));
  graph->indices = allocate((size_t)count, sizeof(int));
}

/* Sorted runs of 1 to 10. Gives the length of an array that holds them. */
static int fill_runs(int *indices, int count, int widest_gap, Random *random) {
  int next = 0;
  for (int filled = 0; filled < count;) {
    if (widest_gap) next += (int)random_between(random, 1, widest_gap);
    for (long run = random_between(random, 1, LONGEST_RUN); run && filled < count; run--) indices[filled++] = next++;
  }
  return next;
}

/* Ghosts either follow one another or lie among other entries. */
static const char *place_leaves(Graph *graph, int count, Random *common, Random *own) {
  const int widest_gap = random_between(common, 0, 1) ? LONGEST_RUN : 0;
  reserve_edges(graph, count);
  graph->edge_count = count;
  graph->leaf_span = fill_runs(graph->positions, count, widest_gap, own);
  return widest_gap ? "scattered" : "dense";
}

static void draw_mesh(Graph *graph, int count, int rank, Random *common, Random *own) {
  const char *leaves = place_leaves(graph, count, common, own);
  const int widest_gap = (int)random_scale(common, 2, WIDEST_GAP + 1);
  /* The owner must know how many roots it needs, so every rank draws every list. */
  Random lists = *common;
  int *other = allocate((size_t)count, sizeof *other);
  for (int r = 0; r < rank_count(); r++) {
    const int span = fill_runs(r == rank ? graph->indices : other, count, widest_gap, &lists);
    if (span > graph->root_count) graph->root_count = span;
  }
  free(other);
  for (int e = 0; e < count; e++) graph->ranks[e] = (rank + 1) % rank_count();
  snprintf(graph->shape, sizeof graph->shape, "gaps 1-%d to %s leaves", widest_gap, leaves);
}

static void draw_random(Graph *graph, int count, Random *common, Random *own) {
  const char *leaves = place_leaves(graph, count, common, own);
  graph->root_count = (int)ceil(count * random_scale(common, 0.5, 8));
  for (int e = 0; e < count; e++) {
    graph->ranks[e] = (int)random_between(own, 0, rank_count() - 1);
    graph->indices[e] = (int)random_between(own, 0, graph->root_count - 1);
  }
  snprintf(graph->shape, sizeof graph->shape, "of %d to %s leaves", graph->root_count, leaves);
}

/* A periodic DMDA that is cut across one axis. The roots are the global vector and the leaves the local one, which
 * has the owned points too. A star stencil leaves out the ghosts on edges and corners. */
static void draw_grid(Graph *graph, int count, int rank, Random *common) {
  const int width = count >= 1000 && !random_between(common, 0, 2) ? 2 : 1;
  const bool box = random_between(common, 0, 1);
  const int cut = (int)random_between(common, 0, 2);
  int *owned = graph->grid.owned, ghosted[3];
  double points = count;
  for (int axis = 0; axis < 3; axis++) {
    const double side = pow(points, 1.0 / (3 - axis)) * (axis < 2 ? random_scale(common, 0.75, 1.33) : 1);
    owned[axis] = (int)fmax(width + 1, round(side) - 2 * width);
    ghosted[axis] = owned[axis] + 2 * width;
    points /= ghosted[axis];
  }
  graph->grid.width = width;
  graph->grid.cut = cut;
  graph->grid.box = box;
  graph->root_count = owned[0] * owned[1] * owned[2];
  graph->leaf_span = ghosted[0] * ghosted[1] * ghosted[2];
  reserve_edges(graph, graph->leaf_span);

  const int ranks = rank_count();
  for (int leaf = 0; leaf < graph->leaf_span; leaf++) {
    int owner = rank, root = 0, axes_outside = 0;
    for (int axis = 0, rest = leaf, stride = 1; axis < 3; rest /= ghosted[axis], stride *= owned[axis], axis++) {
      const int place = rest % ghosted[axis] - width, step = (place >= owned[axis]) - (place < 0);
      root += (place - step * owned[axis]) * stride;
      axes_outside += step != 0;
      if (axis == cut) owner = (rank + step + ranks) % ranks;
    }
    if (!box && axes_outside > 1) continue;
    graph->positions[graph->edge_count] = leaf;
    graph->ranks[graph->edge_count] = owner;
    graph->indices[graph->edge_count++] = root;
  }
  snprintf(graph->shape, sizeof graph->shape, "%dx%dx%d %s%d cut-%c", owned[0], owned[1], owned[2],
           box ? "box" : "star", width, "xyz"[cut]);
}

Graph graph_create(const Case *spec, int rank) {
  Random common = {spec->seed};
  Random own = {random_next(&common) + (uint64_t)rank};
  Graph graph = {0};
  if (spec->pattern == MESH) draw_mesh(&graph, spec->entries, rank, &common, &own);
  else if (spec->pattern == RANDOM) draw_random(&graph, spec->entries, &common, &own);
  else draw_grid(&graph, spec->entries, rank, &common);
  return graph;
}

void graph_free(Graph *graph) {
  free(graph->positions);
  free(graph->ranks);
  free(graph->indices);
}

int *graph_optional_positions(const Graph *graph) {
  return graph->leaf_span == graph->edge_count ? NULL : graph->positions;
}
