/* Each constructor is called with random arguments, and its type map is spelled out by the standard's definition. */
#include "type_maps.h"

#if MPI_VERSION >= 4
#define EITHER_FORM(classic, large) (random_below(3) ? classic : large)
#else
#define EITHER_FORM(classic, large) classic
#endif
/* For constructors whose two forms take the same arguments. */
#define BUILD(constructor, ...) EITHER_FORM(constructor(__VA_ARGS__), constructor##_c(__VA_ARGS__))

enum { MOST_AXES = 4, LONGEST_AXIS = 40 };

static int between(int low, int high) { return low + (int)random_below(high - low + 1); }
static bool one_in(int times) { return random_below(times) == 0; }
static int at_most(int64_t room, int most) { return room < 1 ? 1 : room < most ? (int)room : most; }
static int count_within(int64_t room) { return one_in(25) ? 0 : between(1, at_most(room, one_in(3) ? 400 : 6)); }

/* About `elements` extents, in bytes. */
static int64_t bytes_near(int64_t elements, const TypeMap *inner, bool is_ragged) {
  return elements * inner->extent + (is_ragged ? between(0, 9) : 0);
}

const Scalar *random_scalar(void) {
  const Scalar *scalars = one_in(12) ? f90_scalars() : all_scalars();
  int count = 0;
  while (scalars[count].name) count++;
  return &scalars[random_below(count)];
}

static TypeMap random_wrapper(const TypeMap *inner) {
  MPI_Datatype type;
  bool is_dup = one_in(4);
  int64_t extent = one_in(3) ? between(-40, 40) : bytes_near(between(-1, 3), inner, one_in(3));
  int lower_bound = one_in(2) ? 0 : between(-20, 20);
  if (is_dup) MPI_Type_dup(inner->type, &type);
  else BUILD(MPI_Type_create_resized, inner->type, lower_bound, extent, &type);
  TypeMap map = is_dup ? map_of(type, "dup(%s)", inner->name)
                       : map_of(type, "resized(%d, %lld, %s)", lower_bound, (long long)extent, inner->name);
  map_add_block(&map, 0, 1, inner);
  return map;
}

static TypeMap random_contiguous(const TypeMap *inner, int64_t room) {
  MPI_Datatype type;
  int count = one_in(5) ? 2 : count_within(room);
  BUILD(MPI_Type_contiguous, count, inner->type, &type);
  TypeMap map = map_of(type, "contiguous(%d, %s)", count, inner->name);
  map_add_block(&map, 0, count, inner);
  return map;
}

static TypeMap random_vector(const TypeMap *inner, int64_t room) {
  MPI_Datatype type;
  int count = count_within(room), length = count_within(room / (count + 1));
  int stride = one_in(6) ? between(-length, length) : (length + between(0, 5)) * (one_in(5) ? -1 : 1);
  bool in_bytes = one_in(2);
  int64_t step = bytes_near(stride, inner, in_bytes && one_in(2));
  if (in_bytes) BUILD(MPI_Type_create_hvector, count, length, step, inner->type, &type);
  else BUILD(MPI_Type_vector, count, length, stride, inner->type, &type);
  TypeMap map = map_of(type, "%svector(%d, %d, %lld, %s)", in_bytes ? "h" : "", count, length,
                       (long long)(in_bytes ? step : stride), inner->name);
  for (int i = 0; i < count; i++) map_add_block(&map, i * step, length, inner);
  return map;
}

/* Stretches that are irregular, or that repeat a few lengths and gaps. Then some are reversed, shuffled or aliased. */
static void draw_blocks(int count, bool is_uniform, int lengths[], int starts[]) {
  int longest = one_in(8) ? 40 : between(1, 4), widest = between(0, 6), next = between(-20, 20);
  int stretch = one_in(2) ? count : between(1, 300), uniform_length = one_in(30) ? 0 : between(1, longest);
  for (int first = 0; first < count; first += stretch) {
    int period = one_in(2) ? count : between(1, 4), defect = one_in(3) ? first + between(0, stretch) : -1;
    for (int i = first; i < count && i < first + stretch; i++) {
      bool repeats = i - period > first;
      lengths[i] = is_uniform ? uniform_length : repeats ? lengths[i - period] : one_in(12) ? 0 : between(1, longest);
      starts[i] = repeats ? starts[i - 1] + starts[i - period] - starts[i - period - 1] : next + between(0, widest);
      starts[i] += i == defect;
      next = starts[i] + lengths[i];
    }
  }
  int order = between(0, 7);
  for (int i = 0; i < count; i++) {
    int other = between(0, i), start = starts[other], length = lengths[other];
    if (order == 0) starts[i] = -starts[i] - lengths[i];
    if (order == 1 && one_in(8)) starts[i] = start + between(0, 1);
    if (order == 2) starts[other] = starts[i], lengths[other] = lengths[i], starts[i] = start, lengths[i] = length;
  }
}

