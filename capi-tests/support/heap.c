/* Stands in front of glibc's allocator. The counts are per thread, which leaves out MPI's helper threads. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>

#include "support.h"

static _Thread_local long allocations, bytes;
/* The library's allocations that are still to succeed, and how many fail after those. */
static _Thread_local long successes, failures;

#ifdef __SANITIZE_ADDRESS__
/* The sanitiser has its own allocator, which tells us of each block. */
size_t __sanitizer_get_allocated_size(const volatile void *block);

void __sanitizer_malloc_hook(const volatile void *block, size_t size) { (void)block, allocations++, bytes += (long)size; }
void __sanitizer_free_hook(const volatile void *block) { bytes -= (long)__sanitizer_get_allocated_size(block); }
#else
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static void *counted(void *block) {
  allocations++;
  bytes += (long)malloc_usable_size(block);
  return block;
}

/* MPI's allocations never fail, since it would abort. */
static bool is_refused(void *caller) {
  Dl_info theirs, library;
  if (!failures || !dladdr(caller, &theirs) || !dladdr((void *)sfpack_version, &library)) return false;
  return theirs.dli_fbase == library.dli_fbase && successes-- <= 0 && failures--;
}

#define IS_REFUSED is_refused(__builtin_return_address(0))

void *malloc(size_t size) { return IS_REFUSED ? NULL : counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return IS_REFUSED ? NULL : counted(__libc_calloc(count, size)); }
void *memalign(size_t alignment, size_t size) { return counted(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
  *block = IS_REFUSED ? NULL : memalign(alignment, size);
  return *block ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size) {
  if (IS_REFUSED) return NULL;
  bytes -= (long)malloc_usable_size(block);
  return counted(__libc_realloc(block, size));
}

void free(void *block) {
  bytes -= (long)malloc_usable_size(block);
  __libc_free(block);
}
#endif

long heap_allocations(void) { return allocations; }
long heap_bytes(void) { return bytes; }

void heap_fail(long after, long count) { successes = after, failures = count; }

bool heap_recover(void) {
  failures = 0;
  return successes < 0;
}

bool leaks(void (*round)(void), int rounds) {
  for (int i = 0; i < WARM_UP_ROUNDS; i++) round();
  long before = bytes;
  for (int i = 0; i < rounds; i++) round();
  /* The smallest block is larger than this, so one lost block per round is enough. */
  return bytes - before >= 8L * rounds;
}
