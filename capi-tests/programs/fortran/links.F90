! The cache, the fields and buffers of a link, and comparing datatypes.
program links
  use support
  implicit none
  type(holder) :: triple

  call MPI_Init(ierr)
  call MPI_Type_contiguous(3, MPI_DOUBLE_PRECISION, triple%unit, ierr)
  call cache_by_keys()
  call components_as_keys()
  call polymorphic_keys()
  call fields_and_buffers()
  call comparison()
  call MPIPetsc_Type_free(triple%unit, ierr); call passed('free', triple%unit == MPI_DATATYPE_NULL)
  call MPI_Finalize(ierr)

contains

  subroutine cache_by_keys()
    type(PetscSFPackCache) :: cache
    type(PetscSFPack) :: first, second, found
    real(real64), target :: roots(3, 4)
    integer, target :: leaves(5)
    roots = 0
    leaves = 0
    call PetscSFPackGet(cache, triple%unit, roots, leaves, first, ierr); call passed('get')
    call PetscSFPackGet(cache, triple%unit, roots(2, :), link=second, ierr=ierr); call passed('get', second /= first)

    call PetscSFPackGetInUse(cache, triple%unit, roots(1, 1), leaves(::2), PETSC_USE_POINTER, found, ierr)
    call passed('a key is the address of the first element', found == first)
    call PetscSFPackGetInUse(cache, triple%unit, roots(2, 1), mode=PETSC_USE_POINTER, link=found, ierr=ierr)
    call passed('the key of a strided section', found == second)
    call PetscSFPackGetInUse(cache, triple%unit, leaves, roots, PETSC_USE_POINTER, found, ierr)
    call refused(PETSC_ERR_ARG_WRONGSTATE, 'no link is in use')
    call PetscSFPackSetErrorOnUnsupportedOverlap(cache, triple%unit, roots, leaves, ierr)
    call refused(PETSC_ERR_SUP, 'already in progress')

    call PetscSFPackGetInUse(cache, triple%unit, roots, leaves, PETSC_OWN_POINTER, found, ierr); call passed('own')
    call PetscSFPackSetErrorOnUnsupportedOverlap(cache, triple%unit, roots, leaves, ierr); call passed('no overlap')
    call PetscSFPackReclaim(cache, found, ierr); call passed('reclaim', found == SFPACK_NULL_LINK)
    call PetscSFPackGet(cache, triple%unit, link=found, ierr=ierr); call passed('reuse', found == first)
    call PetscSFPackSetErrorOnUnsupportedOverlap(cache, triple%unit, ierr=ierr); call passed('null keys')
    call PetscSFPackReclaim(cache, found, ierr); call passed('reclaim')
    call PetscSFPackReclaim(cache, second, ierr); call passed('reclaim', cache%inuse == SFPACK_NULL_LINK)
    call free_link(cache%avail)
  end subroutine

  subroutine components_as_keys()
    type :: point
      real(real64) :: x, y
    end type
    type(PetscSFPackCache) :: cache
    type(PetscSFPack) :: link, found
    type(point), target :: s(10)
    complex(real64), target :: z(3)
    real(real64), pointer :: view(:)
    s = point(0, 0)
    z = 0
    view => s%y
    call PetscSFPackGet(cache, triple%unit, s%y, z%im, link, ierr); call passed('get')
    call PetscSFPackGetInUse(cache, triple%unit, s%x, z%im, PETSC_USE_POINTER, found, ierr)
    call refused(PETSC_ERR_ARG_WRONGSTATE, 'no link is in use')
    call PetscSFPackGetInUse(cache, triple%unit, s%y, z%re, PETSC_USE_POINTER, found, ierr)
    call refused(PETSC_ERR_ARG_WRONGSTATE, 'no link is in use')
    call PetscSFPackSetErrorOnUnsupportedOverlap(cache, triple%unit, view, z%im, ierr)
    call refused(PETSC_ERR_SUP, 'already in progress')
    call PetscSFPackGetInUse(cache, triple%unit, s(1)%y, z(1)%im, PETSC_OWN_POINTER, found, ierr)
    call passed('the key of a component', found == link)
    call PetscSFPackReclaim(cache, found, ierr); call passed('reclaim')
    call free_link(cache%avail)
  end subroutine

  subroutine polymorphic_keys()
