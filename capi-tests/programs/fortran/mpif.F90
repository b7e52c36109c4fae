! The part of buffers.F90 that uses mpif.h, which is not standard Fortran 2018.
subroutine pack_from_bottom(plan, packed, ierr)
  use sfpack
  implicit none
  include 'mpif.h'
  type(sfpack_plan), intent(in) :: plan
  integer, intent(inout) :: packed(3), ierr
  call sfpack_plan_pack_range(plan, MPI_BOTTOM, 1, packed, 0, 12, ierr)
end subroutine
