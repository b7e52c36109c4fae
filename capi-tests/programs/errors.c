/* Bad calls: each returns its code and a message that names the cause, and writes and prints nothing. */
#include "support.h"

#define HOST PETSC_MEMTYPE_HOST
#define DEVICE PETSC_MEMTYPE_DEVICE

/* Everything that a bad call could write to. */
static struct {
  double data[16], packed[16];
  PetscSFPack link;
  PetscSFPackOpt plan;
  PetscSFPackFn pack;
  PetscSFUnpackFn unpack;
  PetscSFFetchFn fetch;
  const PetscSFPackOps *table;
  MPI_Datatype type;
  PetscBool flag;
  PetscInt count;
  size_t size;
  void *buffer;
  char text[16];
} out, untouched;

#define REFUSED(code, words, call)                                    \
  do {                                                                \
    FAILS(code, words, call);                                         \
    CHECKF(!memcmp(&out, &untouched, sizeof out), "%s wrote", #call); \
    memcpy(&out, &untouched, sizeof out);                             \
  } while (0)

static Unit doubles;
static PetscSFPack empty_link;

static void bad_kernel_calls(Direction direction, Op op) {
  Unit unit = unit_block(scalar_of(OP(op) & LOC_OPS ? MPI_2INT : MPI_INT), 1);
  List list = list_of("step_2", 5), changed = list;
  const PetscSFPack link = unit.link;

  REFUSED(PETSC_ERR_ARG_NULL, "data", run_kernel(&unit, direction, op, &list, list.plan, NULL, out.packed));
  REFUSED(PETSC_ERR_ARG_NULL, "packed", run_kernel(&unit, direction, op, &list, NULL, out.data, NULL));
  changed.count = -3;
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-3", run_kernel(&unit, direction, op, &changed, NULL, out.data, out.packed));
  for (changed.count = 4; changed.count <= 6; changed.count += 2) {
    REFUSED(PETSC_ERR_ARG_SIZ, "5", run_kernel(&unit, direction, op, &changed, list.plan, out.data, out.packed));
  }
  changed = list_without_indices(0);
  CALL(run_kernel(&unit, direction, op, &changed, NULL, NULL, NULL));

  unit.link = NULL;
  REFUSED(PETSC_ERR_ARG_NULL, "link", run_kernel(&unit, direction, op, &list, NULL, out.data, out.packed));
  unit.link = empty_link;
  REFUSED(PETSC_ERR_ARG_WRONGSTATE, "set up", run_kernel(&unit, direction, op, &list, NULL, out.data, out.packed));
  unit.link = doubles.link;
  if (!(doubles.ops & OP(op))) {
    REFUSED(PETSC_ERR_SUP, "MPI_", run_kernel(&unit, direction, op, &list, NULL, out.data, out.packed));
  }
  unit.link = link;
  list_free(&list);
  unit_free(&unit);
}

static void bad_plans(void) {
  const PetscInt offset[] = {0, 2, 4}, idx[] = {0, 1, 2, 3};
  REFUSED(PETSC_ERR_ARG_NULL, "offset", PetscSFPackOptCreate(2, NULL, idx, &out.plan));
  REFUSED(PETSC_ERR_ARG_NULL, "idx", PetscSFPackOptCreate(2, offset, NULL, &out.plan));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackOptCreate(2, offset, idx, NULL));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-2", PetscSFPackOptCreate(-2, offset, idx, &out.plan));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "offset", PetscSFPackOptCreate(2, (PetscInt[]){0, 3, 2}, idx, &out.plan));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "offset", PetscSFPackOptCreate(2, (PetscInt[]){2, 1, 2}, idx, &out.plan));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-1", PetscSFPackOptCreate(2, (PetscInt[]){-1, 2, 3}, idx + 1, &out.plan));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-7", PetscSFPackOptCreate(2, offset, (PetscInt[]){0, 1, -7, 3}, &out.plan));
  /* Regular lists, which a plan need not keep. */
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-1", PetscSFPackOptCreate(2, offset, (PetscInt[]){2, 1, 0, -1}, &out.plan));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-2", PetscSFPackOptCreate(2, offset, (PetscInt[]){-2, 0, 2, 4}, &out.plan));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackOptDestroy(NULL));

  List list = list_of("step_2", 5);
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_opt_get_size(NULL, &out.size));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_opt_get_size(list.plan, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_opt_describe(NULL, out.text, sizeof out.text, &out.size));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_opt_describe(list.plan, NULL, 8, &out.size));
  list_free(&list);
}

