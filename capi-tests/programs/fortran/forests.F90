! Star forests on a ring: leaf k of each rank refers to root n-k+1 of the next rank.
program forests
  use support
  implicit none
  integer, parameter :: n = 4, rounds = 12
  integer(ik), parameter :: reversed(n) = [3, 2, 1, 0], odd(n) = [1, 3, 5, 7], plain(n) = [0, 1, 2, 3]
  integer(ik), parameter :: ends(2) = [0, n]
  integer :: me, ranks, next, previous, k
  type(sfpack_forest) :: ring

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  next = modulo(me + 1, ranks)
  previous = modulo(me - 1, ranks)
  call sfpack_comm_share_memory(MPI_COMM_WORLD, ierr); call passed('share memory')
  call refused_creations()

  call sfpack_forest_create(MPI_COMM_WORLD, n, n, odd, spread(next, 1, n), reversed, ring, ierr)
  call use_ring(odd)
  call sfpack_forest_create(MPI_COMM_WORLD, n, n, ranks=spread(next, 1, n), indices=reversed, forest=ring, ierr=ierr)
  call use_ring(plain)
  call sfpack_forest_create_global(MPI_COMM_WORLD, n, n, odd, n*next + reversed, ring, ierr)
  call use_ring(odd)
  call sfpack_forest_create_global(MPI_COMM_WORLD, n, n, indices=n*next + reversed, forest=ring, ierr=ierr)
  call refused_arrays()
  call use_ring(plain)
  call sfpack_forest_create_from_lists(MPI_COMM_WORLD, 9, n, 1, [previous], ends, reversed, 1, [next], ends, odd, &
                                       ring, ierr)
  call use_ring(odd)
  call empty_sides()
  call MPI_Finalize(ierr)

