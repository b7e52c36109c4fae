! Refuses a call that names more of `what` than there is.
integer(c_int) function fits(caller, named, what, held)
  character(kind=c_char), intent(in) :: caller(*)
  integer(c_int64_t), intent(in) :: named, held
  character(*, c_char), intent(in) :: what
  fits = 0
  if (named > held) fits = too_short(caller, named, what//c_null_char, held)
end function

integer(c_int) function lists_fit(caller, n, offset, idx, base) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  integer(c_int), intent(in) :: n, base
  integer(SFPACK_INDEX_KIND), intent(in) :: offset(:), idx(:)
  integer(c_int64_t) :: last
  ierr = 0
  if (n <= 0) return
  ierr = fits(caller, n + 1_c_int64_t, 'elements of offset', size(offset, kind=c_int64_t))
  if (ierr /= 0) return
  last = offset(n + 1_c_int64_t)
  ierr = fits(caller, max(last, 0_c_int64_t) - base, 'elements of idx', size(idx, kind=c_int64_t))
end function

! No limit is known for an assumed-size array, nor for a scalar, which may be the element at which to start.
integer(c_int64_t) function bytes_in(array)
  type(*), intent(in) :: array(..)
  bytes_in = huge(bytes_in)
  if (rank(array) == 0) return
  if (size(array, rank(array), c_int64_t) >= 0) bytes_in = size(array, kind=c_int64_t) * element_bytes(array)
end function

! Gives the address for C: that of the array, null for MPI_BOTTOM, or that of a contiguous copy.
integer(c_int) function flatten(caller, array, copy, first) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  type(*), intent(in), target :: array(..)
  integer(c_int8_t), allocatable, intent(inout), target :: copy(:)
  type(c_ptr), intent(out) :: first
  ierr = 0
  if (is_contiguous(array)) then
    first = c_loc(array)
    if (is_either(first, integer_bottom, f08_bottom)) first = c_null_ptr
    return
  end if
  allocate (copy(bytes_in(array)), stat=ierr)
  if (ierr /= 0) then
    ierr = no_memory(caller, bytes_in(array))
    return
  end if
  call copy_section(array, copy, back=.false.)
  first = c_loc(copy)
end function

! MPI_BOTTOM is no target, so only a dummy argument gives its address.
logical function is_either(first, a, b)
  type(c_ptr), intent(in) :: first
  type(*), target :: a, b
  is_either = c_associated(first, c_loc(a)) .or. c_associated(first, c_loc(b))
end function

! Copies the elements of a strided array to `copy`, or back.
subroutine copy_section(array, copy, back)
  type(*), target :: array(..)
  integer(c_int8_t), intent(inout) :: copy(*)
  logical, intent(in) :: back
  integer(c_intptr_t) :: dimensions(2, rank(array)), subscripts(rank(array)), first
  integer :: k
  if (size(array, kind=c_int64_t) == 0) return
  subscripts = 0
  first = element_address(array, subscripts)
  do k = 1, rank(array)
    dimensions(1, k) = size(array, k, c_intptr_t)
    subscripts(k) = min(1_c_intptr_t, dimensions(1, k) - 1)
    dimensions(2, k) = element_address(array, subscripts) - first
    subscripts(k) = 0
  end do
  call copy_strided(address(array), element_bytes(array), int(rank(array), c_size_t), dimensions, copy, &
                    logical(back, c_bool))
end subroutine
