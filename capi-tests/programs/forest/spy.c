/* Stands in front of MPI, to tell which way a message went. */
#include "forest_test.h"

long mpi_transfers;

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  mpi_transfers++;
  return PMPI_Isend(buffer, count, type, rank, tag, comm, request);
}

int MPI_Start(MPI_Request *request) {
  mpi_transfers++;
  return PMPI_Start(request);
}
