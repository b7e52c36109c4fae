! Bad calls give a code and a message, and leave their results alone.
program errors
  use support
  implicit none
  type(PetscSFPackCache) :: cache
  type(PetscSFPack) :: link
  type(PetscSFPackOps) :: ops
  type(PetscSFPackOpt) :: opt
  procedure(PetscSFUnpackFn), pointer :: unpack => null()
  logical :: matches = .true.

  call check(len(sfpack_last_error()) == 0, 'no error yet')
  print '(3a, i0, 2a)', 'version ', sfpack_version(), ', ', bit_size(0_ik), '-bit indices, ', sfpack_isa()
  call PetscSFPackCreate(link, ierr); call passed('create needs no MPI')
  call without_mpi('call MPI_Init first')
  call free_link(link)

  call MPI_Init(ierr)
  call make_link(MPI_INTEGER, link, ops)
  call bad_handles()
  call bad_plans_and_calls()
  call too_large()
  call MPI_Finalize(ierr)

  call without_mpi('MPI_Finalize has been called')
  call free_link(link)

contains

  subroutine without_mpi(words)
    character(*), intent(in) :: words
    type(holder) :: couple
    call PetscSFPackSetUp_Host(cache, link, MPI_REAL, ierr); call refused(PETSC_ERR_ORDER, words)
    call PetscSFPackGetUnpackAndOp(link, host, MPI_SUM, .false., unpack, ierr); call refused(PETSC_ERR_ORDER, words)
    call sfpack_type_2int(couple%unit, ierr); call refused(PETSC_ERR_ORDER, words)
    call PetscSFPackOptCreate(1, [0_ik, 1_ik], [4_ik], opt, ierr); call passed('a plan needs no MPI')
    call PetscSFPackOptDestroy(opt, ierr); call passed('destroy')
  end subroutine

  subroutine bad_handles()
    integer, parameter :: invalid(*) = [-1, -12345, 987654, huge(0)]
    integer :: k
    do k = 1, size(invalid)
      call PetscSFPackSetUp_Host(cache, link, invalid(k), ierr)
      call refused(PETSC_ERR_ARG_WRONG, 'is not the Fortran handle of an MPI_Datatype')
      call PetscSFPackGetUnpackAndOp(link, host, invalid(k), .false., unpack, ierr)
      call refused(PETSC_ERR_ARG_WRONG, 'is not the Fortran handle of an MPI_Op')
    end do
    call sfpack_type_compare(-1, -1, matches, ierr); call refused(PETSC_ERR_ARG_WRONG, 'sfpack_type_compare: -1 is')
    call sfpack_type_compare(MPI_REAL, MPI_DATATYPE_NULL, matches, ierr)
    call refused(PETSC_ERR_ARG_WRONG, 'MPI_DATATYPE_NULL')
    call check(matches, 'a refused comparison')
    call PetscSFPackGetUnpackAndOp(link, host, MPI_OP_NULL, .false., unpack, ierr)
    call passed('an unknown operation', .not. associated(unpack))
    call PetscSFPackSetUp_Device(cache, link, MPI_REAL, ierr); call refused(PETSC_ERR_GPU, 'GPU')
    call PetscSFPackGetOps(link, 7, .false., ops, ierr); call refused(PETSC_ERR_ARG_WRONG, '7 is not a memory type')
    call check(associated(ops%Pack), 'a refused table')
  end subroutine

  subroutine bad_plans_and_calls()
    integer :: data(4), packed(2)
    character(:), allocatable :: text
    data = 1
    packed = 0
    call sfpack_opt_describe(opt, text, ierr); call refused(PETSC_ERR_ARG_NULL, 'opt is null')
    call PetscSFPackOptCreate(1, [0_ik, 1_ik], [-3_ik], opt, ierr); call refused(PETSC_ERR_ARG_OUTOFRANGE, 'negative')
    call sfpack_opt_create_one_based(1, [0_ik, 1_ik], [1_ik], opt, ierr)
    call refused(PETSC_ERR_ARG_OUTOFRANGE, 'offsets count from 1')
    call sfpack_opt_create_one_based(1, [1_ik, 3_ik], [1_ik, 0_ik], opt, ierr)
    call refused(PETSC_ERR_ARG_OUTOFRANGE, 'indices count from 1')
    call PetscSFPackOptCreate(2, [0_ik, 1_ik], [1_ik], opt, ierr)
    call refused(PETSC_ERR_ARG_SIZ, 'PetscSFPackOptCreate: the call names 3 elements of offset, which has only 2')
    call PetscSFPackOptCreate(1, [1_ik, 3_ik], [1_ik, 2_ik], opt, ierr)
    call refused(PETSC_ERR_ARG_SIZ, '3 elements of idx, which has only 2')
    call sfpack_opt_create_one_based(1, [1_ik, 4_ik], [1_ik, 2_ik], opt, ierr)
    call refused(PETSC_ERR_ARG_SIZ, '3 elements of idx, which has only 2')
    call check(opt == SFPACK_NULL_OPT .and. .not. allocated(text), 'a refused plan')

    call sfpack_opt_create_one_based(1, [1_ik, 3_ik], [2_ik, 4_ik], opt, ierr); call passed('plan')
    call ops%Pack(2, [1_ik, 3_ik], link, opt, data, packed, ierr)
    call refused(PETSC_ERR_ARG_WRONG, 'idx starts with 1, but the one-based plan starts with 2')
    call ops%Pack(1, [2_ik], link, opt, data, packed, ierr); call refused(PETSC_ERR_ARG_SIZ, 'count is 1')
    call ops%Pack(-1, null(), link, null(), data, packed, ierr); call refused(PETSC_ERR_ARG_OUTOFRANGE, 'negative: -1')
    call ops%Pack(2, [2_ik, 4_ik], SFPACK_NULL_LINK, opt, data, packed, ierr)
    call refused(PETSC_ERR_ARG_NULL, 'link is null')
    call check(all(packed == 0), 'refused kernels')
    call PetscSFPackOptDestroy(opt, ierr); call passed('destroy')
  end subroutine

  ! The C function refuses this in the 32-bit build, and the module in the 64-bit one.
  subroutine too_large()
    type(holder) :: row, square
    integer :: block_size
    block_size = 5
    call MPI_Type_contiguous(2**16, MPI_BYTE, row%unit, ierr)
    call MPI_Type_contiguous(2**16, row%unit, square%unit, ierr)
    call PetscSFPackSetUp_Host(cache, link, square%unit, ierr); call passed('a large unit')
    call sfpack_link_get_block_size(link, block_size, ierr)
    call refused(PETSC_ERR_INT_OVERFLOW, '4294967296 does not fit')
    call check(block_size == 5, 'a refused size')
    call MPI_Type_free(row%unit, ierr)
    call MPI_Type_free(square%unit, ierr)
  end subroutine
end program
