! Packs the last row of a grid, sends it round a ring of ranks, and adds it to the first row of the next.
program ring
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use sfpack
  implicit none
  integer, parameter :: n = 8
  integer(SFPACK_INDEX_KIND), parameter :: offset(2) = [1, n + 1]
  integer(SFPACK_INDEX_KIND) :: first_row(n), last_row(n)
  real(real64) :: grid(n, n), sent(n), received(n)
  type(PetscSFPackCache) :: cache
  type(PetscSFPack) :: link
  type(PetscSFPackOpt) :: first_plan, last_plan
  type(PetscSFPackOps) :: ops
  integer :: rank, ranks, previous, j, ierr

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  previous = modulo(rank - 1, ranks)
  grid = rank
  grid(n, :) = [(100*rank + j, j = 1, n)]

  call PetscSFPackGet(cache, MPI_REAL8, grid, grid, link, ierr); call check()
  call PetscSFPackGetOps(link, PETSC_MEMTYPE_HOST, .false., ops, ierr); call check()
  first_row = [(1 + n*(j - 1), j = 1, n)]
  last_row = [(n*j, j = 1, n)]
  call sfpack_opt_create_one_based(1, offset, first_row, first_plan, ierr); call check()
  call sfpack_opt_create_one_based(1, offset, last_row, last_plan, ierr); call check()

  call ops%Pack(n, last_row, link, last_plan, grid, sent, ierr); call check()
  call MPI_Sendrecv(sent, n, MPI_REAL8, modulo(rank + 1, ranks), 0, received, n, MPI_REAL8, previous, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call ops%UnpackAndAdd(n, first_row, link, first_plan, grid, received, ierr); call check()
  if (any(nint(grid(1, :)) /= [(rank + 100*previous + j, j = 1, n)])) error stop 'the first row is wrong'
  if (rank == 0) print '(3a)', 'sfpack ', sfpack_version(), ': the row arrived intact'

  call PetscSFPackOptDestroy(first_plan, ierr); call check()
  call PetscSFPackOptDestroy(last_plan, ierr); call check()
  call PetscSFPackReclaim(cache, link, ierr); call check()
  call PetscSFPackDestroyAvailable(cache%avail, ierr); call check()
  call MPI_Finalize()

contains

  subroutine check()
    if (ierr == 0) return
    print '(a)', sfpack_last_error()
    call MPI_Abort(MPI_COMM_WORLD, ierr)
  end subroutine
end program
