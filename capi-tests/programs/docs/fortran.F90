! The examples of docs/fortran.md.
program examples
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use sfpack
  implicit none
  integer, parameter :: n = 3, neighbours = 2, ny = 2, nz = 2, ghost_count = 1
  integer(SFPACK_INDEX_KIND) :: idx(n) = [4, 1, 2], offset(3) = [1, 2, 4]
  real(real64) :: field(5) = [10, 20, 30, 40, 50], buffer(n), grid(3, ny, nz) = 1
  real(real64), allocatable :: packed(:)
  type(MPI_Datatype) :: face
  integer :: ierr, r, first, last, bytes, position

  call MPI_Init()
  block
EXAMPLE_1
    if (any(nint(buffer) /= [50, 20, 30])) error stop 'wrong pack'
    block
      type(PetscSFPackOpt) :: opts(neighbours)
EXAMPLE_2
      if (any(nint(buffer) /= [40, 10, 20])) error stop 'wrong pack from one-based lists'
    end block
  end block

  block
EXAMPLE_3
  end block
  if (any(nint(grid(1, :, :)) /= 2) .or. any(nint(grid(2:, :, :)) /= 1)) error stop 'wrong sum'
  call MPI_Type_free(face)

  block
    type(MPI_Comm) :: comm
    integer(SFPACK_INDEX_KIND), parameter :: positions(1) = [3], indices(1) = [0]
    integer, parameter :: owners(1) = [0]
    comm = MPI_COMM_SELF
    block
EXAMPLE_4
      if (any(nint(u(:, 1)) /= [5, 6, 7, 5])) error stop 'wrong ghost'
    end block
  end block
  call MPI_Finalize()
end program
