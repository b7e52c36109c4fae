! Every kind of variable as a buffer of the datatype functions.
program buffers
  use, intrinsic :: iso_c_binding, only: c_loc
  use support
  implicit none
  interface
    subroutine pack_from_bottom(plan, packed, ierr)
      import
      type(sfpack_plan), intent(in) :: plan
      integer, intent(inout) :: packed(3), ierr
    end subroutine
    subroutine pack_assumed_size(plan, data, packed, ierr)
      import
      type(sfpack_plan), intent(in) :: plan
      integer, intent(inout) :: data(3, *), packed(0:*), ierr
    end subroutine
  end interface
  type :: particle
    real(real64) :: mass
    integer :: id, cell
  end type
  type(sfpack_plan) :: integers
  integer :: k

  call MPI_Init(ierr)
  call sfpack_plan_create(MPI_INTEGER, integers, ierr); call passed('create')
  call no_copies()
  call sections()
  call derived_types()
  call bottom()
  call sfpack_plan_destroy(integers, ierr); call passed('destroy')
  call MPI_Finalize(ierr)

contains

  subroutine make_plan(made, plan)
    type(holder), intent(inout) :: made
    type(sfpack_plan), intent(out) :: plan
    call sfpack_plan_create(made%unit, plan, ierr); call passed('create')
    call MPI_Type_free(made%unit, ierr)
  end subroutine

  ! The plan reads just before the array, where a copy would have something else.
  subroutine no_copies()
    type(holder) :: before
    type(sfpack_plan) :: plan
    integer, allocatable, target :: grid(:, :)
    integer, pointer :: view(:, :)
    integer :: found, pair(2)
    allocate (grid(3, 4), source=reshape([(1000 + k, k = 1, 12)], [3, 4]))
    call MPI_Type_create_indexed_block(1, 1, [-1], MPI_INTEGER, before%unit, ierr)
    call make_plan(before, plan)
    call sfpack_plan_pack_range(plan, grid(:, 2:3), 1, found, 0, 4, ierr); call passed('a section', found == 1003)
    call sfpack_plan_pack_range(plan, grid(2, 2), 1, found, 0, 4, ierr); call passed('an element', found == 1004)
    call sfpack_plan_pack_range(plan, grid(2, :), 1, found, 0, 4, ierr); call refused(PETSC_ERR_ARG_SIZ, '-4 .. 0')
    view => grid(:, 3:)
    call sfpack_plan_pack_range(plan, view, 1, found, 0, 4, ierr); call passed('a pointer', found == 1006)
    call through_a_dummy(plan, grid(:, 4:))
    call pack_assumed_size(plan, grid(:, 2:), pair, ierr); call passed('assumed size', all(pair == [1003, 1004]))
    call sfpack_plan_destroy(plan, ierr); call passed('destroy')
  end subroutine

  subroutine through_a_dummy(plan, shaped)
    type(sfpack_plan), intent(in) :: plan
    integer, intent(inout) :: shaped(:, :)
    integer :: found
    call sfpack_plan_pack_range(plan, shaped, 1, found, 0, 4, ierr); call passed('assumed shape', found == 1009)
  end subroutine

  subroutine sections()
    integer, target :: grid(-1:3, 4, 3)
    integer :: expected(-1:3, 4, 3), packed(24), position
    character(4) :: words(3)
    grid = reshape([(k, k = 1, size(grid))], shape(grid))
    call check_order(grid(3:-1:-2, 2:3, ::2), [grid(3:-1:-2, 2:3, ::2)])
    call check_order(grid(:, :, 3:1:-2), [grid(:, :, 3:1:-2)])
    call check_order(grid(0:2, 2:2, :), [grid(0:2, 2:2, :)])
    call check_order(grid(1:1, :, :), [grid(1:1, :, :)])
    call check_order(grid(::2, 3:1, :), [integer ::])

    expected = grid
    expected(0:2, ::3, 2:) = grid(0:2, ::3, 2:) + 100
    packed = 100
    position = 0
    call sfpack_plan_fetch(integers, MPI_SUM, grid(0:2, ::3, 2:), 12, packed(::2), 48, position, ierr)
    call passed('both are written back', all(grid == expected) .and. all(packed(2::2) == 100))
    call check(all(packed(::2) == [expected(0:2, ::3, 2:)] - 100), 'the old values')

    call sfpack_plan_unpack_range(integers, grid(1, :, :), 13, packed, 0, 52, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'bytes 0 .. 52 of the section given as data, which has only 48')
    call sfpack_plan_copy(integers, grid(1, :, :), 13, integers, packed, 13, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'given as from')
    call sfpack_plan_copy(integers, packed, 13, integers, grid(1, :, :), 13, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'given as to')
    call check(all(grid == expected), 'a refused call writes nothing')

    words = ['left', 'keep', 'over']
    call sfpack_plan_unpack_range(integers, words(::2), 2, 'fourfive', 0, 8, ierr)
    call passed('strings', all(words == ['four', 'keep', 'five']))
    call sfpack_plan_pack_range(integers, grid, 4, words, 0, 13, ierr); call refused(PETSC_ERR_ARG_SIZ, 'only 12')
  end subroutine

  subroutine check_order(section, elements)
    integer, intent(in) :: section(:, :, :), elements(:)
    integer :: packed(size(elements))
    call sfpack_plan_pack_range(integers, section, size(packed), packed, 0, 4*size(packed), ierr)
    call passed('array element order', all(packed == elements))
  end subroutine

  subroutine derived_types()
    type(particle), target :: particles(4)
    type(particle) :: single
    class(particle), allocatable :: polymorphic(:)
    type(holder) :: fields, whole
    type(sfpack_plan) :: plan
    integer(MPI_ADDRESS_KIND) :: at(3)
    integer(int8) :: packed(48), by_mpi(48)
    integer, pointer :: cells(:)
    integer :: position
    particles = [(particle(k, 10*k, -k), k = 1, 4)]
    at = transfer([c_loc(particles(1)%mass), c_loc(particles(1)%cell), c_loc(particles(2)%mass)], at)
    at = at - at(1)
    call MPI_Type_create_struct(2, [1, 1], at(:2), [MPI_REAL8, MPI_INTEGER], fields%unit, ierr)
    call MPI_Type_create_resized(fields%unit, at(1), at(3), whole%unit, ierr)
    call MPI_Type_free(fields%unit, ierr)
    call MPI_Type_commit(whole%unit, ierr)
    position = 0
    call MPI_Pack(particles, 4, whole%unit, by_mpi, 48, position, MPI_COMM_SELF, ierr)
    call make_plan(whole, plan)

    position = 0
    call sfpack_plan_pack(plan, particles, 4, packed, 48, position, ierr); call passed('a type', all(packed == by_mpi))
    allocate (polymorphic, source=particles)
    call sfpack_plan_pack_range(plan, polymorphic, 4, packed, 12, 36, ierr)
    call passed('a class', all(packed(:36) == by_mpi(13:)))
    single = particle(0, 7, 0)
    position = 24
    call sfpack_plan_unpack(plan, single, 1, by_mpi, 48, position, ierr)
    call passed('a scalar', all([nint(single%mass), single%id, single%cell] == [3, 7, -3]))
    call sfpack_plan_unpack_range(plan, particles(2::2), 2, by_mpi, 0, 24, ierr)
    call passed('a section', all(particles%cell == [-1, -1, -3, -2]) .and. all(particles%id == [10, 20, 30, 40]))
    cells => particles%cell
    call sfpack_plan_reduce_range(integers, MPI_SUM, cells, 4, particles%id, 0, 16, ierr)
    call passed('components', all(particles%cell == [9, 19, 27, 38]) .and. all(nint(particles%mass) == [1, 1, 3, 2]))
    call sfpack_plan_destroy(plan, ierr); call passed('destroy')
  end subroutine

  subroutine bottom()
    integer, volatile :: one, two(2)
    type(holder) :: scattered
    type(sfpack_plan) :: plan
    integer(MPI_ADDRESS_KIND) :: at(2)
    integer :: packed(3), position
    one = 1
    two = [2, 3]
    call MPI_Get_address(one, at(1), ierr)
    call MPI_Get_address(two(1), at(2), ierr)
    call MPI_Type_create_hindexed(2, [1, 2], at, MPI_INTEGER, scattered%unit, ierr)
    call make_plan(scattered, plan)
    position = 0
    call sfpack_plan_pack(plan, MPI_BOTTOM, 1, packed, 12, position, ierr)
    call passed('pack', all(packed == [1, 2, 3]))
    call sfpack_plan_copy(integers, [4, 5, 6], 3, plan, MPI_BOTTOM, 1, ierr)
    call passed('copy', one == 4 .and. all(two == [5, 6]))
    call pack_from_bottom(plan, packed, ierr); call passed('mpif.h', all(packed == [4, 5, 6]))
    call sfpack_plan_pack_range(integers, MPI_BOTTOM, 1, packed, 0, 4, ierr); call refused(PETSC_ERR_ARG_NULL, 'null')
    call sfpack_plan_destroy(plan, ierr); call passed('destroy')
  end subroutine
end program
