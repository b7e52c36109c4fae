#include "cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/machine.h"
#include "harness/util.h"

const Type TYPES[TYPE_COUNT] = {
    [F64] = {"f64", "double", 8, MPI_DOUBLE, true},
    [F32] = {"f32", "float", 4, MPI_FLOAT, false},
    [I32] = {"i32", "int", 4, MPI_INT, true},
    [I64] = {"i64", "int64_t", 8, MPI_INT64_T, false},
    [COMPLEX] = {"complex", "double _Complex", 16, MPI_C_DOUBLE_COMPLEX, true},
    [INT_PAIR] = {"2int", "IntPair", 8, MPI_2INT, true},
};

enum {
  INTEGERS = 1 << I32 | 1 << I64,
  ORDERED = INTEGERS | 1 << F64 | 1 << F32,
  NUMBERS = ORDERED | 1 << COMPLEX,
  PAIRS = 1 << INT_PAIR
};

static const Op OPS[] = {
    {"pack", "PACK", PACK, MPI_REPLACE, NUMBERS, .spot_check = false},
    {"insert", "INSERT", UNPACK, MPI_REPLACE, NUMBERS, .spot_check = false},
    {"add", "ADD", UNPACK, MPI_SUM, NUMBERS, .spot_check = false},
    {"fetch-add", "FETCH_ADD", FETCH, MPI_SUM, NUMBERS, .spot_check = false, .diverges = true},
    {"mult", "MULT", UNPACK, MPI_PROD, NUMBERS, .spot_check = true, .diverges = true},
    {"max", "MAX", UNPACK, MPI_MAX, ORDERED, .spot_check = true},
    {"min", "MIN", UNPACK, MPI_MIN, ORDERED, .spot_check = true},
    {"land", "LAND", UNPACK, MPI_LAND, INTEGERS, .spot_check = true},
    {"lor", "LOR", UNPACK, MPI_LOR, INTEGERS, .spot_check = true},
    {"lxor", "LXOR", UNPACK, MPI_LXOR, INTEGERS, .spot_check = true},
    {"band", "BAND", UNPACK, MPI_BAND, INTEGERS, .spot_check = true},
    {"bor", "BOR", UNPACK, MPI_BOR, INTEGERS, .spot_check = true},
    {"bxor", "BXOR", UNPACK, MPI_BXOR, INTEGERS, .spot_check = true},
    {"maxloc", "MAXLOC", UNPACK, MPI_MAXLOC, PAIRS, .spot_check = true},
    {"minloc", "MINLOC", UNPACK, MPI_MINLOC, PAIRS, .spot_check = true},
};

static const char *const BLOCKS[] = {"1", "2", "3", "4", "5", "6", "7", "8", "9", "16", "33"};

const char *const CASE_LABELS[CASE_LABEL_COUNT] = {"class", "op", "type", "block", "pattern"};

enum { MAIN_OP_WEIGHT = 15, SIZE_BANDS = 8, ATTEMPTS = 1000 };
/* For each million entries that the sample may have. */
static const size_t MOST_PACKED_BYTES = 64 << 20, MOST_DATA_BYTES = 256 << 20;

typedef struct {
  Random random;
  Deck ops, types[LENGTH(OPS)], blocks, patterns, size_bands;
  double fewest, most;
  size_t most_packed_bytes, most_data_bytes;
} Sampler;

size_t unit_bytes(const Case *c) { return TYPES[c->type].size * (size_t)c->block; }

bool petsc_has_kernel(const Case *c) { return c->op->mpi_op == MPI_REPLACE || TYPES[c->type].petsc_reduces; }

static void fill_deck(Deck *deck, const char *filter, const char *what, const char *const *names, int count) {
  bool chosen[count];
  apply_filter(filter, what, names, count, chosen);
  for (int i = 0; i < count; i++) deck_add(deck, i, chosen[i]);
}

