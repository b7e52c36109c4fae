/* What mpi-sys lacks. */
#include <mpi.h>

/* In the order of Basic in shape.rs. */
const MPI_Datatype sfpack_bench_basics[11] = {
  MPI_BYTE,      MPI_CHAR,     MPI_INT,        MPI_LONG,           MPI_FLOAT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX,
  MPI_SHORT_INT, MPI_LONG_INT, MPI_DOUBLE_INT, MPI_LONG_DOUBLE_INT};

const int sfpack_bench_order_c = MPI_ORDER_C;
