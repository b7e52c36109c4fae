#ifndef BENCH_UTIL_H
#define BENCH_UTIL_H

#include <stddef.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

void die(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

/* Zeroed memory, or death. */
void *allocate(size_t count, size_t size);

#endif
