! The address that an exchange keeps from Begin to End. An empty array's is null, and so the same in both.
type(c_ptr) function lent_address(array, held) result(first)
  type(*), intent(in), target :: array(..)
  integer(c_int64_t), intent(in) :: held
  first = address(array)
  if (is_either(first, integer_bottom, f08_bottom)) first = c_null_ptr
  if (held == 0) first = c_null_ptr
end function

! Checks an array for a Begin, and gives that address.
integer(c_int) function lend(caller, forest, unit, part, array, first) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  type(sfpack_forest), intent(in) :: forest
  integer(handle_kind), intent(in) :: unit
  integer(c_int), intent(in) :: part
  type(*), intent(in), target :: array(..)
  type(c_ptr), intent(out) :: first
  integer(c_int64_t) :: held
  logical(c_bool) :: is_whole
  held = bytes_in(array)
  first = lent_address(array, held)
  is_whole = .true.
  if (held > 0 .and. held < huge(held)) is_whole = has_no_gaps(array)
  ierr = exchange_fits(caller, forest%handle, unit, part, is_whole, held)
end function

! Collective if it refuses. A creation by global indices has no `ranks`.
integer(c_int) function leaves_fit(caller, comm, count, positions, indices, ranks) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  integer(handle_kind), intent(in) :: comm
  integer(c_int), intent(in) :: count
  integer(SFPACK_INDEX_KIND), intent(in), optional :: positions(:)
  integer(SFPACK_INDEX_KIND), intent(in) :: indices(:)
  integer(c_int), intent(in), optional :: ranks(:)
  character(*), parameter :: names(3) = ['positions', 'ranks    ', 'indices  ']
  integer(c_int64_t) :: held(3)
  integer :: short
  held = size(indices, kind=c_int64_t)
  held(:2) = count
  if (present(positions)) held(1) = size(positions, kind=c_int64_t)
  if (present(ranks)) held(2) = size(ranks, kind=c_int64_t)
  short = findloc(held < count, .true., 1)
  ierr = 0
  if (short > 0) ierr = fail_creation(caller, comm, logical(.not. present(ranks), c_bool), int(count, c_int64_t), &
                                      'elements of '//trim(names(short))//c_null_char, held(short))
end function

integer(c_int) function side_fits(caller, forest, side, ranks, offsets, indices) result(ierr)
  character(kind=c_char), intent(in) :: caller(*)
  type(sfpack_forest), intent(in) :: forest
  integer(c_int), intent(in) :: side, ranks(:)
  integer(SFPACK_INDEX_KIND), intent(in) :: offsets(:), indices(:)
  integer(c_int) :: lists
  integer(SFPACK_INDEX_KIND) :: edges
  ierr = 0
  ! The caller meets the same error, under its own name.
  if (c_sfpack_forest_get_sizes(forest%handle, side, lists, edges) /= 0) return
  ierr = fits(caller, int(lists, c_int64_t), 'elements of ranks', size(ranks, kind=c_int64_t))
  if (ierr == 0) ierr = fits(caller, lists + 1_c_int64_t, 'elements of offsets', size(offsets, kind=c_int64_t))
  if (ierr == 0) ierr = fits(caller, int(edges, c_int64_t), 'elements of indices', size(indices, kind=c_int64_t))
end function