contains

  subroutine use_ring(positions)
    integer(ik), intent(in) :: positions(n)
    integer :: round
    call passed('create', ring /= SFPACK_NULL_FOREST)
    do round = 1, rounds
      call exchanges(positions + 1, round)
    end do
    call queries(positions)
    call sfpack_forest_destroy(ring, ierr); call passed('destroy', ring == SFPACK_NULL_FOREST)
  end subroutine

  function values(rank, round)
    integer, intent(in) :: rank, round
    integer :: values(n)
    values = [(1000*round + 10*rank + k, k = 1, n)]
  end function

  subroutine exchanges(at, round)
    integer(ik), intent(in) :: at(n)
    integer, intent(in) :: round
    integer, asynchronous :: roots(n), leaves(2*n), fetched(2*n), gathered(2, 2)
    integer :: expected(2*n), ours(n), theirs(n), arriving(n)
    ours = values(me, round)
    theirs = values(next, round)
    arriving(n:1:-1) = -values(previous, round)*7
    expected = -1
    expected(at) = theirs(n:1:-1)

    roots = ours
    leaves = -1
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, leaves, MPI_REPLACE, ierr); call passed('begin')
    call sfpack_forest_bcast_end(ring, MPI_INTEGER, roots, leaves, MPI_REPLACE, ierr)
    call passed('bcast', all(leaves == expected))

    leaves(at) = -ours*7
    call sfpack_forest_reduce_begin(ring, MPI_INTEGER, leaves, roots, MPI_SUM, ierr); call passed('begin')
    call sfpack_forest_reduce_end(ring, MPI_INTEGER, leaves(1), roots(:), MPI_SUM, ierr)
    call passed('reduce', all(roots == ours + arriving))

    roots = ours
    fetched = -1
    call sfpack_forest_fetch_begin(ring, MPI_INTEGER, roots, leaves, fetched, MPI_SUM, ierr); call passed('begin')
    call sfpack_forest_fetch_end(ring, MPI_INTEGER, roots, leaves, fetched, MPI_SUM, ierr)
    call passed('fetch', all(roots == ours + arriving) .and. all(fetched == expected))

    call sfpack_forest_gather_begin(ring, MPI_INTEGER, leaves, gathered, ierr); call passed('begin')
    call sfpack_forest_gather_end(ring, MPI_INTEGER, leaves, gathered, ierr)
    call passed('gather', all([gathered] == arriving))

    gathered = reshape(ours, [2, 2])
    call scatter_dummies(gathered, leaves)
    call passed('scatter', all(leaves == expected))
  end subroutine

  ! A copy of an assumed-shape array would have another address in the End.
  subroutine scatter_dummies(gathered, leaves)
    integer, intent(inout), asynchronous :: gathered(:, :), leaves(-1:)
    call sfpack_forest_scatter_begin(ring, MPI_INTEGER, gathered, leaves, ierr); call passed('begin')
    call sfpack_forest_scatter_end(ring, MPI_INTEGER, gathered(1, 1), leaves(-1), ierr)
  end subroutine

  subroutine queries(positions)
    integer(ik), intent(in) :: positions(n)
    integer(ik) :: degrees(2*n), offsets(2), idx(n)
    integer :: lists, edges, owners(1)
    character(:), allocatable :: text
    degrees = 9
    call sfpack_forest_get_degrees(ring, degrees(::2), ierr)
    call passed('degrees', all(degrees(::2) == 1) .and. all(degrees(2::2) == 9))
    call sfpack_forest_get_sizes(ring, SFPACK_SIDE_ROOTS, lists, edges, ierr)
    call passed('sizes', lists == 1 .and. edges == n)
    call sfpack_forest_get_lists(ring, SFPACK_SIDE_LEAVES, owners, offsets, idx, ierr)
    call passed('lists', owners(1) == next .and. all(offsets == ends) .and. all(idx == positions))
    call sfpack_forest_describe(ring, text, ierr); call passed('describe', index(text, 'rank') > 0)

    call sfpack_forest_get_degrees(ring, degrees(:3), ierr); call refused(PETSC_ERR_ARG_SIZ, '4 elements of degrees')
    call sfpack_forest_get_lists(ring, 0, owners(:0), offsets, idx, ierr); call refused(PETSC_ERR_ARG_SIZ, 'ranks')
    call sfpack_forest_get_lists(ring, 0, owners, offsets(:1), idx, ierr); call refused(PETSC_ERR_ARG_SIZ, 'offsets')
    call sfpack_forest_get_lists(ring, 0, owners, offsets, idx(:3), ierr); call refused(PETSC_ERR_ARG_SIZ, 'indices')
    call sfpack_forest_get_lists(ring, 2, owners, offsets, idx, ierr)
    call refused(PETSC_ERR_ARG_WRONG, 'get_lists: 2 is not a side')
    call sfpack_forest_replace_roots(ring, 2*n, n, odd(:3), ierr); call refused(PETSC_ERR_ARG_SIZ, 'elements of indices')
  end subroutine

  ! Only the last rank's array is short.
  subroutine refused_creations()
    integer :: last, code, owners(n)
    last = merge(n - 1, n, me == ranks - 1)
    code = merge(PETSC_ERR_ARG_SIZ, PETSC_ERR_ARG_WRONG, last < n)
    owners = next
    call sfpack_forest_create(MPI_COMM_WORLD, n, n, odd(:last), owners, plain, ring, ierr)
    call refused(code, '4 elements of positions, which has only 3')
    call sfpack_forest_create(MPI_COMM_WORLD, n, n, odd, owners(:last), plain, ring, ierr)
    call refused(code, 'elements of ranks')
    call sfpack_forest_create_global(MPI_COMM_WORLD, n, n, indices=plain(:last), forest=ring, ierr=ierr)
    call refused(code, 'elements of indices')
    call sfpack_forest_create_from_lists(MPI_COMM_WORLD, 0, n, 2, [me], ends, plain, 1, [me], ends, odd, ring, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'elements of root_ranks')
    call sfpack_forest_create_from_lists(MPI_COMM_WORLD, 0, n, 1, [me], ends(:1), plain, 1, [me], ends, odd, ring, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'elements of root_offsets')
    call sfpack_forest_create_from_lists(MPI_COMM_WORLD, 0, n, 1, [me], ends, plain, 1, [me], ends, odd(:3), ring, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'elements of leaf_indices')
    call sfpack_comm_share_memory(MPI_COMM_NULL, ierr); call refused(PETSC_ERR_ARG_WRONG, 'communicator is null')