static void bad_units(void) {
  MPI_Datatype backwards = resized(contiguous(4, MPI_BYTE), 6, -9);
  struct Unsupported {
    MPI_Datatype type;
    const char *words;
  } unsupported[] = {
      {resized(MPI_INT, 4, 8), "lower bound"},
      {strided(4, 1, -1, MPI_INT), "-12"},
      {resized(MPI_INT, 0, -4), "extent"},
      {contiguous(3, backwards), "lower bound"},
  };
  PetscSFPackCache cache = {0};
  FOR_EACH(struct Unsupported, unit, unsupported) {
    REFUSED(PETSC_ERR_SUP, unit->words, PetscSFPackSetUp_Host(NULL, empty_link, unit->type));
    REFUSED(PETSC_ERR_SUP, unit->words, PetscSFPackGet(&cache, unit->type, NULL, NULL, &out.link));
    release(unit->type);
  }
  REFUSED(PETSC_ERR_ARG_WRONG, "MPI_DATATYPE_NULL", PetscSFPackSetUp_Host(NULL, empty_link, MPI_DATATYPE_NULL));
  REFUSED(PETSC_ERR_ARG_WRONG, "MPI_DATATYPE_NULL", PetscSFPackGet(&cache, MPI_DATATYPE_NULL, NULL, NULL, &out.link));
  CHECK(!cache.avail && !cache.inuse);
}

/* Every query of a link, refused for the same reason. */
static void refused_queries(PetscSFPack link, PetscMemType memory, PetscErrorCode code, const char *words) {
  REFUSED(code, words, PetscSFPackGetPack(link, memory, &out.pack));
  REFUSED(code, words, PetscSFPackGetUnpackAndOp(link, memory, MPI_SUM, PETSC_FALSE, &out.unpack));
  REFUSED(code, words, PetscSFPackGetFetchAndOp(link, memory, MPI_SUM, PETSC_FALSE, &out.fetch));
  REFUSED(code, words, PetscSFPackGetOps(link, memory, PETSC_FALSE, &out.table));
  REFUSED(code, words, sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, memory, 1, &out.buffer));
  if (memory != HOST) return;
  REFUSED(code, words, sfpack_link_get_unit_size(link, &out.size));
  REFUSED(code, words, sfpack_link_get_block_size(link, &out.count));
  REFUSED(code, words, sfpack_link_get_basic_unit(link, &out.type));
}

