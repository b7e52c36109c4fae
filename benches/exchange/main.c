/* The program for the exchange suites. scripts/bench builds it and starts it on one or two ranks. */
#include <sfpack.h>
#include <stdio.h>

#include "harness/petsc_library.h"
#include "harness/ranks.h"
#include "harness/util.h"
#include "suites.h"

static const char USAGE[] = "usage: scripts/bench SUITE [OPTION...]\n"
                            "  exchange, exchange-setup   sfpack's own calls\n"
                            "  plugin, plugin-setup       PetscSF, with the plugin and without\n"
                            "  plugin-dmda                DMGlobalToLocal and DMLocalToGlobal, likewise\n"
                            "  --ranks N       1 or 2 (default 2)\n"
                            "  --op LIST       bcast,reduce,fetch\n"
                            "  --pattern LIST  mesh,random,grid\n"
                            "  --block LIST    1,2,3,4,5\n"
                            "  --size N[:M]    about N entries, or N to M (default 100:100000)\n";

static const char *const SUITE_NAMES[] = {"exchange", "exchange-setup", "plugin", "plugin-setup", "plugin-dmda"};
static const struct {
  void (*run)(Series, const Options *);
  const Exchanger *peer, *ours;
} SUITES[LENGTH(SUITE_NAMES)] = {{run_steady_suite, &PETSC_EXCHANGER, &SFPACK_EXCHANGER},
                                 {run_setup_suite, &PETSC_EXCHANGER, &SFPACK_EXCHANGER},
                                 {run_steady_suite, &PETSC_EXCHANGER, &PLUGIN_EXCHANGER},
                                 {run_setup_suite, &PETSC_EXCHANGER, &PLUGIN_EXCHANGER},
                                 {run_steady_suite, &DMDA_EXCHANGER, &PLUGIN_DMDA_EXCHANGER}};

int main(int argc, char **argv) {
  Options options = parse_options(argc, argv, USAGE);
  peer_initialize();
  /* Every rank makes the report, since it decides which cases run again, but only the first is heard. */
  if (this_rank() && !freopen("/dev/null", "w", stdout)) die("cannot open /dev/null");
  setvbuf(stdout, NULL, _IOLBF, 0);
  MPI_Bcast(&options.seed, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (this_rank()) options.csv_prefix = NULL;

  bool chosen[LENGTH(SUITES)];
  apply_filter(options.suite, "suite", SUITE_NAMES, LENGTH(SUITES), chosen);
  if (rank_count() > 2) die("the hand loop is written for one or two ranks");
  const char *isa = sfpack_isa();
  if (!isa) die("%s", sfpack_last_error());

  printf("sfpack %s (%s), %s, --ranks %d --seed %llu\n", sfpack_version(), isa, peer_version(), rank_count(),
         (unsigned long long)options.seed);
  for (int s = 0; s < LENGTH(SUITES); s++) {
    if (!chosen[s]) continue;
    if (SUITES[s].peer == &DMDA_EXCHANGER) options.patterns = "grid";
    SUITES[s].run((Series){SUITE_NAMES[s], SUITES[s].peer, SUITES[s].ours, NULL}, &options);
  }
  peer_finalize();
  return 0;
}
