! Refuses a call that names more of `what` than there is.
integer(c_int) function fits(caller, named, what, held)
  character(kind=c_char), intent(in) :: caller(*)
  integer(c_int64_t), intent(in) :: named, held
  character(*, c_char), intent(in) :: what
  fits = 0
  if (named > held) fits = too_short(caller, named, what//c_null_char, held)
end function

integer(c_int) function lists_fit(caller, n, offset, offset_name, idx, idx_name, base) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  integer(c_int), intent(in) :: n, base
  integer(SFPACK_INDEX_KIND), intent(in) :: offset(:), idx(:)
  character(*, c_char), intent(in) :: offset_name, idx_name
  integer(c_int64_t) :: last
  ierr = 0
  if (n <= 0) return
  ierr = fits(caller, n + 1_c_int64_t, 'elements of '//offset_name, size(offset, kind=c_int64_t))
  if (ierr /= 0) return
  last = offset(n + 1_c_int64_t)
  ierr = fits(caller, max(last, 0_c_int64_t) - base, 'elements of '//idx_name, size(idx, kind=c_int64_t))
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

! The same for `count` copies of a datatype, which must stay within a copy of the array.
integer(c_int) function flatten_data(caller, plan, count, name, array, copy, first) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  type(sfpack_plan), intent(in) :: plan
  integer(c_int64_t), intent(in) :: count
  character(*, c_char), intent(in) :: name
  type(*), intent(in), target :: array(..)
  integer(c_int8_t), allocatable, intent(inout), target :: copy(:)
  type(c_ptr), intent(out) :: first
  ierr = flatten(caller, array, copy, first)
  if (allocated(copy)) ierr = plan_fits(caller, plan%handle, count, name//c_null_char, size(copy, kind=c_int64_t))
end function

! MPI_BOTTOM is no target, so only a dummy argument gives its address.
logical function is_either(first, a, b)
  type(c_ptr), intent(in) :: first
  type(*), target :: a, b
  is_either = c_associated(first, c_loc(a)) .or. c_associated(first, c_loc(b))
end function

! The extent and the stride in bytes of each dimension of an array that is not empty.
subroutine measure(array, dimensions)
  type(*), intent(in), target :: array(..)
  integer(c_intptr_t), intent(out) :: dimensions(2, max_rank)
  integer(c_intptr_t) :: subscripts(max_rank), first
  integer :: k
  subscripts = 0
  first = element_address(array, subscripts)
  do k = 1, rank(array)
    dimensions(1, k) = size(array, k, c_intptr_t)
    subscripts(k) = min(1_c_intptr_t, dimensions(1, k) - 1)
    dimensions(2, k) = element_address(array, subscripts) - first
    subscripts(k) = 0
  end do
end subroutine

! By strides in bytes, since gfortran's is_contiguous overlooks the gaps of a section such as s%y.
logical function has_no_gaps(array)
  type(*), intent(in), target :: array(..)
  integer(c_intptr_t) :: dimensions(2, max_rank), run
  integer :: k
  call measure(array, dimensions)
  run = element_bytes(array)
  has_no_gaps = .true.
  do k = 1, rank(array)
    if (dimensions(1, k) > 1 .and. dimensions(2, k) /= run) has_no_gaps = .false.
    run = run * dimensions(1, k)
  end do
end function

! Copies the elements of a strided array to `copy`, or back.
subroutine copy_section(array, copy, back)
  type(*), target :: array(..)
  integer(c_int8_t), intent(inout) :: copy(*)
  logical, intent(in) :: back
  integer(c_intptr_t) :: dimensions(2, max_rank)
  if (size(array, kind=c_int64_t) == 0) return
  call measure(array, dimensions)
  call copy_strided(address(array), element_bytes(array), int(rank(array), c_size_t), dimensions, copy, &
                    logical(back, c_bool))
end subroutine