static void fill_op_decks(Sampler *sampler, const Options *options, bool only_with_petsc_kernel) {
  const char *op_names[LENGTH(OPS)], *type_names[TYPE_COUNT];
  bool op_chosen[LENGTH(OPS)], type_chosen[TYPE_COUNT];
  for (int op = 0; op < LENGTH(OPS); op++) op_names[op] = OPS[op].name;
  for (int type = 0; type < TYPE_COUNT; type++) type_names[type] = TYPES[type].name;
  apply_filter(options->ops, "op", op_names, LENGTH(OPS), op_chosen);
  apply_filter(options->types, "type", type_names, TYPE_COUNT, type_chosen);
  /* PETSc reduces single pairs only. */
  type_chosen[INT_PAIR] &= sampler->blocks.cards[0] == 0;

  for (int op = 0; op < LENGTH(OPS); op++) {
    for (TypeId type = 0; type < TYPE_COUNT; type++) {
      bool comparable = !only_with_petsc_kernel || petsc_has_kernel(&(Case){.op = &OPS[op], .type = type});
      if (type_chosen[type] && OPS[op].types >> type & 1 && comparable) deck_add(&sampler->types[op], (int)type, 1);
    }
    if (op_chosen[op] && sampler->types[op].size)
      deck_add(&sampler->ops, op, options->ops || OPS[op].spot_check ? 1 : MAIN_OP_WEIGHT);
  }
  if (!sampler->ops.size)
    die("no case matches the filters%s", only_with_petsc_kernel ? " and has a kernel in PETSc" : "");
}

/* Looks for a layout in one band of sizes that fits in memory with the case's unit. */
static bool fit_layout(Sampler *sampler, Case *c, Pattern pattern, int band) {
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    double place = (band + random_fraction(&sampler->random)) / SIZE_BANDS;
    long count = lround(sampler->fewest * pow(sampler->most / sampler->fewest, place));
    c->layout = draw_layout(pattern, count, &sampler->random);
    if (labs(c->layout.count - count) <= count / 10 && (size_t)c->layout.count * unit_bytes(c) <= sampler->most_packed_bytes &&
        (size_t)c->layout.span * unit_bytes(c) <= sampler->most_data_bytes)
      return true;
  }
  return false;
}

static Case draw_case(Sampler *sampler) {
  Random *random = &sampler->random;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    int op = deck_deal(&sampler->ops, random);
    Case c = {.op = &OPS[op], .type = (TypeId)deck_deal(&sampler->types[op], random)};
    c.block_name = BLOCKS[c.type == INT_PAIR ? 0 : deck_deal(&sampler->blocks, random)];
    c.block = atoi(c.block_name);
    c.seed = random_next(random);
    Pattern pattern = (Pattern)deck_deal(&sampler->patterns, random);
    for (int band = deck_deal(&sampler->size_bands, random); band >= 0; band--)
      if (fit_layout(sampler, &c, pattern, band)) return c;
  }
  die("no case that matches the filters fits in %zu MB packed and %zu MB unpacked", sampler->most_packed_bytes >> 20,
      sampler->most_data_bytes >> 20);
}

Case *draw_cases(const Options *options, int count, bool only_with_petsc_kernel) {
  Sampler sampler = {.random = {options->seed}, .fewest = 100, .most = 1e6};
  if (options->most_entries) {
    sampler.fewest = (double)options->fewest_entries;
    sampler.most = (double)options->most_entries;
  }
  const size_t growth = (size_t)ceil(sampler.most / 1e6);
  sampler.most_packed_bytes = growth * MOST_PACKED_BYTES;
  sampler.most_data_bytes = growth * MOST_DATA_BYTES;
  fill_deck(&sampler.blocks, options->blocks, "block", BLOCKS, LENGTH(BLOCKS));
  fill_deck(&sampler.patterns, options->patterns, "pattern", PATTERN_NAMES, PATTERN_COUNT);
  fill_op_decks(&sampler, options, only_with_petsc_kernel);
  for (int band = 0; band < SIZE_BANDS; band++) deck_add(&sampler.size_bands, band, 1);

  Case *cases = allocate((size_t)count, sizeof *cases);
  for (int i = 0; i < count; i++) cases[i] = draw_case(&sampler);
  return cases;
}

void name_case(const Case *c, size_t touched_bytes, Row *row) {
  char layout[56];
  layout_describe(&c->layout, layout, sizeof layout);
  snprintf(row->name, sizeof row->name, "%s %s*%d %s", c->op->name, TYPES[c->type].name, c->block, layout);
  row->labels[0] = size_class(touched_bytes);
  row->labels[1] = c->op->name;
  row->labels[2] = TYPES[c->type].name;
  row->labels[3] = c->block_name;
  row->labels[4] = PATTERN_NAMES[c->layout.pattern];
}