typedef enum { INDEXED, INDEXED_BLOCK, HINDEXED, HINDEXED_BLOCK, STRUCT } ListKind;

/* Only a struct has more than one of the `inners`. */
static TypeMap list_type(ListKind kind, int count, const TypeMap inners[], int inner_count) {
  int lengths[count + 1], starts[count + 1];
  MPI_Aint offsets[count + 1];
  MPI_Datatype type, types[count + 1], inner = inners->type;
  const TypeMap *members[count + 1], *widest = inners;
  for (int i = 1; i < inner_count; i++) widest = llabs(inners[i].extent) > llabs(widest->extent) ? &inners[i] : widest;
  lengths[0] = 1;
  draw_blocks(count, kind == INDEXED_BLOCK || kind == HINDEXED_BLOCK || one_in(4), lengths, starts);
  bool is_ragged = kind >= HINDEXED && one_in(4), alternates = one_in(2);
  int streak = one_in(2) ? 1 : between(1, 20);
  for (int i = 0; i < count; i++) {
    members[i] = &inners[alternates ? i / streak % inner_count : random_below(inner_count)];
    types[i] = members[i]->type;
    offsets[i] = bytes_near(starts[i], widest, is_ragged);
  }
#if MPI_VERSION >= 4
  MPI_Count large_lengths[count + 1], large_starts[count + 1], large_offsets[count + 1];
  for (int i = 0; i < count; i++) {
    large_lengths[i] = lengths[i], large_starts[i] = starts[i], large_offsets[i] = offsets[i];
  }
#endif
  if (kind == INDEXED) {
    EITHER_FORM(MPI_Type_indexed(count, lengths, starts, inner, &type),
                MPI_Type_indexed_c(count, large_lengths, large_starts, inner, &type));
  } else if (kind == INDEXED_BLOCK) {
    EITHER_FORM(MPI_Type_create_indexed_block(count, lengths[0], starts, inner, &type),
                MPI_Type_create_indexed_block_c(count, lengths[0], large_starts, inner, &type));
  } else if (kind == HINDEXED) {
    EITHER_FORM(MPI_Type_create_hindexed(count, lengths, offsets, inner, &type),
                MPI_Type_create_hindexed_c(count, large_lengths, large_offsets, inner, &type));
  } else if (kind == HINDEXED_BLOCK) {
    EITHER_FORM(MPI_Type_create_hindexed_block(count, lengths[0], offsets, inner, &type),
                MPI_Type_create_hindexed_block_c(count, lengths[0], large_offsets, inner, &type));
  } else {
    EITHER_FORM(MPI_Type_create_struct(count, lengths, offsets, types, &type),
                MPI_Type_create_struct_c(count, large_lengths, large_offsets, types, &type));
  }
  static const char *const names[] = {"indexed", "indexed_block", "hindexed", "hindexed_block", "struct"};
  TypeMap map = map_of(type, "%s(%d blocks, %s%s)", names[kind], count, inners->name, inner_count > 1 ? ", ..." : "");
  for (int i = 0; i < count; i++) map_add_block(&map, offsets[i], lengths[i], members[i]);
  return map;
}

TypeMap random_list(int blocks, TypeMap inner) {
  TypeMap map = list_type(between(INDEXED, STRUCT), blocks, &inner, 1);
  map_free(&inner);
  return map;
}

static TypeMap random_struct(int depth, int64_t entries, const Scalar *scalar) {
  TypeMap inners[4];
  int inner_count = between(2, LENGTH(inners)), count = count_within(entries / 4);
  for (int i = 0; i < inner_count; i++) inners[i] = random_nest(between(0, depth - 1), entries / (count + 1), scalar);
  TypeMap map = list_type(STRUCT, count, inners, inner_count);
  for (int i = 0; i < inner_count; i++) map_free(&inners[i]);
  return map;
}

typedef struct {
  int axes, order, sizes[MOST_AXES];
  bool is_chosen[MOST_AXES][LONGEST_AXIS];
} Grid;

