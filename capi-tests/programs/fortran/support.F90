! What the Fortran tests share. Each is built with mpi_f08 and, under INTEGER_HANDLES, with the module mpi.
module support
  use, intrinsic :: iso_fortran_env
#ifdef INTEGER_HANDLES
  use mpi
#define DATATYPE integer
#else
  use mpi_f08
#define DATATYPE type(MPI_Datatype)
#endif
  use sfpack
  implicit none
  integer, parameter :: ik = SFPACK_INDEX_KIND, host = PETSC_MEMTYPE_HOST
  integer :: ierr = -1

  ! Lets a test declare a handle of either kind.
  type :: holder
    DATATYPE :: unit
  end type

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    write (error_unit, '(3a, i0, 2a)') 'failed: ', what, '; ierr is ', ierr, '; last error: ', sfpack_last_error()
    error stop 1
  end subroutine

  ! The last call set ierr to 0, and the condition holds.
  subroutine passed(what, condition)
    character(*), intent(in) :: what
    logical, intent(in), optional :: condition
    call check(ierr == 0, what)
    if (present(condition)) call check(condition, what)
    ierr = -1
  end subroutine

  subroutine refused(code, words)
    integer, intent(in) :: code
    character(*), intent(in) :: words
    call check(ierr == code, words)
    call check(index(sfpack_last_error(), words) > 0, words)
    ierr = -1
  end subroutine

  subroutine make_link(unit, link, ops)
    DATATYPE, intent(in) :: unit
    type(PetscSFPack), intent(out) :: link
    type(PetscSFPackOps), intent(out) :: ops
    call PetscSFPackCreate(link, ierr); call passed('create')
    call PetscSFPackSetUp_Host(link=link, unit=unit, ierr=ierr); call passed('set up')
    call PetscSFPackGetOps(link, host, PETSC_FALSE, ops, ierr); call passed('table')
  end subroutine

  subroutine free_link(link)
    type(PetscSFPack), intent(inout) :: link
    call PetscSFPackDestroyAvailable(link, ierr); call passed('destroy', link == SFPACK_NULL_LINK)
  end subroutine
end module
