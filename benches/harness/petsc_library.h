/* Starts and ends PETSc, and with it MPI. */
#ifndef BENCH_PETSC_LIBRARY_H
#define BENCH_PETSC_LIBRARY_H

void peer_initialize(void);
void peer_finalize(void);
const char *peer_version(void);

/* Dies unless PETSc's error code is 0. */
void peer_check(int code);

#endif
