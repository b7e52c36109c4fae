#include "forest_test.h"

Shape shapes[32];
int shape_count;
MPI_Op user_op;

/* `count` elements, `step` bytes apart from `offset` on. */
static void add(const char *name, MPI_Datatype type, MPI_Datatype scalar, int count, int offset, int step) {
  MPI_Aint lower_bound, extent;
  if (type != scalar) MPI_Type_commit(&type);
  MPI_Type_get_extent(type, &lower_bound, &extent);
  Shape *shape = &shapes[shape_count];
  *shape = (Shape){{.extent = extent}, type, shape_count++, 1};
  strcpy(shape->unit.name, name);
  for (int i = 0; i < count; i++) unit_add(&shape->unit, offset + i * step, 1, scalar);
}

static void add_dense(const char *name, int count, MPI_Datatype scalar) {
  int step = (int)scalar_of(scalar)->arithmetic->extent;
  add(name, count == 1 ? scalar : contiguous(count, scalar), scalar, count, 0, step);
}

static void last_are_alike(int count) {
  for (int i = shape_count - count; i < shape_count; i++) {
    shapes[i].first_alike = shape_count - count;
    shapes[i].alike = count;
  }
}

static MPI_Datatype shifted(MPI_Aint bytes, int count, MPI_Datatype scalar) {
  MPI_Datatype type;
  MPI_Type_create_hindexed(1, &count, &bytes, scalar, &type);
  return type;
}

static MPI_Datatype char_and_double(void) {
  MPI_Datatype type;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &type);
  return type;
}

void apply_user_op(const Unit *unit, const char *incoming, char *target) {
  for (int k = 0; k < unit->length; k++) {
    char *byte = target + unit->elements[k].offset;
    *byte = (char)(3 * *byte + incoming[unit->elements[(k + 1) % unit->length].offset]);
  }
}

static void user_function(void *incoming, void *target, int *count, MPI_Datatype *type) {
  const Shape *shape = shapes;
  while (shape < shapes + shape_count && shape->type != *type) shape++;
  CHECKF(shape < shapes + shape_count, "the user's op gets another datatype than the unit");
  for (ptrdiff_t i = 0, extent = shape->unit.extent; i < *count; i++) {
    apply_user_op(&shape->unit, (char *)incoming + i * extent, (char *)target + i * extent);
  }
}

void shapes_begin(void) {
  add_dense("double", 1, MPI_DOUBLE);
  add("double, backwards", resized(MPI_DOUBLE, 0, -8), MPI_DOUBLE, 1, 0, 0);
  last_are_alike(2);
  add_dense("3 doubles", 3, MPI_DOUBLE);
  add("3 doubles, padded", resized(contiguous(3, MPI_DOUBLE), 0, 32), MPI_DOUBLE, 3, 0, 8);
  add("3 doubles, with holes", strided(3, 1, 2, MPI_DOUBLE), MPI_DOUBLE, 3, 0, 16);
  add("3 doubles from byte 16", shifted(16, 3, MPI_DOUBLE), MPI_DOUBLE, 3, 16, 8);
  add("3 doubles from byte -8", shifted(-8, 3, MPI_DOUBLE), MPI_DOUBLE, 3, -8, 8);
  add("3 doubles, in reverse", strided(3, 1, -1, MPI_DOUBLE), MPI_DOUBLE, 3, 0, -8);
  add("3 doubles, extent -48", resized(strided(3, 1, 2, MPI_DOUBLE), 0, -48), MPI_DOUBLE, 3, 0, 16);
  last_are_alike(7);
  add_dense("int", 1, MPI_INT);
  add("int, extent 12", resized(MPI_INT, -4, 12), MPI_INT, 1, 0, 0);
  last_are_alike(2);
  add_dense("3 ints", 3, MPI_INT);
  add_dense("float", 1, MPI_FLOAT);
  add_dense("byte", 1, MPI_UNSIGNED_CHAR);
  add_dense("3 chars", 3, MPI_CHAR);
  add_dense("complex", 1, MPI_C_DOUBLE_COMPLEX);
  add_dense("double and int", 1, MPI_DOUBLE_INT);
  add_dense("short and int", 1, MPI_SHORT_INT);
  add_dense("2 ints", 1, MPI_2INT);
  add_dense("25 doubles", 25, MPI_DOUBLE);
  add("char and double", char_and_double(), MPI_CHAR, 1, 0, 0);
  unit_add(&shapes[shape_count - 1].unit, 8, 1, MPI_DOUBLE);
  MPI_Op_create(user_function, 0, &user_op);
}

void shapes_end(void) {
  for (Shape *shape = shapes; shape < shapes + shape_count; shape++) release(shape->type);
  MPI_Op_free(&user_op);
}

const Shape *shape_named(const char *name) {
  const Shape *shape = shapes;
  while (strcmp(shape->unit.name, name)) shape++;
  return shape;
}
