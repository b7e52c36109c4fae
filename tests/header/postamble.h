/* PETSc's names for the type functions. The wrappers suit a PetscBool of any width. */
static inline PetscErrorCode sfpack_inline_unwrap(MPI_Datatype a, MPI_Datatype *inner, PetscBool *owned) {
  int flag = 0;
  PetscErrorCode code = sfpack_type_unwrap(a, inner, owned ? &flag : NULL);
  if (!code) *owned = flag ? PETSC_TRUE : PETSC_FALSE;
  return code;
}

static inline PetscErrorCode sfpack_inline_compare(MPI_Datatype a, MPI_Datatype b, PetscBool *matches) {
  int flag = 0;
  PetscErrorCode code = sfpack_type_compare(a, b, matches ? &flag : NULL);
  if (!code) *matches = flag ? PETSC_TRUE : PETSC_FALSE;
  return code;
}

#define MPIPetsc_Type_unwrap sfpack_inline_unwrap
#define MPIPetsc_Type_free sfpack_type_free
#define MPIPetsc_Type_compare sfpack_inline_compare
#define MPIPetsc_Type_compare_contig sfpack_type_compare_contig
