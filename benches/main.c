/* The benchmark program. scripts/bench builds and starts it. */
#include <sfpack.h>
#include <stdio.h>

#include "harness/machine.h"
#include "harness/petsc_library.h"
#include "harness/util.h"
#include "suites.h"

static const char USAGE[] =
    "usage: scripts/bench [index|setup] [OPTION...]    (or: scripts/bench exchange|datatypes --help)\n"
    "  --op LIST       pack,insert,add,fetch-add,mult,max,min,land,lor,lxor,band,bor,bxor,maxloc,minloc\n"
    "  --type LIST     f64,f32,i32,i64,complex,2int\n"
    "  --block LIST    1,2,3,4,5,6,7,8,9,16,33\n"
    "  --pattern LIST  step,backstep,face2,face3,box2,box3,runs,random\n"
    "  --size N[:M]    about N entries, or N to M (default 100:1000000)\n";

static const char *const SUITE_NAMES[] = {"index", "setup"};
static void (*const SUITES[LENGTH(SUITE_NAMES)])(const Options *) = {run_index_suite, run_setup_suite};

int main(int argc, char **argv) {
  const Options options = parse_options(argc, argv, USAGE);
  bool chosen[LENGTH(SUITES)];
  apply_filter(options.suite, "suite", SUITE_NAMES, LENGTH(SUITES), chosen);
  const char *isa = sfpack_isa();
  if (!isa) die("%s", sfpack_last_error());

  setvbuf(stdout, NULL, _IOLBF, 0);
  peer_initialize();
  stay_on_this_core();
  printf("sfpack %s (%s), %s, L2 of %zu KB, --seed %llu\n", sfpack_version(), isa, peer_version(), l2_bytes() >> 10,
         (unsigned long long)options.seed);
  for (int suite = 0; suite < LENGTH(SUITES); suite++)
    if (chosen[suite]) SUITES[suite](&options);
  peer_finalize();
  return 0;
}
