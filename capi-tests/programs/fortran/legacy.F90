! The parts of buffers.F90 that compilers warn about: mpif.h, and assumed size passed as assumed rank.
subroutine pack_from_bottom(plan, packed, ierr)
  use sfpack
  implicit none
  include 'mpif.h'
  type(sfpack_plan), intent(in) :: plan
  integer, intent(inout) :: packed(3), ierr
  call sfpack_plan_pack_range(plan, MPI_BOTTOM, 1, packed, 0, 12, ierr)
end subroutine

subroutine pack_assumed_size(plan, data, packed, ierr)
  use sfpack
  implicit none
  type(sfpack_plan), intent(in) :: plan
  integer, intent(inout) :: data(3, *), packed(0:*), ierr
  call sfpack_plan_pack_range(plan, data, 2, packed, 0, 8, ierr)
end subroutine
