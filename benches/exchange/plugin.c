/* PETSc's exchangers on the plugin. A forest keeps the constructor that made it, so both kinds fit in one process. */
#include <petscsf.h>
#include <stdlib.h>

#include "exchanger.h"
#include "harness/petsc_library.h"
#include "harness/util.h"

typedef PetscErrorCode (*Constructor)(PetscSF);

static Constructor present_constructor(void) {
  Constructor constructor;
  peer_check(PetscSFInitializePackage());
  peer_check(PetscFunctionListFind(PetscSFList, PETSCSFBASIC, &constructor));
  return constructor;
}

static void *create_on_plugin(const Exchanger *exchanger, const Exchange *exchange) {
  static Constructor stock, plugin;
  if (!plugin) {
    stock = present_constructor();
    peer_check(PetscDLLibraryAppend(PETSC_COMM_WORLD, &PetscDLLibrariesLoaded, getenv("BENCH_PLUGIN")));
    plugin = present_constructor();
    if (plugin == stock) die("the plugin did not take over, or was loaded already");
  }
  peer_check(PetscSFRegister(PETSCSFBASIC, plugin));
  void *state = exchanger->create(exchange);
  peer_check(PetscSFRegister(PETSCSFBASIC, stock));
  return state;
}

static void *create_forest(const Exchange *exchange) { return create_on_plugin(&PETSC_EXCHANGER, exchange); }
static void run_forest(void *state, const Exchange *exchange) { PETSC_EXCHANGER.run(state, exchange); }
static void destroy_forest(void *state) { PETSC_EXCHANGER.destroy(state); }

static void *create_grid(const Exchange *exchange) { return create_on_plugin(&DMDA_EXCHANGER, exchange); }
static void run_grid(void *state, const Exchange *exchange) { DMDA_EXCHANGER.run(state, exchange); }
static void destroy_grid(void *state) { DMDA_EXCHANGER.destroy(state); }

const Exchanger PLUGIN_EXCHANGER = {"the plugin", create_forest, run_forest, destroy_forest};
const Exchanger PLUGIN_DMDA_EXCHANGER = {"the plugin", create_grid, run_grid, destroy_grid};
