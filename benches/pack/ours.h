/* sfpack, through its C ABI. */
#ifndef BENCH_OURS_H
#define BENCH_OURS_H

#include <sfpack.h>

#include "workload.h"

typedef struct {
  PetscSFPack link;
  PetscSFPackOpt plan;
  PetscSFPackFn pack; /* one of the three kernels is set */
  PetscSFUnpackFn unpack;
  PetscSFFetchFn fetch;
} Ours;

Ours ours_create(const Workload *, bool with_plan);
void ours_destroy(Ours *);
void ours_fail(PetscErrorCode) __attribute__((noreturn));

static inline void ours_run(const Ours *ours, PetscSFPackOpt plan, const Workload *work) {
  PetscErrorCode code;
  if (ours->pack) code = ours->pack(work->count, work->indices, ours->link, plan, work->data, work->packed);
  else if (ours->unpack) code = ours->unpack(work->count, work->indices, ours->link, plan, work->data, work->packed);
  else code = ours->fetch(work->count, work->indices, ours->link, plan, work->data, work->packed);
  if (code) ours_fail(code);
}

#endif
