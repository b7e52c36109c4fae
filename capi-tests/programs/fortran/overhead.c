/* The C side of overhead.F90: the same calls on the same objects. */
#include <sfpack.h>

int pack_from_c(int calls, int count, const PetscInt *idx, PetscSFPack link, PetscSFPackOpt opt, const double *data,
                double *packed) {
  PetscSFPackFn pack;
  int code = PetscSFPackGetPack(link, PETSC_MEMTYPE_HOST, &pack);
  for (int call = 0; call < calls && !code; call++) code = pack(count, idx, link, opt, data, packed);
  return code;
}

int plan_from_c(int calls, sfpack_plan plan, int adding, double *data, double *packed) {
  int64_t size;
  int code = sfpack_plan_get_size(plan, 1, &size);
  for (int call = 0; call < calls && !code; call++) {
    int64_t position = 0;
    code = adding ? sfpack_plan_reduce(plan, MPI_SUM, data, 1, packed, size, &position)
                  : sfpack_plan_pack(plan, data, 1, packed, size, &position);
  }
  return code;
}

int compare_from_c(int calls) {
  int code = 0, matches;
  for (int call = 0; call < calls && !code; call++)
    code = sfpack_type_compare(MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, &matches);
  return code;
}

int forest_from_c(int calls, sfpack_forest forest, double *roots, double *leaves) {
  int code = 0;
  for (int call = 0; call < calls && !code; call++) {
    code = sfpack_forest_bcast_begin(forest, MPI_DOUBLE_PRECISION, roots, leaves, MPI_REPLACE);
    code = code ? code : sfpack_forest_bcast_end(forest, MPI_DOUBLE_PRECISION, roots, leaves, MPI_REPLACE);
  }
  return code;
}
