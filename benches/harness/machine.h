#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <stddef.h>

enum { CACHE_LINE = 64 };

size_t l2_bytes(void);

/* "in-L2" or "beyond-L2" */
const char *size_class(size_t touched_bytes);

/* A move to another core would empty L1 and L2 in the middle of a round. */
void stay_on_this_core(void);

#endif
