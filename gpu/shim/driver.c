/* A stand-in for libcuda.so.1, for tests without a GPU. It runs each launch on the CPU: the same source, from the
 * folder in SFPACK_CUDA_CACHE, on the same grid.
 *
 * It is stricter than a GPU where it can be. Device memory faults when the host touches it, or past its end. A
 * misaligned access traps. Two threads run the grid at once, out of order. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_IMAGE = 200, INVALID_CONTEXT = 201 };
enum { PAGE = 4096, ALIGNMENT = 256, MOST_ALLOCATIONS = 4096 };

/* For tests to read. */
long shim_launches, shim_allocations, shim_modules;
void *shim_last_stream, *shim_last_awaited;

typedef struct {
  char *mapping, *start;
  size_t mapped, bytes;
  uint64_t serial;
  void *context;
} Allocation;

static Allocation allocations[MOST_ALLOCATIONS];
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local void *contexts[8];
static _Thread_local int depth;

/* With SHIM_REHEARSE, nothing is run or copied. */
static bool is_idle(void) { return getenv("SHIM_REHEARSE"); }

static void expose(int protection) {
  for (long i = 0; i < shim_allocations; i++) mprotect(allocations[i].mapping, allocations[i].mapped - PAGE, protection);
}

static void begin_access(void) {
  pthread_mutex_lock(&turn);
  expose(PROT_READ | PROT_WRITE);
}

static int end_access(void) {
  expose(PROT_NONE);
  return pthread_mutex_unlock(&turn);
}

static Allocation *find(const char *address) {
  for (Allocation *at = allocations; at < allocations + shim_allocations; at++)
    if (address >= at->start && address < at->start + at->bytes) return at;
  return NULL;
}

#define SUCCEEDS(name, parameters, ...) \
  int name parameters { return __VA_ARGS__, 0; }

static void *new_handle(void) {
  static uintptr_t handles;
  return (void *)(16 * __atomic_add_fetch(&handles, 1, __ATOMIC_RELAXED));
}

static int attribute(int which) {
  const char *text = getenv("SHIM_CAPABILITY");
  const int capability = text ? atoi(text) : 90;
  return which == 75 ? capability / 10 : which == 76 ? capability % 10 : which == 16 ? 2 : 0;
}

SUCCEEDS(cuInit, (unsigned flags), (void)flags)
SUCCEEDS(cuGetErrorString, (int code, const char **text), (void)code, *text = "the stand-in refuses")
SUCCEEDS(cuDriverGetVersion, (int *version), *version = 12000)
SUCCEEDS(cuDeviceGetCount, (int *count), *count = 1)
SUCCEEDS(cuDeviceGet, (int *device, int ordinal), *device = ordinal)
SUCCEEDS(cuDeviceGetName, (char *name, int length, int device), snprintf(name, (size_t)length, "CPU stand-in %d", device))
SUCCEEDS(cuDeviceGetAttribute, (int *value, int which, int device), (void)device, *value = attribute(which))
/* Each call makes another context. */
SUCCEEDS(cuDevicePrimaryCtxRetain, (void **context, int device), (void)device, *context = new_handle())
SUCCEEDS(cuCtxPushCurrent_v2, (void *context), contexts[++depth] = context)
SUCCEEDS(cuCtxPopCurrent_v2, (void **context), *context = contexts[depth--])
SUCCEEDS(cuCtxGetCurrent, (void **context), *context = contexts[depth])
SUCCEEDS(cuCtxGetId, (void *context, uint64_t *id), *id = (uintptr_t)context)
SUCCEEDS(cuCtxGetDevice, (int *device), *device = 0)
SUCCEEDS(cuStreamCreate, (void **stream, unsigned flags), (void)flags, *stream = new_handle())
SUCCEEDS(cuStreamSynchronize, (void *stream), shim_last_awaited = stream)
SUCCEEDS(cuEventCreate, (void **event, unsigned flags), (void)flags, *event = new_handle())
SUCCEEDS(cuEventRecord, (void *event, void *stream), (void)event, (void)stream)

/* NVRTC asks the driver for its cache of compiled code. */
int cuGetExportTable(void) { return INVALID_VALUE; }

/* The stand-in has no clock worth reading. */
int cuEventElapsedTime(void) { return INVALID_VALUE; }

int cuMemAlloc_v2(char **address, size_t bytes) {
  if (!depth) return INVALID_CONTEXT;
  if (bytes >> 36 || shim_allocations == MOST_ALLOCATIONS) return OUT_OF_MEMORY;
  const size_t rounded = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, mapped = (bytes / PAGE + 2) * PAGE;
  char *mapping = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return OUT_OF_MEMORY;
  *address = mapping + mapped - PAGE - rounded;
  pthread_mutex_lock(&turn);
  allocations[shim_allocations++] = (Allocation){mapping, *address, mapped, bytes, (uintptr_t)new_handle(), contexts[depth]};
  return pthread_mutex_unlock(&turn);
}

