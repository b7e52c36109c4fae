/* Libraries that a program may have beside the preload: a profiler of either kind, or a stand-in for a GPU runtime. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#ifdef GPU
int device_memory[4096];

/* Asked for the memory type and for whether it is managed, as cuda.h numbers them. */
int cuPointerGetAttributes(unsigned count, const int *attributes, void **answers, uint64_t address) {
  const int is_device = address - (uintptr_t)device_memory < sizeof device_memory;
  for (unsigned i = 0; i < count; i++) *(unsigned *)answers[i] = attributes[i] == 2 && is_device ? 2 : 0;
  return 0;
}
#else
#include <mpi.h>

#ifdef BY_DLSYM
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#else
#define NEXT(name) P##name
#endif

static int packs, derived_sends, waits;

int MPI_Pack(const void *data, int count, MPI_Datatype type, void *packed, int room, int *position, MPI_Comm comm) {
  packs++;
  return NEXT(MPI_Pack)(data, count, type, packed, room, position, comm);
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request *request) {
  derived_sends += type != MPI_INT && type != MPI_PACKED;
  return NEXT(MPI_Isend)(data, count, type, rank, tag, comm, request);
}

/* It does not wrap MPI_Irecv, so it completes receives that the preload has staged. */
int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
  waits++;
  return NEXT(MPI_Waitall)(count, requests, statuses);
}

int MPI_Finalize(void) {
  printf("%d packs, %d derived sends, %d waits\n", packs, derived_sends, waits);
  return NEXT(MPI_Finalize)();
}
#endif
