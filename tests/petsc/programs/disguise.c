/* Preloaded, this makes PETSc look like another build, or stands for a library of the user's. */
#include <stdio.h>
#include <string.h>

#if defined(RELEASE)
int PetscGetVersionNumber(char *major, char *minor, char *patch, char *is_release) {
  (void)is_release;
  *major = 3, *minor = 99, *patch = 1;
  return 0;
}
#elif defined(DEVICE)
int PetscHasExternalPackage(const char *name, char *has) {
  *has = !strcmp(name, "cuda");
  return 0;
}
#elif defined(OWN)
int PetscDLLibraryRegister_own(void) { return puts("the user's library is loaded") < 0; }
#endif
