#include "hand.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/util.h"

/* Integers wrap and products are not fused, as in the library. scripts/bench sets both variables. */
static const char COMPILE[] = "cc -O3 -march=native -fwrapv -ffp-contract=off -shared -fPIC -pipe "
                              "-include \"$BENCH_SOURCE_DIR/pack/hand_loops.h\" -x c - -o \"$BENCH_BUILD_DIR\"/%s";

static void write_loop(FILE *source, int number, const Case *c) {
  const Layout *layout = &c->layout;
  const long block = c->block, *length = layout->length, *step = layout->step;
  fprintf(source, "%s(loop%d, %s, %s, ", layout_is_regular(layout) ? "REGULAR_LOOP" : "INDEXED_LOOP", number,
          TYPES[c->type].in_c, c->op->hand_macro);
  if (!layout_is_regular(layout)) {
    fprintf(source, "%ld, %ld)\n", layout->count, block);
    return;
  }
  const long adjacent = step[0] == 1 ? length[0] : 1;
  fprintf(source, "%ld, %ld, %ld, %ld, %ld, %ld, %ld, %ld)\n", layout->start * block, adjacent * block,
          length[0] / adjacent, step[0] * block, length[1], step[1] * block, length[2], step[2] * block);
}

void compile_hand_loops(const Case *cases, int count, HandLoop **loops) {
  static int libraries; /* dlopen would hand back the old library for a name that it has seen */
  const char *folder = getenv("BENCH_BUILD_DIR");
  if (!folder) die("BENCH_BUILD_DIR is not set; start the benchmark with scripts/bench");
  char name[64], command[sizeof COMPILE + sizeof name], *path;
  snprintf(name, sizeof name, "hand-%ld-%d.so", (long)getpid(), libraries++);
  snprintf(command, sizeof command, COMPILE, name);
  if (asprintf(&path, "%s/%s", folder, name) < 0) die("no memory for a file name");

  FILE *source = popen(command, "w");
  if (!source) die("cannot start the compiler: %s", strerror(errno));
  for (int i = 0; i < count; i++) write_loop(source, i, &cases[i]);
  if (pclose(source)) die("the hand loops did not compile with: %s", command);

  void *library = dlopen(path, RTLD_NOW);
  if (!library) die("%s", dlerror());
  unlink(path);
  free(path);
  for (int i = 0; i < count; i++) {
    snprintf(name, sizeof name, "loop%d", i);
    loops[i] = (HandLoop *)dlsym(library, name);
    if (!loops[i]) die("%s", dlerror());
  }
}
