! Every kernel against a Fortran loop, with no plan and with plans of both bases.
program kernels
  use support
  implicit none
  integer, parameter :: n = 40, units = 23
  type(PetscSFPack) :: link
  type(PetscSFPackOps) :: ops
  type(PetscSFPackOpt) :: opt
  integer(ik) :: idx(n)
  integer :: at(n), i, base, pattern

  call MPI_Init(ierr)
  do pattern = 1, 2
    at = merge([(1 + mod(i*i + 3*i, units), i = 1, n)], [(2 + mod(2*i, 20), i = 0, n - 1)], pattern == 1)
    base = 0
    idx = at - 1
    call every_kernel()
    call PetscSFPackOptCreate(2, [3_ik, 18_ik, n + 3_ik], [9_ik, 9_ik, 9_ik, idx], opt, ierr)
    call passed('plan', opt /= SFPACK_NULL_OPT)
    call every_kernel()
    call PetscSFPackOptDestroy(opt, ierr); call passed('destroy a plan', opt == SFPACK_NULL_OPT)
    base = 1
    idx = at
    call sfpack_opt_create_one_based(2, [3_ik, 18_ik, n + 3_ik], [0_ik, 0_ik, idx], opt, ierr); call passed('one-based')
    call every_kernel()
    call PetscSFPackOptDestroy(opt, ierr); call passed('destroy a plan')
  end do
  call description()
  call MPI_Finalize(ierr)

