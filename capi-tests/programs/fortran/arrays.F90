! Arrays of any type and rank: contiguous ones arrive without a copy, and the others give the right result.
module spy
  use, intrinsic :: iso_c_binding
  use support
  implicit none
  type(c_ptr) :: seen_data, seen_packed

contains

  ! Has the interface of a kernel, so it gets the addresses that a kernel would.
  subroutine record(count, idx, link, opt, data, packed, code) bind(C)
    integer(c_int), value :: count
    integer(ik), intent(in), optional :: idx(*)
    type(PetscSFPack), intent(in) :: link
    type(PetscSFPackOpt), intent(in), optional :: opt
    type(*), intent(inout), target :: data(*), packed(*)
    integer(c_int), intent(out) :: code
    seen_data = c_loc(data)
    seen_packed = c_loc(packed)
    code = merge(0, 1, count == 1 .and. link == SFPACK_NULL_LINK .and. .not. (present(idx) .or. present(opt)))
  end subroutine

  ! Only at run time does the compiler know whether this array is contiguous.
  logical function arrives_in_place(kernel, array)
    procedure(PetscSFFetchFn) :: kernel
    real, intent(inout), target :: array(:, :)
    call kernel(1, null(), SFPACK_NULL_LINK, null(), array, array, ierr); call passed('the spy')
    arrives_in_place = c_associated(seen_data, c_loc(array(1, 1))) .and. c_associated(seen_packed, seen_data)
  end function
end module

program arrays
  use spy
  implicit none
  type(PetscSFPack) :: link
  type(PetscSFPackOps) :: ops
  integer :: k

  call MPI_Init(ierr)
  call no_copies()
  call sections()
  call types()
  call MPI_Finalize(ierr)

contains

  subroutine no_copies()
    procedure(PetscSFFetchFn), pointer :: kernel
    real, target :: fixed(6, 5)
    real, allocatable, target :: heap(:, :, :)
    real, pointer :: view(:, :)
    kernel => record
    fixed = 0
    allocate (heap(0:3, 4, 5), source=0.0)
    call kernel(1, null(), link, null(), fixed, heap, ierr)
    call passed('whole arrays', c_associated(seen_data, c_loc(fixed)) .and. c_associated(seen_packed, c_loc(heap)))
    view => heap(:, :, 2)
    call kernel(1, null(), link, null(), fixed(:, 2:4), view, ierr)
    call passed('a section and a pointer', &
                c_associated(seen_data, c_loc(fixed(1, 2))) .and. c_associated(seen_packed, c_loc(heap(0, 1, 2))))
    call kernel(1, null(), link, null(), fixed(3, 2), heap(:, 2, 3), ierr)
    call passed('an element and a column', &
                c_associated(seen_data, c_loc(fixed(3, 2))) .and. c_associated(seen_packed, c_loc(heap(0, 2, 3))))
    call check(arrives_in_place(kernel, fixed(:, 2:3)), 'a contiguous assumed-shape array')
    call check(.not. arrives_in_place(kernel, fixed(::2, :)), 'the spy sees the copy of a strided array')
  end subroutine

  subroutine sections()
    integer(ik), parameter :: lists(2, 3) = reshape([5, -1, 0, -1, 3, -1], [2, 3])
    integer :: data(4, 3), expected(4, 3), packed(6)
    call make_link(MPI_INTEGER, link, ops)
    data = reshape([(k, k = 1, 12)], shape(data))
    expected = data
    packed = -7
    ! The section holds 1, 3, 5, 7, 9, 11.
    call ops%Pack(3, lists(1, :), link, null(), data(::2, :), packed(6:1:-2), ierr)
    call passed('pack sections', all(packed == [-7, 7, -7, 1, -7, 11]))
    packed(2::2) = [100, 200, 300]
    call ops%FetchAndAdd(3, lists(1, :), link, null(), data(::2, :), packed(2::2), ierr)
    expected(3, 3) = 111
    expected(1, 1) = 201
    expected(3, 2) = 307
    call passed('fetch sections', all(data == expected) .and. all(packed == [-7, 11, -7, 1, -7, 7]))
    call free_link(link)
  end subroutine

  subroutine types()
    type :: particle
      real(real64) :: mass
      integer :: id, cell
    end type
    type(particle), target :: particles(4), picked(2)
    type(holder) :: bytes
    complex(real64) :: z(2, 1, 1, 1, 1, 1, 2), factor(1)
    logical :: flags(3)
    character(3) :: words(3), word(1)
    integer :: ids(2)
    integer, pointer :: cells(:)

    call make_link(MPI_DOUBLE_COMPLEX, link, ops)
    z = (1, 2)
    factor = (0, 1)
    call ops%UnpackAndMult(1, [2_ik], link, null(), z, factor, ierr)
    call passed('rank 7', all(nint(pack(z%re, .true.)) == [1, 1, -2, 1]))
    call free_link(link)

    call make_link(MPI_LOGICAL, link, ops)
    flags = [.true., .false., .true.]
    call ops%UnpackAndLXOR(2, [1_ik, 2_ik], link, null(), flags, [.true., .true.], ierr)
    call passed('logicals', all(flags .eqv. [.true., .true., .false.]))
    call free_link(link)

    call MPI_Type_contiguous(3, MPI_CHARACTER, bytes%unit, ierr)
    call make_link(bytes%unit, link, ops)
    call MPI_Type_free(bytes%unit, ierr)
    words = ['one', 'two', 'six']
    call ops%Pack(1, [1_ik], link, null(), words, word, ierr); call passed('strings', word(1) == 'two')
    call free_link(link)

    call MPI_Type_contiguous(storage_size(particles)/8, MPI_BYTE, bytes%unit, ierr)
    call make_link(bytes%unit, link, ops)
    call MPI_Type_free(bytes%unit, ierr)
    particles = [(particle(k, 10*k, -k), k = 1, 4)]
    call ops%Pack(2, [3_ik, 0_ik], link, null(), particles, picked, ierr)
    call passed('a derived type', all(picked%id == [40, 10]) .and. all(nint(picked%mass) == [4, 1]))
    call free_link(link)

    call make_link(MPI_INTEGER, link, ops)
    call ops%Pack(2, [2_ik, 1_ik], link, null(), particles%id, ids, ierr)
    call passed('a component', all(ids == [30, 20]))
    cells => particles%cell
    call ops%UnpackAndAdd(2, [3_ik, 1_ik], link, null(), cells, ids, ierr)
    call passed('a pointer to a component', all(particles%cell == [-1, 18, -3, 26]))
    call free_link(link)
  end subroutine
end program
