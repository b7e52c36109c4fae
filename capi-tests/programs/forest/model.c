/* The order of docs/forest.md, one edge at a time. */
#include "forest_test.h"

/* Every unit's elements lie within this many bytes of its address. */
enum { REACH = 256 };

typedef struct {
  const Shape *shape;
  size_t size;
  ptrdiff_t origin;
  char *memory[ROLE_COUNT];
} RankModel;

typedef struct {
  Kind kind;
  Op op;
  RankModel ranks[MOST_RANKS];
} Model;

typedef struct {
  const RankModel *rank;
  char *address;
} Place;

static bool starts_at_roots(Kind kind) { return kind == BCAST || kind == SCATTER; }
static bool spreads(Kind kind) { return kind == GATHER || kind == SCATTER; }

static Place place_of(const Model *model, const Edge *edge, Role role) {
  const RankModel *rank = &model->ranks[role == ROOTS ? edge->root_rank : edge->leaf_rank];
  PetscInt index = role != ROOTS ? edge->leaf : spreads(model->kind) ? edge->gathered : edge->root;
  return (Place){rank, rank->memory[role] + rank->origin + index * rank->shape->unit.extent};
}

/* Copies between a unit and its elements as they travel. */
static void convey(Place place, char *stream, bool reads) {
  const Unit *unit = &place.rank->shape->unit;
  for (const Element *element = unit->elements; element < unit->elements + unit->length; element++) {
    const Arithmetic *scalar = element->arithmetic;
    char *at = place.address + element->offset, *to = reads ? stream : at, *from = reads ? at : stream;
    memcpy(to, from, scalar->value_size);
    memcpy(to + scalar->index_offset, from + scalar->index_offset, scalar->index_size);
    stream += scalar->extent;
  }
}

/* Combines the stream into the place, and leaves the old unit in the stream. */
static void combine(Op op, Place target, char *stream) {
  _Alignas(16) char room[2 * REACH];
  Place incoming = {target.rank, room + REACH};
  const Unit *unit = &target.rank->shape->unit;
  convey(incoming, stream, false);
  convey(target, stream, true);
  if (op == USER_OP) apply_user_op(unit, incoming.address, target.address);
  else run_plain_loop(unit, UNPACK, op, &(List){.count = 1}, target.address, incoming.address);
}

static void run_model(const Model *model, const Graph *graph) {
  Role from = starts_at_roots(model->kind) ? ROOTS : LEAVES, to = from == ROOTS ? LEAVES : ROOTS;
  const Unit *unit = &model->ranks[0].shape->unit;
  size_t size = (size_t)unit->length * unit->elements[unit->length - 1].arithmetic->extent;
  char *streams = malloc((size_t)graph->edge_count * size), *stream;
  const Edge *edge, *end = graph->edges + graph->edge_count;
#define FOR_EDGES(condition) \
  for (edge = graph->edges, stream = streams; edge < end; edge++, stream += size) \
    if (condition)
  FOR_EDGES(edge->leaf_rank != edge->root_rank) convey(place_of(model, edge, from), stream, true);
  FOR_EDGES(edge->leaf_rank == edge->root_rank) {
    convey(place_of(model, edge, from), stream, true);
    combine(model->op, place_of(model, edge, to), stream);
    if (model->kind == FETCH_AND_OP) convey(place_of(model, edge, FETCHED), stream, false);
  }
  FOR_EDGES(to == ROOTS && edge->leaf_rank != edge->root_rank) combine(model->op, place_of(model, edge, to), stream);
  for (int owner = 0; owner < rank_count; owner++) {
    FOR_EDGES(edge->root_rank == owner && edge->leaf_rank == my_rank && owner != my_rank) {
      if (to == LEAVES) combine(model->op, place_of(model, edge, to), stream);
      if (model->kind == FETCH_AND_OP) convey(place_of(model, edge, FETCHED), stream, false);
    }
  }
  free(streams);
}

/* The first role that has the same memory as `role`. */
static Role first_role(char *const *memory, Role role) {
  Role first = ROOTS;
  while (memory[first] != memory[role]) first++;
  return first;
}

static void free_roles(char **memory) {
  for (int role = ROLE_COUNT - 1; role >= 0; role--) {
    if (first_role(memory, role) == (Role)role) free(memory[role]);
  }
}

static RankModel draw_rank(const Model *model, const Shape *shape, PetscInt entries, bool shares_arrays) {
  ptrdiff_t extent = shape->unit.extent, span = entries * (extent < 0 ? -extent : extent);
  RankModel rank = {shape, (size_t)span + 2 * REACH, REACH + (extent < 0 ? span : 0), {0}};
  for (Role role = ROOTS; role < ROLE_COUNT; role++) {
    if (role == FETCHED && model->kind != FETCH_AND_OP) {
      rank.memory[role] = rank.memory[LEAVES];
    } else if (role != ROOTS && shares_arrays && random_below(3)) {
      rank.memory[role] = rank.memory[random_below(role)];
    } else {
      random_bytes(rank.memory[role] = malloc(rank.size), rank.size);
      if (model->op != USER_OP) draw_units(&shape->unit, model->op, entries, rank.memory[role] + rank.origin);
    }
  }
  return rank;
}

