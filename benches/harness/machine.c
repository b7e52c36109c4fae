#include "machine.h"

#include <sched.h>
#include <stdio.h>

#include "util.h"

size_t l2_bytes(void) {
  static const char path[] = "/sys/devices/system/cpu/cpu0/cache/index2/size";
  static size_t kilobytes;
  if (!kilobytes) {
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%zuK", &kilobytes) != 1) die("cannot read the size of L2 from %s", path);
    fclose(file);
  }
  return kilobytes << 10;
}

const char *size_class(size_t touched_bytes) { return touched_bytes <= l2_bytes() ? "in-L2" : "beyond-L2"; }

void stay_on_this_core(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  if (sched_setaffinity(0, sizeof cores, &cores)) perror("bench: running unpinned");
}