contains

  subroutine every_kernel()
    call make_link(MPI_INTEGER, link, ops)
    call compare('insert', ops%UnpackAndInsert, ops%FetchAndInsert)
    call compare('add', ops%UnpackAndAdd, ops%FetchAndAdd)
    call compare('mult', ops%UnpackAndMult, ops%FetchAndMult)
    call compare('max', ops%UnpackAndMax, ops%FetchAndMax)
    call compare('min', ops%UnpackAndMin, ops%FetchAndMin)
    call compare('land', ops%UnpackAndLAND, ops%FetchAndLAND)
    call compare('lor', ops%UnpackAndLOR, ops%FetchAndLOR)
    call compare('lxor', ops%UnpackAndLXOR, ops%FetchAndLXOR)
    call compare('band', ops%UnpackAndBAND, ops%FetchAndBAND)
    call compare('bor', ops%UnpackAndBOR, ops%FetchAndBOR)
    call compare('bxor', ops%UnpackAndBXOR, ops%FetchAndBXOR)
    call check(.not. associated(ops%UnpackAndMaxloc), 'an integer has no Maxloc')
    call single_kernels()
    call free_link(link)
    call pairs()
    call holes()
  end subroutine

  integer function combined(op, u, p)
    character(*), intent(in) :: op
    integer, intent(in) :: u, p
    select case (op)
    case ('add'); combined = u + p
    case ('mult'); combined = u*p
    case ('max'); combined = max(u, p)
    case ('min'); combined = min(u, p)
    case ('land'); combined = merge(1, 0, u /= 0 .and. p /= 0)
    case ('lor'); combined = merge(1, 0, u /= 0 .or. p /= 0)
    case ('lxor'); combined = merge(1, 0, u /= 0 .neqv. p /= 0)
    case ('band'); combined = iand(u, p)
    case ('bor'); combined = ior(u, p)
    case ('bxor'); combined = ieor(u, p)
    case default; combined = p
    end select
  end function

  subroutine compare(op, unpack, fetch)
    character(*), intent(in) :: op
    procedure(PetscSFUnpackFn) :: unpack
    procedure(PetscSFFetchFn) :: fetch
    integer :: start(units), data(units), expected(units), packed(n), old(n), k
    start = [(mod(5*k, 11) - 3, k = 1, units)]
    packed = [(mod(3*k, 7) - 2, k = 1, n)]
    expected = start
    do k = 1, n
      old(k) = expected(at(k))
      expected(at(k)) = combined(op, old(k), packed(k))
    end do
    data = start
    call unpack(n, idx, link, opt, data, packed, ierr); call passed('unpack '//op, all(data == expected))
    data = start
    call fetch(n, idx, link, opt, data, packed, ierr)
    call passed('fetch '//op, all(data == expected) .and. all(packed == old))
  end subroutine

  subroutine single_kernels()
    procedure(PetscSFPackFn), pointer :: pack
    procedure(PetscSFUnpackFn), pointer :: unpack
    procedure(PetscSFFetchFn), pointer :: fetch
    integer :: data(n), packed(n), k
    call PetscSFPackGetUnpackAndOp(link, host, MPI_SUM, .false., unpack, ierr); call passed('get unpack')
    call PetscSFPackGetFetchAndOp(link, host, MPI_SUM, .true., fetch, ierr); call passed('get fetch')
    call compare('add', unpack, fetch)
    call PetscSFPackGetUnpackAndOp(link, host, MPI_MAXLOC, .false., unpack, ierr)
    call passed('no such unpack', .not. associated(unpack))
    call PetscSFPackGetFetchAndOp(link, host, MPI_MAXLOC, .false., fetch, ierr)
    call passed('no such fetch', .not. associated(fetch))

    call PetscSFPackGetPack(link, host, pack, ierr); call passed('get pack')
    data = [(7*k, k = 1, n)]
    call pack(n, idx, link, opt, data, packed, ierr); call passed('pack', all(packed == data(at)))
    call pack(n, null(), link, opt, data, packed, ierr); call passed('no list', all(packed == data))
    call pack(n, idx + 1 - base, link, data=data, packed=packed, ierr=ierr)
    call passed('no plan counts from 0', all(packed == data(at + 1)))
    call pack(0, idx(:0), link, null(), data(:0), packed(:0), ierr); call passed('nothing')
  end subroutine

  subroutine pairs()
    integer :: data(2, units), expected(2, units), packed(2, n), k
    call make_link(MPI_2INTEGER, link, ops)
    data = reshape([(mod(k, 5), 100 + k, k = 1, units)], shape(data))
    packed = reshape([(mod(k, 7), k, k = 1, n)], shape(packed))
    expected = data
    do k = 1, n
      associate (u => expected(:, at(k)), p => packed(:, k))
        if (p(1) > u(1) .or. (p(1) == u(1) .and. p(2) < u(2))) u = p
      end associate
    end do
    call ops%UnpackAndMaxloc(n, idx, link, opt, data, packed, ierr); call passed('maxloc', all(data == expected))
    call free_link(link)
  end subroutine

  ! A unit with a hole makes the kernel follow the list, even with a plan.
  subroutine holes()
    type(holder) :: ends
    integer :: data(3, units), packed(3, n), k
    call MPI_Type_vector(2, 1, 2, MPI_INTEGER, ends%unit, ierr)
    call make_link(ends%unit, link, ops)
    call MPI_Type_free(ends%unit, ierr)
    data = reshape([(k, k = 1, size(data))], shape(data))
    packed = -1
    call ops%Pack(n, idx, link, opt, data, packed, ierr)
    call passed('holes', all(packed(1::2, :) == data(1::2, at)) .and. all(packed(2, :) == -1))
    call free_link(link)
  end subroutine

  subroutine description()
    character(:), allocatable :: text
    integer(SFPACK_SIZE_KIND) :: bytes
    integer :: k
    call PetscSFPackOptCreate(1, [0_ik, 300_ik], [(16_ik + 8*k + [0, 1, 2], k = 0, 99)], opt, ierr); call passed('plan')
    call sfpack_opt_describe(opt, text, ierr); call passed('describe')
    call check(text//'.' == '100 x (3 units) every 8 at 16.', text)
    call sfpack_opt_get_size(opt, bytes, ierr); call passed('size', bytes > 0 .and. bytes < 1200)
    call PetscSFPackOptDestroy(opt, ierr); call passed('destroy a plan')
    call sfpack_opt_create_one_based(1, [1_ik, 1_ik], idx(:0), opt, ierr); call passed('empty', opt == SFPACK_NULL_OPT)
  end subroutine
end program