static MPI_Datatype choose_subarray(Grid *grid, MPI_Datatype inner) {
  int lengths[MOST_AXES], starts[MOST_AXES];
  for (int axis = 0; axis < grid->axes; axis++) {
    lengths[axis] = one_in(3) ? grid->sizes[axis] : between(1, grid->sizes[axis]);
    starts[axis] = between(0, grid->sizes[axis] - lengths[axis]);
    for (int i = 0; i < lengths[axis]; i++) grid->is_chosen[axis][starts[axis] + i] = true;
  }
#if MPI_VERSION >= 4
  MPI_Count large[3][MOST_AXES];
  for (int i = 0; i < grid->axes; i++) large[0][i] = grid->sizes[i], large[1][i] = lengths[i], large[2][i] = starts[i];
#endif
  MPI_Datatype type;
  EITHER_FORM(MPI_Type_create_subarray(grid->axes, grid->sizes, lengths, starts, grid->order, inner, &type),
              MPI_Type_create_subarray_c(grid->axes, large[0], large[1], large[2], grid->order, inner, &type));
  return type;
}

static MPI_Datatype choose_darray(Grid *grid, MPI_Datatype inner) {
  int kinds[MOST_AXES], arguments[MOST_AXES], processes[MOST_AXES], ranks = 1, rank = 0;
  for (int axis = 0; axis < grid->axes; axis++) {
    int size = grid->sizes[axis];
    int kind = kinds[axis] = one_in(5) ? MPI_DISTRIBUTE_NONE : one_in(2) ? MPI_DISTRIBUTE_BLOCK : MPI_DISTRIBUTE_CYCLIC;
    int sharers = processes[axis] = kind == MPI_DISTRIBUTE_NONE ? 1 : between(1, 3), me = between(0, sharers - 1);
    int extra = between(0, 2), block = (kind == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + sharers - 1) / sharers) + extra;
    arguments[axis] = kind == MPI_DISTRIBUTE_NONE || (!extra && one_in(2)) ? MPI_DISTRIBUTE_DFLT_DARG : block;
    for (int i = 0; i < size; i++) grid->is_chosen[axis][i] = i / block % sharers == me;
    ranks *= sharers;
    rank = rank * sharers + me;
  }
#if MPI_VERSION >= 4
  MPI_Count large[MOST_AXES];
  for (int i = 0; i < grid->axes; i++) large[i] = grid->sizes[i];
#endif
  MPI_Datatype type;
  int axes = grid->axes, order = grid->order;
  EITHER_FORM(MPI_Type_create_darray(ranks, rank, axes, grid->sizes, kinds, arguments, processes, order, inner, &type),
              MPI_Type_create_darray_c(ranks, rank, axes, large, kinds, arguments, processes, order, inner, &type));
  return type;
}

static TypeMap random_array(const TypeMap *inner, int64_t room) {
  Grid grid = {.axes = between(1, MOST_AXES), .order = one_in(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN};
  int cells = 1;
  for (int axis = 0; axis < grid.axes; axis++) {
    cells *= grid.sizes[axis] = between(1, at_most(2 * room / cells, LONGEST_AXIS / grid.axes));
  }
  /* Open MPI refuses a darray of an empty type. */
  bool is_darray = one_in(2) && inner->length, is_c = grid.order == MPI_ORDER_C;
  TypeMap map = map_of((is_darray ? choose_darray : choose_subarray)(&grid, inner->type), "%s(%d axes, %s, %s)",
                       is_darray ? "darray" : "subarray", grid.axes, is_c ? "C" : "Fortran", inner->name);
  for (int cell = 0; cell < cells; cell++) {
    bool is_chosen = true;
    for (int i = 0, rest = cell; i < grid.axes; i++) {
      int axis = is_c ? grid.axes - 1 - i : i;
      is_chosen &= grid.is_chosen[axis][rest % grid.sizes[axis]];
      rest /= grid.sizes[axis];
    }
    if (is_chosen) map_add_block(&map, cell * inner->extent, 1, inner);
  }
  return map;
}

TypeMap random_nest(int depth, int64_t entries, const Scalar *scalar) {
  if (depth == 0) return map_of_scalar(scalar ? scalar : random_scalar());
  if (one_in(scalar ? 7 : 3)) return random_struct(depth, entries, scalar);
  TypeMap inner = random_nest(depth - 1, entries / between(1, 12), scalar), map;
  int64_t room = entries / (inner.length + 1);
  switch (between(0, 8)) {
  case 0: map = random_contiguous(&inner, room); break;
  case 1:
  case 2: map = random_wrapper(&inner); break;
  case 3:
  case 4: map = random_vector(&inner, room); break;
  case 5:
  case 6: map = random_array(&inner, room); break;
  default: map = list_type(between(INDEXED, STRUCT), count_within(room / 2), &inner, 1);
  }
  map_free(&inner);
  return map;
}
