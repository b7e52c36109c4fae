#include "cases.h"

#include <math.h>
#include <stdio.h>

#include "harness/random.h"
#include "harness/util.h"

enum { FEWEST_ENTRIES = 100, MOST_ENTRIES = 100000, SIZE_BANDS = 12 };

static const char *const OPERATION_NAMES[OPERATION_COUNT] = {"bcast", "reduce", "fetch"};
static const char *const PATTERN_NAMES[PATTERN_COUNT] = {"mesh", "random", "grid"};
static const char *const BLOCK_NAMES[WIDEST_BLOCK] = {"1", "2", "3", "4", "5"};

const char *const CASE_LABELS[CASE_LABEL_COUNT] = {"size", "op", "pattern", "block"};

Case *draw_cases(const Options *options, int count) {
  bool operations[OPERATION_COUNT], patterns[PATTERN_COUNT], blocks[WIDEST_BLOCK], doubles;
  apply_filter(options->ops, "operation", OPERATION_NAMES, OPERATION_COUNT, operations);
  apply_filter(options->patterns, "pattern", PATTERN_NAMES, PATTERN_COUNT, patterns);
  apply_filter(options->blocks, "block", BLOCK_NAMES, WIDEST_BLOCK, blocks);
  apply_filter(options->types, "type", (const char *[]){"f64"}, 1, &doubles);

  Deck kinds = {0}, widths = {0}, bands = {0};
  for (int kind = 0; kind < OPERATION_COUNT * PATTERN_COUNT; kind++) {
    const int operation = kind / PATTERN_COUNT, pattern = kind % PATTERN_COUNT;
    if (operations[operation] && patterns[pattern] && !(operation == FETCH && pattern == GRID))
      deck_add(&kinds, kind, 1);
  }
  if (!kinds.size) die("a grid has only bcast and reduce");
  for (int block = 1; block <= WIDEST_BLOCK; block++) deck_add(&widths, block, blocks[block - 1]);
  for (int band = 0; band < SIZE_BANDS; band++) deck_add(&bands, band, 1);

  const double fewest = options->most_entries ? (double)options->fewest_entries : FEWEST_ENTRIES;
  const double most = options->most_entries ? (double)options->most_entries : MOST_ENTRIES;
  Random random = {options->seed};
  Case *cases = allocate((size_t)count, sizeof *cases);
  for (Case *spec = cases; spec < cases + count; spec++) {
    const int kind = deck_deal(&kinds, &random), band = deck_deal(&bands, &random);
    spec->operation = kind / PATTERN_COUNT;
    spec->pattern = kind % PATTERN_COUNT;
    spec->block = deck_deal(&widths, &random);
    spec->entries = (int)lround(fewest * pow(most / fewest, (band + random_fraction(&random)) / SIZE_BANDS));
    spec->seed = random_next(&random);
  }
  return cases;
}

void describe_case(const Case *spec, int edge_count, const char *shape, Row *row) {
  row->labels[0] = edge_count < 1000 ? "small" : edge_count < 10000 ? "medium" : "large";
  row->labels[1] = OPERATION_NAMES[spec->operation];
  row->labels[2] = PATTERN_NAMES[spec->pattern];
  row->labels[3] = BLOCK_NAMES[spec->block - 1];
  snprintf(row->name, sizeof row->name, "%s f64*%d %s %s", row->labels[1], spec->block, row->labels[2], shape);
}
