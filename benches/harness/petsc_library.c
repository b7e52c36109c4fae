#include "petsc_library.h"

#include <dlfcn.h>
#include <petscsys.h>

#include "util.h"

#if defined(PETSC_USE_64BIT_INDICES) || defined(PETSC_USE_DEBUG) || !defined(PETSC_USE_REAL_DOUBLE)
#error "the peer must be an optimised PETSc with double precision and 32-bit indices"
#endif

void peer_check(int code) {
  if (code) die("PETSc gave error %d", code);
}

static void *library_of(const char *symbol) {
  Dl_info info;
  return dladdr(dlsym(RTLD_DEFAULT, symbol), &info) ? info.dli_fbase : NULL;
}

void peer_initialize(void) {
  peer_check(PetscInitializeNoArguments());
  /* Both libraries export this name, and the first on the link line serves both. */
  void *comparer = library_of("MPIPetsc_Type_compare");
  if (comparer == library_of("sfpack_version") && PETSC_VERSION_EQ(3, 18, PETSC_VERSION_SUBMINOR))
    die("PETSc would call sfpack's type comparison in place of its own; link PETSc first");
}

void peer_finalize(void) { peer_check(PetscFinalize()); }

const char *peer_version(void) {
  static char text[32];
  snprintf(text, sizeof text, "PETSc %d.%d.%d", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR);
  return text;
}