static void bad_links(void) {
  PetscSFPack link = doubles.link;
  refused_queries(NULL, HOST, PETSC_ERR_ARG_NULL, "link");
  refused_queries(empty_link, HOST, PETSC_ERR_ARG_WRONGSTATE, "set up");
  refused_queries(link, (PetscMemType)7, PETSC_ERR_ARG_WRONG, "7");
  refused_queries(link, DEVICE, PETSC_ERR_GPU, "GPU");
  REFUSED(PETSC_ERR_GPU, "GPU", PetscSFPackSetUp_Device(NULL, link, MPI_DOUBLE));

  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackCreate(NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "link", PetscSFPackSetUp_Host(NULL, NULL, MPI_INT));
  REFUSED(PETSC_ERR_ARG_NULL, "link", PetscSFPackSetStream(NULL, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackDestroyAvailable(NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackGetPack(link, HOST, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackGetUnpackAndOp(link, HOST, MPI_SUM, PETSC_FALSE, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackGetFetchAndOp(link, HOST, MPI_SUM, PETSC_FALSE, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackGetOps(link, HOST, PETSC_FALSE, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_link_get_unit_size(link, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_link_get_block_size(link, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_link_get_basic_unit(link, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, HOST, 1, NULL));
  REFUSED(PETSC_ERR_ARG_OUTOFRANGE, "-5", sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, HOST, -5, &out.buffer));
  REFUSED(PETSC_ERR_ARG_WRONG, "9", sfpack_link_get_buffer(link, 9, HOST, 1, &out.buffer));

  /* 2^61 bytes, which no allocator can give. */
  Unit huge = unit_of("a huge unit", contiguous(1 << 28, MPI_DOUBLE));
  if (!IS_SANITISED)
    REFUSED(PETSC_ERR_MEM, "memory", sfpack_link_get_buffer(huge.link, SFPACK_BUFFER_ROOT, HOST, 1 << 30, &out.buffer));
  unit_free(&huge);
}

static void never_called(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)in, (void)inout, (void)count, (void)type;
  abort();
}

static void unknown_operations(void) {
  MPI_Op ops[] = {MPI_OP_NULL, MPI_NO_OP, MPI_OP_NULL};
  MPI_Op_create(never_called, 1, &ops[0]);
  FOR_EACH(MPI_Op, op, ops) {
    PetscSFUnpackFn unpack = doubles.table->UnpackAndAdd;
    CALL(PetscSFPackGetUnpackAndOp(doubles.link, HOST, *op, PETSC_FALSE, &unpack));
    CHECK(!unpack);
    REFUSED(PETSC_ERR_SUP, "predefined", PetscSFPackGetFetchAndOp(doubles.link, HOST, *op, PETSC_FALSE, &out.fetch));
  }
  MPI_Op_free(&ops[0]);
}

static void bad_cache_calls(void) {
  PetscSFPackCache cache = {0};
  PetscSFPack link, none = NULL;
  CALL(PetscSFPackGet(&cache, MPI_INT, &cache, NULL, &link));
  REFUSED(PETSC_ERR_ARG_NULL, "cache", PetscSFPackGet(NULL, MPI_INT, NULL, NULL, &out.link));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackGet(&cache, MPI_INT, NULL, NULL, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "cache", PetscSFPackGetInUse(NULL, MPI_INT, &cache, NULL, PETSC_OWN_POINTER, &out.link));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackGetInUse(&cache, MPI_INT, &cache, NULL, PETSC_OWN_POINTER, NULL));
  REFUSED(PETSC_ERR_ARG_INCOMP, "mode",
          PetscSFPackGetInUse(&cache, MPI_INT, &cache, NULL, PETSC_COPY_VALUES, &out.link));
  REFUSED(PETSC_ERR_ARG_INCOMP, "8", PetscSFPackGetInUse(&cache, MPI_INT, &cache, NULL, (PetscCopyMode)8, &out.link));
  REFUSED(PETSC_ERR_ARG_WRONGSTATE, "in use",
          PetscSFPackGetInUse(&cache, MPI_INT, NULL, NULL, PETSC_OWN_POINTER, &out.link));
  REFUSED(PETSC_ERR_ARG_NULL, "cache", PetscSFPackReclaim(NULL, &link));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackReclaim(&cache, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", PetscSFPackReclaim(&cache, &none));
  REFUSED(PETSC_ERR_ARG_NULL, "cache", PetscSFPackSetErrorOnUnsupportedOverlap(NULL, MPI_INT, &cache, NULL));
  CHECK(link && cache.inuse == link && !cache.avail);

  CALL(PetscSFPackGetInUse(&cache, MPI_INT, &cache, NULL, PETSC_OWN_POINTER, &link));
  CALL(PetscSFPackReclaim(&cache, &link));
  CALL(PetscSFPackDestroyAvailable(&cache.avail));
}

static void bad_type_calls(void) {
  const char *null_type = "MPI_DATATYPE_NULL";
  REFUSED(PETSC_ERR_ARG_WRONG, null_type, MPIPetsc_Type_unwrap(MPI_DATATYPE_NULL, &out.type, &out.flag));
  REFUSED(PETSC_ERR_ARG_WRONG, null_type, MPIPetsc_Type_compare(MPI_DATATYPE_NULL, MPI_INT, &out.flag));
  REFUSED(PETSC_ERR_ARG_WRONG, null_type, MPIPetsc_Type_compare(MPI_INT, MPI_DATATYPE_NULL, &out.flag));
  REFUSED(PETSC_ERR_ARG_WRONG, null_type, MPIPetsc_Type_compare_contig(MPI_DATATYPE_NULL, MPI_INT, &out.count));
  REFUSED(PETSC_ERR_ARG_WRONG, null_type, MPIPetsc_Type_compare_contig(MPI_INT, MPI_DATATYPE_NULL, &out.count));
  REFUSED(PETSC_ERR_ARG_NULL, "null", MPIPetsc_Type_unwrap(MPI_INT, NULL, &out.flag));
  REFUSED(PETSC_ERR_ARG_NULL, "null", MPIPetsc_Type_unwrap(MPI_INT, &out.type, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", MPIPetsc_Type_compare(MPI_INT, MPI_INT, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", MPIPetsc_Type_compare_contig(MPI_INT, MPI_INT, NULL));
  REFUSED(PETSC_ERR_ARG_NULL, "null", MPIPetsc_Type_free(NULL));
}

static void codes_are_petscs(void) {
  const int codes[] = {PETSC_ERR_MEM,         PETSC_ERR_SUP,            PETSC_ERR_ORDER,       PETSC_ERR_ARG_SIZ,
                       PETSC_ERR_ARG_WRONG,   PETSC_ERR_ARG_OUTOFRANGE, PETSC_ERR_ARG_CORRUPT, PETSC_ERR_ARG_WRONGSTATE,
                       PETSC_ERR_ARG_INCOMP,  PETSC_ERR_LIB,            PETSC_ERR_PLIB,        PETSC_ERR_INT_OVERFLOW,
                       PETSC_ERR_ARG_NULL,    PETSC_ERR_GPU,            PETSC_ERR_MPI};
  CHECK(!memcmp(codes, (int[]){55, 56, 58, 60, 62, 63, 64, 73, 75, 76, 77, 84, 85, 97, 98}, sizeof codes));
}

int main(void) {
  test_begin();
  begin_silence();
  random_bytes(&untouched, sizeof untouched);
  memcpy(&out, &untouched, sizeof out);
  doubles = unit_block(scalar_of(MPI_DOUBLE), 1);
  CALL(PetscSFPackCreate(&empty_link));
  CHECK(!strcmp(sfpack_last_error(), ""));

  codes_are_petscs();
  bad_kernel_calls(PACK, INSERT);
  for (Op op = 0; op < OP_COUNT; op++) {
    bad_kernel_calls(UNPACK, op);
    bad_kernel_calls(FETCH, op);
  }
  bad_plans();
  bad_units();
  bad_links();
  unknown_operations();
  bad_cache_calls();
  bad_type_calls();
  CHECK(!leaks(bad_units, 1000));

  /* Neither link is the worse for it. */
  CALL(PetscSFPackSetUp_Host(NULL, empty_link, MPI_INT));
  CALL(PetscSFPackSetStream(doubles.link, &out));
  List list = list_of("scattered", 20);
  check_kernels(&doubles, doubles.ops, &list);
  list_free(&list);
  CALL(PetscSFPackDestroyAvailable(&empty_link));
  unit_free(&doubles);
  end_silence();
  return test_end();
}
