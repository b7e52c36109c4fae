/* Stands in front of glibc's allocator. The counts are per thread, which leaves out MPI's helper threads. */
#include <errno.h>
#include <malloc.h>

#include "support.h"

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static _Thread_local long allocations, bytes;

static void *counted(void *block) {
  allocations++;
  bytes += (long)malloc_usable_size(block);
  return block;
}

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *memalign(size_t alignment, size_t size) { return counted(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
  *block = memalign(alignment, size);
  return *block ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size) {
  bytes -= (long)malloc_usable_size(block);
  return counted(__libc_realloc(block, size));
}

void free(void *block) {
  bytes -= (long)malloc_usable_size(block);
  __libc_free(block);
}

long heap_allocations(void) { return allocations; }
long heap_bytes(void) { return bytes; }

bool leaks(void (*round)(void), int rounds) {
  for (int i = 0; i < WARM_UP_ROUNDS; i++) round();
  long before = bytes;
  for (int i = 0; i < rounds; i++) round();
  /* The smallest block is larger than this, so one lost block per round is enough. */
  return bytes - before >= 8L * rounds;
}