int cuMemFree_v2(char *address) {
  pthread_mutex_lock(&turn);
  Allocation *allocation = find(address);
  if (!allocation || allocation->start != address) abort();
  munmap(allocation->mapping, allocation->mapped);
  *allocation = allocations[--shim_allocations];
  return pthread_mutex_unlock(&turn);
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **answers, const char *address) {
  pthread_mutex_lock(&turn);
  const Allocation *found = find(address);
  for (unsigned i = 0; i < count; i++) {
    if (attributes[i] == 1) *(void **)answers[i] = found ? found->context : NULL;
    else if (attributes[i] == 7) *(uint64_t *)answers[i] = found ? found->serial : 0;
    else *(unsigned *)answers[i] = attributes[i] == 2 && found ? 2 : 0;
  }
  return pthread_mutex_unlock(&turn);
}

static int copy(void *to, const void *from, size_t bytes) {
  begin_access();
  if (!is_idle()) memcpy(to, from, bytes);
  return end_access();
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes) { return copy(to, from, bytes); }

/* Only the timings use these, and they can only be rehearsed. */
int cuMemcpyDtoDAsync_v2(void) { return is_idle() ? 0 : INVALID_VALUE; }
int cuMemcpy2DAsync_v2(void) { return is_idle() ? 0 : INVALID_VALUE; }
int cuMemsetD8Async(void) { return is_idle() ? 0 : INVALID_VALUE; }

/* NVRTC has made machine code, or PTX for a GPU that it does not know. */
int cuModuleLoadData(void **module, const char *image) {
  *module = contexts[depth];
  shim_modules++;
  return !strncmp(image, "\177ELF", 4) || strstr(image, ".entry") ? 0 : INVALID_IMAGE;
}

typedef struct {
  void (*run_thread)(const void *arguments, unsigned block, unsigned thread, unsigned blocks);
  void *context;
} Function;

static bool compile(const char *source, const char *library) {
  char draft[4200];
  snprintf(draft, sizeof draft, "%s.%d", library, getpid());
  const char *words[] = {"c++", "-std=c++17", "-O1", "-ffp-contract=off", "-fno-strict-aliasing", "-shared", "-fPIC",
                         "-fsanitize=alignment,shift,signed-integer-overflow", "-fsanitize-undefined-trap-on-error",
                         "-include", SHIM_FOLDER "/cpu.h", "-include", source, SHIM_FOLDER "/entry.cpp", "-o", draft, NULL};
  pid_t child;
  int status;
  return !posix_spawnp(&child, words[0], NULL, NULL, (char **)words, environ) && waitpid(child, &status, 0) > 0 &&
         !status && !rename(draft, library);
}

int cuModuleGetFunction(Function **function, void *module, const char *name) {
  char source[4096], library[4096];
  *function = calloc(1, sizeof **function);
  (*function)->context = module;
  if (is_idle()) return 0;
  snprintf(source, sizeof source, "%s/%s.cu", getenv("SFPACK_CUDA_CACHE"), name);
  snprintf(library, sizeof library, "%s/%s.so", getenv("SFPACK_CUDA_CACHE"), name);
  void *handle = !access(library, R_OK) || compile(source, library) ? dlopen(library, RTLD_NOW) : NULL;
  if (handle) (*function)->run_thread = dlsym(handle, "run_thread");
  return handle ? 0 : INVALID_IMAGE;
}

typedef struct {
  const Function *function;
  const void *arguments;
  unsigned blocks, threads, parity;
} Half;

static void *run_half(void *argument) {
  const Half *half = argument;
  for (unsigned block = half->blocks; block--;) {
    for (unsigned thread = half->parity; thread < half->threads; thread += 2)
      half->function->run_thread(half->arguments, block, half->threads - 1 - thread, half->blocks);
  }
  return NULL;
}

int cuLaunchKernel(const Function *function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **parameters, void **extra) {
  if (function->context != contexts[depth]) return INVALID_CONTEXT;
  if (!blocks || threads > 1024 || grid_y * grid_z * block_y * block_z != 1 || shared || extra) return INVALID_VALUE;
  if (is_idle()) return 0;
  Half halves[] = {{function, *parameters, blocks, threads, 0}, {function, *parameters, blocks, threads, 1}};
  pthread_t other;
  begin_access();
  shim_launches++;
  shim_last_stream = stream;
  pthread_create(&other, NULL, run_half, &halves[1]);
  run_half(&halves[0]);
  pthread_join(other, NULL);
  return end_access();
}