static bool has_edges(const Graph *graph, Role role) {
  return role == ROOTS ? graph->gathered[my_rank] : graph->leaves[my_rank];
}

Trial trial_of(const Graph *graph, Kind kind, Op op, const Shape *shape, bool varies) {
  Model model = {kind, spreads(kind) ? INSERT : op, {{0}}};
  bool mixes_shapes = varies && random_below(2), shares_arrays = varies && !random_below(3);
  bool passes_null = varies && random_below(2);
  for (int rank = 0; rank < rank_count; rank++) {
    PetscInt roots = (spreads(kind) ? graph->gathered : graph->roots)[rank], leaves = graph->leaves[rank];
    const Shape *own = mixes_shapes ? &shapes[shape->first_alike + random_below(shape->alike)] : shape;
    model.ranks[rank] = draw_rank(&model, own, roots > leaves ? roots : leaves, shares_arrays);
  }
  const RankModel *mine = &model.ranks[my_rank];
  Trial trial = {.kind = kind, .op = model.op, .shape = mine->shape, .size = mine->size};
  for (Role role = ROOTS; role < ROLE_COUNT; role++) {
    Role first = first_role(mine->memory, role);
    trial.expected[role] = mine->memory[role];
    trial.live[role] = first < role ? trial.live[first] : memcpy(malloc(mine->size), mine->memory[role], mine->size);
    trial.arrays[role] = passes_null && !has_edges(graph, role) ? NULL : trial.live[role] + mine->origin;
  }
  run_model(&model, graph);
  for (int rank = 0; rank < rank_count; rank++) {
    if (rank != my_rank) free_roles(model.ranks[rank].memory);
  }
  return trial;
}

Trial random_trial(const Graph *graph) {
  const Shape *shape = &shapes[random_below(shape_count)];
  Op op;
  do op = random_below(2) ? (Op)random_below(USER_OP + 1) : (Op[]){INSERT, ADD, USER_OP}[random_below(3)];
  while (op != USER_OP && !(shape->unit.ops & OP(op)));
  return trial_of(graph, random_below(random_below(2) ? KIND_COUNT : GATHER), op, shape, true);
}

static PetscErrorCode step(const Trial *trial, sfpack_forest forest, bool ends) {
  MPI_Datatype unit = trial->shape->type;
  MPI_Op op = trial->op == USER_OP ? user_op : mpi_op(trial->op);
  void *roots = trial->arrays[ROOTS], *leaves = trial->arrays[LEAVES];
#define STEP(name, ...) (ends ? sfpack_forest_##name##_end : sfpack_forest_##name##_begin)(forest, unit, __VA_ARGS__)
  switch (trial->kind) {
  case BCAST: return STEP(bcast, roots, leaves, op);
  case REDUCE: return STEP(reduce, leaves, roots, op);
  case FETCH_AND_OP: return STEP(fetch, roots, leaves, trial->arrays[FETCHED], op);
  case GATHER: return STEP(gather, leaves, roots);
  default: return STEP(scatter, roots, leaves);
  }
}

void trial_begin(const Trial *trial, sfpack_forest forest) { CALL(step(trial, forest, false)); }

void trial_end(Trial *trial, sfpack_forest forest) {
  static const char *const kinds[] = {"bcast", "reduce", "fetch", "gather", "scatter"};
  static const char *const roles[] = {"roots", "leaves", "fetched"};
  CALL(step(trial, forest, true));
  for (Role role = ROOTS; role < ROLE_COUNT; role++) {
    if (first_role(trial->live, role) < role) continue;
    CHECKF(!memcmp(trial->live[role], trial->expected[role], trial->size), "rank %d: %s of %s with %s: wrong %s",
           my_rank, kinds[trial->kind], trial->shape->unit.name,
           trial->op == USER_OP ? "the user's op" : op_name(trial->op), roles[role]);
  }
  free_roles(trial->live);
  free_roles(trial->expected);
}

void check_operation(const Graph *graph, sfpack_forest forest, Kind kind) {
  Trial trial = trial_of(graph, kind, kind == BCAST ? INSERT : ADD, shapes, false);
  trial_begin(&trial, forest);
  trial_end(&trial, forest);
}

void settle(const Graph *graph, sfpack_forest forest) {
  for (int i = 0; i < SETTLED; i++) {
    check_operation(graph, forest, BCAST);
    check_operation(graph, forest, FETCH_AND_OP);
  }
  check_transports(forest);
}
