#include "layout.h"

#include <math.h>
#include <stdio.h>

const char *const PATTERN_NAMES[PATTERN_COUNT] = {"step", "backstep", "face2", "face3",
                                                  "box2", "box3",     "runs",  "random"};

enum { LONGEST_RUN = 10, NO_AXIS = -1 };

static void draw_steps(Layout *layout, bool backwards, Random *random) {
  long step = (long)random_scale(random, backwards ? 1 : 2, 33);
  layout->length[0] = layout->count;
  layout->step[0] = backwards ? -step : step;
  layout->span = (layout->count - 1) * step + 1;
  layout->start = backwards ? layout->span - 1 : 0;
}

/* A box in a grid. A face is 1 to 3 deep along `thin_axis`, and lies inside ghost layers of the same depth. */
static void draw_box(Layout *layout, int dimensions, int thin_axis, Random *random) {
  const bool face = thin_axis != NO_AXIS;
  const long depth = face ? random_between(random, 1, 3) : 1;
  double left = (double)layout->count / (double)depth;
  int free_axes = dimensions - face;
  long pitch = 1;
  layout->count = 1;
  for (int axis = 0; axis < dimensions; axis++) {
    long length = depth, interior = (long)random_scale(random, 16, 256);
    if (axis != thin_axis) {
      double aspect = free_axes > 1 ? random_scale(random, 0.5, 2) : 1;
      length = interior = lround(fmax(2, aspect * pow(left, 1.0 / free_axes--)));
      left /= (double)length;
    }
    long margin = face ? depth : (long)random_scale(random, 1, (double)length / 2 + 1);
    layout->length[axis] = length;
    layout->step[axis] = pitch;
    layout->start += margin * pitch;
    layout->span += (margin + length - 1) * pitch;
    layout->count *= length;
    pitch *= interior + 2 * margin;
  }
  layout->span++;
}

Layout draw_layout(Pattern pattern, long count, Random *random) {
  Layout layout = {.pattern = pattern, .count = count, .length = {1, 1, 1}, .seed = random_next(random)};
  switch (pattern) {
  case STEP:
  case BACKSTEP: draw_steps(&layout, pattern == BACKSTEP, random); break;
  case FACE2: draw_box(&layout, 2, (int)random_between(random, 0, 1), random); break;
  case FACE3: draw_box(&layout, 3, (int)random_between(random, 0, 2), random); break;
  case BOX2: draw_box(&layout, 2, NO_AXIS, random); break;
  case BOX3: draw_box(&layout, 3, NO_AXIS, random); break;
  case RUNS:
    layout.longest_gap = (long)random_scale(random, 2, 65);
    layout.span = count + count * (1 + layout.longest_gap) / (1 + LONGEST_RUN);
    break;
  default: layout.span = (long)ceil((double)count * random_scale(random, 0.5, 8));
  }
  return layout;
}

bool layout_is_regular(const Layout *layout) { return layout->pattern != RUNS && layout->pattern != RANDOM; }

void layout_indices(const Layout *layout, int *indices) {
  Random random = {layout->seed};
  if (layout->pattern == RANDOM) {
    for (long i = 0; i < layout->count; i++) indices[i] = (int)random_between(&random, 0, layout->span - 1);
  } else if (layout->pattern == RUNS) {
    for (long i = 0, next = 0; i < layout->count; next += random_between(&random, 1, layout->longest_gap))
      for (long run = random_between(&random, 1, LONGEST_RUN); run && i < layout->count; run--)
        indices[i++] = (int)next++;
  } else {
    for (long z = 0; z < layout->length[2]; z++)
      for (long y = 0; y < layout->length[1]; y++)
        for (long x = 0; x < layout->length[0]; x++)
          *indices++ = (int)(layout->start + x * layout->step[0] + y * layout->step[1] + z * layout->step[2]);
  }
}

void layout_describe(const Layout *layout, char *text, size_t capacity) {
  const char *name = PATTERN_NAMES[layout->pattern];
  const long *length = layout->length, *step = layout->step;
  switch (layout->pattern) {
  case STEP:
  case BACKSTEP: snprintf(text, capacity, "%s %ld", name, step[0]); break;
  case FACE2:
  case BOX2: snprintf(text, capacity, "%s %ldx%ld of %ld", name, length[0], length[1], step[1]); break;
  case FACE3:
  case BOX3:
    snprintf(text, capacity, "%s %ldx%ldx%ld of %ldx%ld", name, length[0], length[1], length[2], step[1],
             step[2] / step[1]);
    break;
  case RUNS: snprintf(text, capacity, "%s gaps 1-%ld", name, layout->longest_gap); break;
  default: snprintf(text, capacity, "%s of %ld", name, layout->span);
  }
}
