/* Preprocessed by the build, for the words in an adapter's name. src/petsc.rs asks the running PETSc for the same. */
#include <petscconf.h>
#include <petscversion.h>

identity PETSC_VERSION_MAJOR PETSC_VERSION_MINOR PETSC_VERSION_SUBMINOR

#ifdef PETSC_USE_COMPLEX
complex
#else
real
#endif

#ifdef PETSC_HAVE_DEVICE
unsupported
#elif defined(PETSC_USE_REAL_DOUBLE)
double
#elif defined(PETSC_USE_REAL_SINGLE)
single
#else
unsupported
#endif

#ifdef PETSC_USE_64BIT_INDICES
int64
#else
int32
#endif
