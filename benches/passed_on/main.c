/* What the preload adds to calls that it passes on, and to those at the edge of its rules. Each case runs through the
 * MPI's names and through the MPI's own definitions. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#include "harness/machine.h"
#include "harness/timing.h"
#include "harness/util.h"

#define FUNCTIONS(F) F(Pack) F(Send) F(Isend) F(Irecv) F(Waitall) F(Test) F(Barrier) F(Type_free)
#define FIELD(name) __typeof__(&MPI_##name) name;
typedef struct {
  FUNCTIONS(FIELD)
} Calls;

typedef struct Case {
  const char *name;
  int calls;
  void (*run)(const Calls *, const struct Case *);
  int blocks, length, stride; /* of a vector of doubles; no blocks for MPI_DOUBLE itself */
  int uses;                   /* of a type that is made and freed each time */
  MPI_Datatype type;
} Case;

static Calls named, own;
static double from[1 << 16], to[1 << 16];

static MPI_Datatype type_of(const Case *spec) {
  MPI_Datatype type = MPI_DOUBLE;
  if (spec->blocks) MPI_Type_vector(spec->blocks, spec->length, spec->stride, MPI_DOUBLE, &type);
  if (spec->blocks) MPI_Type_commit(&type);
  return type;
}

static void pack(const Calls *mpi, const Case *spec) {
  mpi->Pack(from, 1, spec->type, to, sizeof to, &(int){0}, MPI_COMM_SELF);
}

static void send_nowhere(const Calls *mpi, const Case *spec) {
  mpi->Send(from, 1, spec->type, MPI_PROC_NULL, 0, MPI_COMM_SELF);
}

static void test_nothing(const Calls *mpi, const Case *spec) {
  (void)spec;
  mpi->Test(&(MPI_Request){MPI_REQUEST_NULL}, &(int){0}, MPI_STATUS_IGNORE);
}

static void barrier(const Calls *mpi, const Case *spec) {
  (void)spec;
  mpi->Barrier(MPI_COMM_SELF);
}

static void message(const Calls *mpi, const Case *spec) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  mpi->Irecv(to, 1, spec->type, 0, 0, MPI_COMM_SELF, &requests[0]);
  mpi->Isend(from, 1, spec->type, 0, 0, MPI_COMM_SELF, &requests[1]);
  mpi->Waitall(2, requests, statuses);
}

static void short_life(const Calls *mpi, const Case *spec) {
  Case made = *spec;
  made.type = type_of(spec);
  for (int use = 0; use < spec->uses; use++) pack(mpi, &made);
  mpi->Type_free(&made.type);
}

static void run_named(void *spec) { ((Case *)spec)->run(&named, spec); }
static void run_own(void *spec) { ((Case *)spec)->run(&own, spec); }

int main(void) {
  static Case cases[] = {
    {"pack a double", 1, pack, 0, 0, 0, 0, 0},
    {"pack a contiguous type", 1, pack, 4, 2, 2, 0, 0},
    {"send to MPI_PROC_NULL", 1, send_nowhere, 0, 0, 0, 0, 0},
    {"test a null request", 1, test_nothing, 0, 0, 0, 0, 0},
    {"barrier", 1, barrier, 0, 0, 0, 0, 0},
    {"message of a double", 3, message, 0, 0, 0, 0, 0},
    {"message of 8 blocks", 3, message, 8, 1, 2, 0, 0},
    {"message of 128 blocks (ours)", 3, message, 128, 1, 2, 0, 0},
    {"pack 2 blocks (ours)", 1, pack, 2, 1, 2, 0, 0},
    {"new type, 1 pack of 1 KB", 2, short_life, 128, 1, 2, 1, 0},
    {"new type, 20 packs of 1 KB", 21, short_life, 128, 1, 2, 20, 0},
    {"new type, 10 packs of 1 KB", 11, short_life, 128, 1, 2, 10, 0},
    {"new type, 40 packs of 1 KB", 41, short_life, 128, 1, 2, 40, 0},
    {"new type, 2 packs of 128 KB", 3, short_life, 16384, 1, 2, 2, 0},
  };
  MPI_Init(NULL, NULL);
  stay_on_this_core();
  Dl_info mpi;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &mpi);
  void *library = dlopen(mpi.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
#define LOOK_UP(name) named.name = dlsym(RTLD_DEFAULT, "MPI_" #name), own.name = dlsym(library, "MPI_" #name);
  FUNCTIONS(LOOK_UP)
  if (named.Pack == own.Pack) die("the preload is not loaded");

  printf("%-30s %9s %9s %15s\n", "ns", "MPI", "preload", "more per call");
  for (Case *spec = cases; spec < cases + LENGTH(cases); spec++) {
    static const Contender contenders[] = {{.run = run_own}, {.run = run_named}};
    Estimate times[2];
    spec->type = type_of(spec);
    /* A send to nowhere does not show that a type is valid. */
    for (int use = 0; use < 32; use++) pack(&named, spec);
    time_contenders(contenders, 2, spec, 4, times);
    const double more = (times[1].median - times[0].median) / spec->calls;
    printf("%-30s %9.1f %9.1f %15.1f\n", spec->name, times[0].median, times[1].median, more);
    if (spec->blocks) MPI_Type_free(&spec->type);
  }
  return MPI_Finalize();
}
