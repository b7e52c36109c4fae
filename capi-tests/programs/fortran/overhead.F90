! Nanoseconds for each call from C and from Fortran: the least of many rounds, in which the cases take turns.
program overhead
  use, intrinsic :: iso_c_binding
  use support
  implicit none
  interface
    integer(c_int) function pack_from_c(calls, count, idx, link, opt, data, packed) bind(C)
      import
      integer(c_int), value :: calls, count
      integer(ik), intent(in) :: idx(*)
      type(c_ptr), value :: link, opt
      real(c_double) :: data(*), packed(*)
    end function
    integer(c_int) function plan_from_c(calls, plan, adding, data, packed) bind(C)
      import
      integer(c_int), value :: calls, adding
      type(c_ptr), value :: plan
      real(c_double) :: data(*), packed(*)
    end function
    integer(c_int) function forest_from_c(calls, forest, roots, leaves) bind(C)
      import
      integer(c_int), value :: calls
      type(c_ptr), value :: forest
      real(c_double) :: roots(*), leaves(*)
    end function
    integer(c_int) function compare_from_c(calls) bind(C)
      import
      integer(c_int), value :: calls
    end function
  end interface
  integer, parameter :: n = 8, calls = 20000, rounds = 100
  character(*), parameter :: names(*) = [character(32) :: 'pack, C', 'pack, Fortran', 'pack, assumed-shape arrays', &
                                         'pack, one-based plan', 'compare, C', 'compare, Fortran', &
                                         'datatype pack, C', 'datatype pack, Fortran', 'datatype reduce, C', &
                                         'datatype reduce, Fortran', 'MPI_Pack, Fortran', 'broadcast, C', &
                                         'broadcast, Fortran']
  type(PetscSFPack) :: link
  type(PetscSFPackOps) :: ops
  type(PetscSFPackOpt) :: opt, one_based
  type(holder) :: row
  type(sfpack_plan) :: plan
  type(sfpack_forest) :: forest
  integer(ik) :: idx(n), idx_from_1(n)
  real(c_double) :: data(3, n), packed(n), best(size(names))
  integer(int64) :: start, finish, rate
  integer :: round, which, k

  call MPI_Init(ierr)
  call make_link(MPI_DOUBLE_PRECISION, link, ops)
  idx = [(3*k, k = 0, n - 1)]
  idx_from_1 = idx + 1
  call PetscSFPackOptCreate(1, int([0, n], ik), idx, opt, ierr); call passed('plan')
  call sfpack_opt_create_one_based(1, int([1, n + 1], ik), idx_from_1, one_based, ierr); call passed('plan')
  call MPI_Type_vector(n, 1, 3, MPI_DOUBLE_PRECISION, row%unit, ierr)
  call sfpack_plan_create(row%unit, plan, ierr); call passed('plan')
  call MPI_Type_commit(row%unit, ierr)
  call sfpack_forest_create(MPI_COMM_SELF, size(data), n, ranks=[(0, k = 1, n)], indices=idx, forest=forest, ierr=ierr)
  call passed('forest')
  data = reshape([(k, k = 1, size(data))], shape(data))
  best = huge(best)
  do round = 1, rounds
    do which = 1, size(names)
      packed = 0
      call system_clock(start, rate)
      ! The compiler cannot foresee the shape of this section.
      call run(which, data(:, :n - command_argument_count()), packed)
      call system_clock(finish)
      call passed(names(which), any(which == [5, 6, 9, 10]) .or. all(nint(packed) == idx_from_1))
      best(which) = min(best(which), 1d9*real(finish - start, c_double)/real(rate*calls, c_double))
    end do
  end do
  print '(a, f6.1, " ns")', (names(k), best(k), k = 1, size(names))
  call MPI_Type_free(row%unit, ierr)
  call MPI_Finalize(ierr)

contains

  subroutine run(which, shaped_data, shaped_packed)
    integer, intent(in) :: which
    real(c_double), intent(inout) :: shaped_data(:, :), shaped_packed(:)
    logical :: matches
    integer :: i, position
    select case (which)
    case (1); ierr = pack_from_c(calls, n, idx, link%handle, opt%handle, data, packed)
    case (2); do i = 1, calls; call ops%Pack(n, idx, link, opt, data, packed, ierr); end do
    case (3); do i = 1, calls; call ops%Pack(n, idx, link, opt, shaped_data, shaped_packed, ierr); end do
    case (4); do i = 1, calls; call ops%Pack(n, idx_from_1, link, one_based, data, packed, ierr); end do
    case (5); ierr = compare_from_c(calls)
    case (6)
      do i = 1, calls
        call sfpack_type_compare(MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, matches, ierr)
      end do
    case (7, 9); ierr = plan_from_c(calls, plan%handle, merge(1, 0, which == 9), data, packed)
    case (8)
      do i = 1, calls
        position = 0
        call sfpack_plan_pack(plan, data, 1, packed, 8*n, position, ierr)
      end do
    case (10)
      do i = 1, calls
        position = 0
        call sfpack_plan_reduce(plan, MPI_SUM, data, 1, packed, 8*n, position, ierr)
      end do
    case (11)
      do i = 1, calls
        position = 0
        call MPI_Pack(data, 1, row%unit, packed, 8*n, position, MPI_COMM_SELF, ierr)
      end do
    case (12); ierr = forest_from_c(calls, forest%handle, data, packed)
    case (13)
      do i = 1, calls
        call sfpack_forest_bcast_begin(forest, MPI_DOUBLE_PRECISION, data, packed, MPI_REPLACE, ierr)
        call sfpack_forest_bcast_end(forest, MPI_DOUBLE_PRECISION, data, packed, MPI_REPLACE, ierr)
      end do
    end select
  end subroutine
end program