#ifdef INTEGER_HANDLES
    call sfpack_comm_share_memory(123456, ierr); call refused(PETSC_ERR_ARG_WRONG, 'handle of an MPI_Comm')
#endif
    call check(ring == SFPACK_NULL_FOREST, 'no forest was made')
  end subroutine

  subroutine refused_arrays()
    type :: particle
      integer :: id, cell, kind
    end type
    type(particle), target :: particles(n)
    integer, pointer :: cells(:)
    integer :: roots(n), grid(n, 3)
    class(particle), allocatable :: polymorphic
    call check(ierr == 0, 'create')
    roots = 5
    allocate (polymorphic)
#if __GNUC__ >= 16
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, polymorphic, MPI_SUM, ierr)
    call refused(PETSC_ERR_ARG_WRONG, 'leaves is a polymorphic scalar')
#else
    print '(a)', 'skipped: polymorphic leaves (they need gfortran 16)'
#endif
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, grid(:2, :), MPI_SUM, ierr); call is_strided('rows')
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, grid(n:1:-1, 1), MPI_SUM, ierr); call is_strided('back')
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, particles%cell, MPI_SUM, ierr); call is_strided('s%y')
    cells => particles%cell
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, cells, MPI_SUM, ierr); call is_strided('a pointer')

    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots(:3), grid, MPI_SUM, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'bytes 0 .. 16 of roots, which has only 12')
    call sfpack_forest_reduce_begin(ring, MPI_REAL8, roots, grid, MPI_SUM, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'bytes 0 .. 32 of leaves')
    call sfpack_forest_fetch_begin(ring, MPI_INTEGER, roots, grid(:, 1), grid(:0, 2), MPI_SUM, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'of fetched')
    call sfpack_forest_gather_begin(ring, MPI_INTEGER, roots, grid(2:, 1), ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'of gathered')
    call sfpack_forest_gather_begin(SFPACK_NULL_FOREST, MPI_INTEGER, roots, grid, ierr)
    call refused(PETSC_ERR_ARG_NULL, 'forest')

    ! A stride does not matter in a dimension with one element.
    call sfpack_forest_bcast_begin(ring, MPI_INTEGER, roots, grid(:, 2:2:5), MPI_REPLACE, ierr); call passed('begin')
    call sfpack_forest_bcast_end(ring, MPI_INTEGER, roots, grid(:, 2), MPI_REPLACE, ierr)
    call check(ierr == 0 .and. all(grid(:, 2) == 5), 'one column')
  end subroutine

  subroutine is_strided(what)
    character(*), intent(in) :: what
    call check(ierr /= 0, what)
    call refused(PETSC_ERR_ARG_WRONG, 'leaves is not contiguous')
  end subroutine

  ! Rank 0 has the only root, and every other rank one leaf on it.
  subroutine empty_sides()
    integer, allocatable, asynchronous :: roots(:), leaves(:)
    integer :: round
    allocate (roots(merge(1, 0, me == 0)), leaves(min(me, 1)))
    call sfpack_forest_create_global(MPI_COMM_WORLD, size(roots), size(leaves), plain(:size(leaves)), &
                                     plain(:size(leaves)), ring, ierr); call passed('create')
    roots = 0
    leaves = me
    do round = 1, rounds
      call sfpack_forest_reduce_begin(ring, MPI_INTEGER, leaves, roots, MPI_SUM, ierr); call passed('begin')
      call sfpack_forest_reduce_end(ring, MPI_INTEGER, leaves(:), roots(:), MPI_SUM, ierr)
      call passed('empty arrays', all(roots == round*ranks*(ranks - 1)/2))
    end do
    call sfpack_forest_destroy(ring, ierr); call passed('destroy')
  end subroutine
end program
