! Plans for datatypes, against array syntax and MPI_Pack.
program datatypes
  use support
  implicit none
  type(holder) :: box
  type(sfpack_plan) :: plan
  integer :: start(5, 6, 4), k

  start = reshape([(k, k = 1, size(start))], shape(start))
  call MPI_Init(ierr)
  ! start(2:4, 3:4, 2:3): 12 integers in 4 runs.
  call MPI_Type_create_subarray(3, shape(start), [3, 2, 2], [1, 2, 1], MPI_ORDER_FORTRAN, MPI_INTEGER, box%unit, ierr)
  call MPI_Type_commit(box%unit, ierr)
  call sfpack_plan_create(box%unit, plan, ierr); call passed('create', plan /= SFPACK_NULL_PLAN)
  call moves()
  call ranges()
  call queries()
  call beyond_32_bits()
  call comparisons()
  call bad_calls()
  call MPI_Type_free(box%unit, ierr)
  call MPI_Finalize(ierr)
  call sfpack_plan_destroy(plan, ierr); call passed('destroy', plan == SFPACK_NULL_PLAN)

contains

  function inside(grid)
    integer, intent(in) :: grid(5, 6, 4)
    integer :: inside(12)
    inside = reshape(grid(2:4, 3:4, 2:3), [12])
  end function

  ! Whether the box holds `values`, and the rest is as at the start.
  logical function holds(grid, values)
    integer, intent(in) :: grid(5, 6, 4), values(12)
    integer :: expected(5, 6, 4)
    expected = start
    expected(2:4, 3:4, 2:3) = reshape(values, [3, 2, 2])
    holds = all(grid == expected)
  end function

  subroutine moves()
    type(sfpack_plan) :: integers
    integer :: grid(5, 6, 4), packed(13), by_mpi(12), line(12), position
    integer(int64) :: wide
    position = 0
    call MPI_Pack(start, 1, box%unit, by_mpi, 48, position, MPI_COMM_SELF, ierr)
    packed = -1
    position = 4
    call sfpack_plan_pack(plan, start, 1, packed, 52, position, ierr)
    call passed('pack', position == 52 .and. all(packed == [-1, inside(start)]) .and. all(packed(2:) == by_mpi))

    grid = start
    wide = 0
    call sfpack_plan_unpack(plan, grid, 1, -by_mpi, 48_int64, wide, ierr)
    call passed('unpack', wide == 48 .and. holds(grid, -by_mpi))
    position = 0
    call sfpack_plan_reduce(plan, MPI_SUM, grid, 1_int64, 3*by_mpi, 48, position, ierr)
    call passed('reduce', position == 48 .and. holds(grid, 2*by_mpi))
    line = 100
    wide = 0
    call sfpack_plan_fetch(plan, MPI_MAX, grid, 1_int64, line, 48_int64, wide, ierr)
    call passed('fetch', wide == 48 .and. holds(grid, max(2*by_mpi, 100)) .and. all(line == 2*by_mpi))

    call sfpack_plan_create(MPI_INTEGER, integers, ierr); call passed('create', integers /= plan)
    call sfpack_plan_copy(plan, start, 1, integers, line, 12, ierr); call passed('copy out', all(line == by_mpi))
    call sfpack_plan_copy(integers, line(12:1:-1), 12_int64, plan, grid, 1_int64, ierr)
    call passed('copy in', holds(grid, by_mpi(12:1:-1)))
    call sfpack_plan_destroy(integers, ierr); call passed('destroy')
  end subroutine

  subroutine ranges()
    integer :: grid(5, 6, 4), values(12), piece(2)
    integer(int8) :: stream(48)
    values = inside(start)
    call sfpack_plan_pack_range(plan, start, 1, stream(19), 18, 30, ierr); call passed('the tail')
    call sfpack_plan_pack_range(plan, start, 1, stream(:18), 0_int64, 18_int64, ierr)
    call passed('the head', all(transfer(stream, values) == values))
    grid = start
    call sfpack_plan_unpack_range(plan, grid, 1, [7, 8], 8, 8, ierr); call passed('unpack')
    call sfpack_plan_reduce_range(plan, MPI_PROD, grid, 1, [2, 3], 8, 8, ierr); call passed('reduce')
    piece = [100, 200]
    call sfpack_plan_fetch_range(plan, MPI_SUM, grid, 1, piece, 8, 8, ierr)
    values(3:4) = [114, 224]
    call passed('fetch', holds(grid, values) .and. all(piece == [14, 24]))
  end subroutine

  subroutine queries()
    integer(int64) :: low, high, offsets(4), lengths(4)
    integer :: number
    character(:), allocatable :: text
    call sfpack_plan_get_size(plan, 2, number, ierr); call passed('size', number == 96)
    call sfpack_plan_get_extent(plan, low, high, ierr); call passed('extent', low == 0 .and. high == 4*size(start))
    call sfpack_plan_get_bounds(plan, 1, low, high, ierr)
    call passed('bounds', low == 4*(start(2, 3, 2) - 1) .and. high == 4*start(4, 4, 3))
    call sfpack_plan_get_alignment(plan, number, ierr); call passed('alignment', number == 4)
    call sfpack_plan_count_runs(plan, 3, number, ierr); call passed('runs', number == 12)
    call sfpack_plan_list_runs(plan, 1, 0, 4, offsets, lengths, number, ierr)
    call passed('list', number == 4 .and. all(offsets == 4*([start(2, 3:4, 2:3)] - 1)) .and. all(lengths == 12))
    low = 0
    call sfpack_plan_get_memory(plan, low, ierr); call passed('memory', low > 0)
    call sfpack_plan_describe(plan, text, ierr); call passed('describe', text(len(text) - 9:) == 'extent 480')
  end subroutine

  subroutine beyond_32_bits()
    integer(int64), parameter :: many = 2_int64**32 + 1
    integer(int64) :: bytes
    integer :: narrow, packed(12)
    narrow = 5
    call sfpack_plan_get_size(plan, many, bytes, ierr); call passed('a large size', bytes == 48*many)
    call sfpack_plan_get_size(plan, 2**26, narrow, ierr); call refused(PETSC_ERR_INT_OVERFLOW, '3221225472 does not')
    call sfpack_plan_count_runs(plan, many, narrow, ierr); call refused(PETSC_ERR_INT_OVERFLOW, 'does not fit')
    call check(narrow == 5, 'refused results')
    bytes = 2_int64**32
    call sfpack_plan_pack(plan, start, 1, packed, 48_int64, bytes, ierr); call refused(PETSC_ERR_ARG_SIZ, '4294967296')
  end subroutine

  subroutine comparisons()
    type(holder) :: row, vector
    logical :: matches
    call MPI_Type_contiguous(3, MPI_INTEGER, row%unit, ierr)
    call MPI_Type_vector(3, 1, 1, MPI_INTEGER, vector%unit, ierr)
    call sfpack_type_same_map(row%unit, vector%unit, matches, ierr); call passed('the same map', matches)
    call sfpack_type_same_map(row%unit, box%unit, matches, ierr); call passed('another map', .not. matches)
    call sfpack_type_same_signature(row%unit, 4, box%unit, 1, matches, ierr); call passed('a signature', matches)
    call sfpack_type_same_signature(row%unit, 2_int64**32 + 4, box%unit, 1_int64, matches, ierr)
    call passed('a longer signature', .not. matches)
    call sfpack_type_same_map(MPI_REAL8, MPI_DOUBLE_PRECISION, matches, ierr); call passed('two names', .not. matches)
    call MPI_Type_free(row%unit, ierr)
    call MPI_Type_free(vector%unit, ierr)
  end subroutine

  subroutine bad_calls()
    type(sfpack_plan) :: none
    integer :: grid(5, 6, 4), packed(12), position
    integer(int64) :: offsets(4), lengths(3)
    grid = start
    packed = 0
    position = 0
    call sfpack_plan_create(-1, none, ierr); call refused(PETSC_ERR_ARG_WRONG, 'sfpack_plan_create: -1 is not')
    call sfpack_plan_pack(none, grid, 1, packed, 48, position, ierr); call refused(PETSC_ERR_ARG_NULL, 'plan is null')
    call sfpack_plan_pack(plan, grid, -1, packed, 48, position, ierr); call refused(PETSC_ERR_ARG_OUTOFRANGE, '-1')
    call sfpack_plan_pack(plan, grid, 1, packed, 47, position, ierr); call refused(PETSC_ERR_ARG_SIZ, '47')
    call sfpack_plan_pack(plan, grid, 1, packed, 49, position, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'sfpack_plan_pack: the call names 49 bytes of packed, which has only 48')
    call sfpack_plan_unpack(plan, grid, 1, packed(::2), 48, position, ierr); call refused(PETSC_ERR_ARG_SIZ, 'only 24')
    call sfpack_plan_pack_range(plan, grid, 1, packed(:2), 0, 9, ierr); call refused(PETSC_ERR_ARG_SIZ, 'only 8')
    call sfpack_plan_pack_range(plan, grid, 1, packed(:0), 0, 1, ierr); call refused(PETSC_ERR_ARG_SIZ, 'only 0')
    call sfpack_plan_reduce(plan, -1, grid, 1, packed, 48, position, ierr); call refused(PETSC_ERR_ARG_WRONG, 'MPI_Op')
    call sfpack_plan_fetch(plan, MPI_MAXLOC, grid, 1, packed, 48, position, ierr); call refused(PETSC_ERR_SUP, 'fetch')
    call sfpack_plan_list_runs(plan, 1, 0, 4, offsets, lengths, position, ierr)
    call refused(PETSC_ERR_ARG_SIZ, '4 elements of lengths, which has only 3')
    call check(position == 0 .and. all(packed == 0) .and. all(grid == start), 'refused calls')
  end subroutine
end program
