/* Built as strict C99 and as C++: the header stands alone, may come twice, and links. */
#include <sfpack.h>
#include <sfpack.h>

static int is_size(MPI_Datatype type, size_t size) {
  int actual;
  MPI_Type_size(type, &actual);
  return (size_t)actual == size;
}

int main(void) {
  PetscSFPackCache cache = {NULL, NULL};
  PetscSFPack link;
  PetscSFUnpackFn add;
  const PetscInt idx[] = {1, 1};
  PetscInt data[] = {10, 20}, packed[] = {1, 2};
  int passed;

  MPI_Init(NULL, NULL);
  passed = !PetscSFPackGet(&cache, MPIU_INT, data, packed, &link) &&
           !PetscSFPackGetUnpackAndOp(link, PETSC_MEMTYPE_HOST, MPIU_SUM, PETSC_FALSE, &add) &&
           !add(2, idx, link, NULL, data, packed) && data[0] == 10 && data[1] == 23;
  passed = passed && is_size(MPIU_REAL, sizeof(double)) && is_size(MPIU_COMPLEX, 2 * sizeof(double)) &&
           is_size(MPIU_2INT, 2 * sizeof(PetscInt));
  passed = passed && MPIU_REPLACE == MPI_REPLACE && MPIU_MAX == MPI_MAX && MPIU_MIN == MPI_MIN && PETSC_TRUE == 1;
  passed = passed && !PetscSFPackReclaim(&cache, &link) && !PetscSFPackDestroyAvailable(&cache.avail);
  MPI_Finalize();
  return !passed;
}