#if __GNUC__ >= 16
    type :: point
      real(real64) :: x, y
    end type
    type(PetscSFPackCache) :: cache
    type(PetscSFPack) :: link, found
    class(point), allocatable, target :: one, many(:)
    allocate (one, many(2))
    call PetscSFPackGet(cache, triple%unit, many, one, link, ierr)
    call refused(PETSC_ERR_ARG_WRONG, 'lkey is a polymorphic scalar')
    call PetscSFPackGet(cache, triple%unit, many, one%x, link, ierr); call passed('get')
    call PetscSFPackGetInUse(cache, triple%unit, many(1)%x, one%x, PETSC_OWN_POINTER, found, ierr)
    call passed('the key of a polymorphic array', found == link)
    call PetscSFPackReclaim(cache, found, ierr); call passed('reclaim')
    call free_link(cache%avail)
#else
    print '(a)', 'skipped: polymorphic keys (they need gfortran 16)'
#endif
  end subroutine

  subroutine fields_and_buffers()
    type(PetscSFPack) :: link
    type(PetscSFPackOps) :: ops
    type(holder) :: basic
    integer(SFPACK_SIZE_KIND) :: bytes
    real(real64), pointer :: root(:), leaf(:)
    integer(int8), pointer :: raw(:)
    complex(real64), pointer :: wide(:)
    integer :: block_size, k
    call make_link(triple%unit, link, ops)
    call sfpack_link_get_unit_size(link, bytes, ierr); call passed('unit size', bytes == 24)
    call sfpack_link_get_block_size(link, block_size, ierr); call passed('block size', block_size == 3)
    call sfpack_link_get_basic_unit(link, basic%unit, ierr); call passed('basic', basic%unit == MPI_DOUBLE_PRECISION)
    call PetscSFPackSetStream(link, 0_SFPACK_STREAM_KIND, ierr); call passed('stream')

    call sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, host, 2, root, ierr); call passed('root', size(root) == 6)
    call sfpack_link_get_buffer(link, SFPACK_BUFFER_LEAF, host, 2, leaf, ierr)
    call passed('leaf', .not. associated(leaf, root))
    call ops%Pack(2, [2_ik, 0_ik], link, null(), [(real(k, real64), k = 1, 9)], root, ierr)
    call passed('pack into a buffer', all(nint(root) == [7, 8, 9, 1, 2, 3]))
    call sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, host, 2, raw, ierr); call passed('bytes', size(raw) == 48)
    call check(all(raw == transfer(root, raw)), 'the same buffer')
    call sfpack_link_get_buffer(link, SFPACK_BUFFER_SELF, host, 0, leaf, ierr); call passed('empty', size(leaf) == 0)
    nullify (wide)
    call sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, host, 2, wide, ierr)
    call refused(PETSC_ERR_ARG_INCOMP, 'a unit of 24 bytes is not a whole number of 16-byte elements')
    call check(.not. associated(wide), 'a refused buffer')
    call free_link(link)
  end subroutine

  subroutine comparison()
    type(holder) :: copy, inner, vector, couple
    logical :: flag
    integer :: copies, bytes
    call MPI_Type_dup(triple%unit, copy%unit, ierr)
    call MPI_Type_vector(3, 1, 1, MPI_DOUBLE_PRECISION, vector%unit, ierr)
    call MPIPetsc_Type_compare(copy%unit, triple%unit, flag, ierr); call passed('a duplicate', flag)
    call sfpack_type_compare(vector%unit, triple%unit, flag, ierr); call passed('another constructor', .not. flag)
    call MPIPetsc_Type_compare_contig(copy%unit, MPI_DOUBLE_PRECISION, copies, ierr); call passed('three', copies == 3)
    call MPIPetsc_Type_compare_contig(copy%unit, MPI_REAL, copies, ierr); call passed('none', copies == 0)

    call MPIPetsc_Type_unwrap(copy%unit, inner%unit, flag, ierr); call passed('unwrap', flag)
    call MPI_Type_size(inner%unit, bytes, ierr); call passed('MPI knows the handle', bytes == 24)
    call MPIPetsc_Type_free(inner%unit, ierr); call passed('free', inner%unit == MPI_DATATYPE_NULL)
    call MPIPetsc_Type_unwrap(MPI_REAL, inner%unit, flag, ierr)
    call passed('predefined', inner%unit == MPI_REAL .and. .not. flag)

    call sfpack_type_2int(couple%unit, ierr); call passed('two integers')
    call MPI_Type_size(couple%unit, bytes, ierr); call passed('their size', bytes == 16)
    call MPI_Type_free(copy%unit, ierr)
    call MPI_Type_free(vector%unit, ierr)
  end subroutine
end program
