! Builds as it is. The tests give it the wrong kind of index, or the module of another build.
#ifndef LIST_KIND
#define LIST_KIND SFPACK_INDEX_KIND
#endif
#ifndef PLAN_KIND
#define PLAN_KIND SFPACK_INDEX_KIND
#endif
program misuse
  use mpi
  use sfpack
  implicit none
  integer(LIST_KIND) :: list(1) = 1
  integer(PLAN_KIND) :: planned(1) = 1
  type(PetscSFPack) :: link
  type(PetscSFPackOpt) :: opt
  type(PetscSFPackOps) :: ops
  integer :: packed(1), ierr

  call MPI_Init(ierr)
  call PetscSFPackCreate(link, ierr)
  call PetscSFPackSetUp_Host(link=link, unit=MPI_INTEGER, ierr=ierr)
  if (ierr == 0) then
    call PetscSFPackGetOps(link, PETSC_MEMTYPE_HOST, .false., ops, ierr)
    call PetscSFPackOptCreate(1, int([0, 1], SFPACK_INDEX_KIND), planned, opt, ierr)
    call ops%Pack(1, list, link, opt, [5, 6], packed, ierr)
    print '(a, i0)', 'packed ', packed
  else
    print '(a)', sfpack_last_error()
  end if
  call MPI_Finalize(ierr)
end program
