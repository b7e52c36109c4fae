! The heat equation on a periodic grid. Each rank owns some columns, and a star forest fills their ghost cells.
! The answer is the same, bit for bit, on any number of ranks.
program stencil
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use sfpack
  implicit none
  integer, parameter :: nx = 48, ny = 37, steps = 100
  real(real64), allocatable, asynchronous :: u(:, :)
  real(real64), allocatable :: next(:, :)
  type(sfpack_forest) :: ghosts
  integer :: me, ranks, first, last, step, i, j, ierr

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (ranks > ny) error stop 'there are more ranks than columns'
  first = columns_before(me) + 1
  last = columns_before(me + 1)
  allocate (u(0:nx + 1, first - 1:last + 1), next(nx, first:last), source=0.0_real64)
  u(1:nx, first:last) = initial(first, last)
  call make_forest()

  do step = 1, steps
    call sfpack_forest_bcast_begin(ghosts, MPI_REAL8, u, u, MPI_REPLACE, ierr); call check()
    call update(2, nx - 1, first + 1, last - 1)
    call sfpack_forest_bcast_end(ghosts, MPI_REAL8, u, u, MPI_REPLACE, ierr); call check()
    call update(1, nx, first, first)
    call update(1, nx, last, last)
    call update(1, 1, first, last)
    call update(nx, nx, first, last)
    u(1:nx, first:last) = next
  end do

  call sfpack_forest_destroy(ghosts, ierr); call check()
  call report()
  call MPI_Finalize()

contains

  integer function columns_before(rank)
    integer, intent(in) :: rank
    columns_before = rank*ny/ranks
  end function

  function initial(from, to)
    integer, intent(in) :: from, to
    real(real64) :: initial(nx, from:to)
    initial = reshape([((modulo(i*i + 7*i*j, 101), i = 1, nx), j = from, to)], shape(initial))
  end function

  ! The parentheses fix the order of the sum.
  elemental real(real64) function diffused(centre, west, east, south, north)
    real(real64), intent(in) :: centre, west, east, south, north
    diffused = centre/2 + ((west + east) + (south + north))/8
  end function

  subroutine update(i0, i1, j0, j1)
    integer, intent(in) :: i0, i1, j0, j1
    next(i0:i1, j0:j1) = diffused(u(i0:i1, j0:j1), u(i0 - 1:i1 - 1, j0:j1), u(i0 + 1:i1 + 1, j0:j1), &
                                  u(i0:i1, j0 - 1:j1 - 1), u(i0:i1, j0 + 1:j1 + 1))
  end subroutine

  ! Roots and leaves are both cells of u, counted from 0 in array element order.
  subroutine make_forest()
    integer(SFPACK_INDEX_KIND) :: positions(size(u) - size(next)), indices(size(positions))
    integer :: owners(size(positions)), n, column
    n = 0
    do j = first - 1, last + 1
      column = modulo(j - 1, ny) + 1
      do i = 0, nx + 1
        if (1 <= i .and. i <= nx .and. first <= j .and. j <= last) cycle
        n = n + 1
        positions(n) = i + (nx + 2)*(j - first + 1)
        owners(n) = (column*ranks - 1)/ny
        indices(n) = modulo(i - 1, nx) + 1 + (nx + 2)*(column - columns_before(owners(n)))
      end do
    end do
    call sfpack_forest_create(MPI_COMM_WORLD, size(u), n, positions, owners, indices, ghosts, ierr); call check()
  end subroutine

  ! Compares with a serial computation. Unlike a sum, an exclusive or does not depend on its order.
  subroutine report()
    real(real64) :: serial(nx, ny)
    integer(int64) :: bits(size(next)), checksum
    serial = initial(1, ny)
    do step = 1, steps
      serial = diffused(serial, cshift(serial, -1, 1), cshift(serial, 1, 1), cshift(serial, -1, 2), &
                        cshift(serial, 1, 2))
    end do
    bits = transfer(next, bits)
    if (any(bits /= transfer(serial(:, first:last), bits))) error stop 'the result differs from the serial one'
    call MPI_Reduce(iparity(bits), checksum, 1, MPI_INTEGER8, MPI_BXOR, 0, MPI_COMM_WORLD)
    if (me == 0) print '(a, f0.14, a, z16.16)', 'u(1, 1) = ', u(1, 1), ', checksum ', checksum
  end subroutine

  subroutine check()
    if (ierr /= 0) error stop sfpack_last_error()
  end subroutine
end program
