! The device kernels and datatype calls from Fortran, on the stand-in for CUDA's driver.
program device
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use sfpack
  implicit none

  interface
    integer(c_int) function retain(context, ordinal) bind(C, name='cuDevicePrimaryCtxRetain')
      import
      type(c_ptr) :: context
      integer(c_int), value :: ordinal
    end function
    integer(c_int) function push(context) bind(C, name='cuCtxPushCurrent_v2')
      import
      type(c_ptr), value :: context
    end function
    integer(c_int) function upload(to, from, bytes) bind(C, name='cuMemcpyHtoD_v2')
      import
      type(*) :: to(*), from(*)
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function download(to, from, bytes) bind(C, name='cuMemcpyDtoH_v2')
      import
      type(*) :: to(*), from(*)
      integer(c_size_t), value :: bytes
    end function
  end interface

  integer(SFPACK_INDEX_KIND), parameter :: indices(4) = [3, 1, 3, 6], offsets(2) = [1, 5]
  integer(SFPACK_INDEX_KIND), pointer, contiguous :: idx(:)
  integer(SFPACK_INDEX_KIND), pointer :: idx_buffer(:)
  real(c_double), pointer :: data_buffer(:), packed_buffer(:)
  real(c_double), pointer, contiguous :: data(:), packed(:)
  real(c_double) :: values(6)
  type(c_ptr) :: context
  type(PetscSFPack) :: link
  type(PetscSFPackOps) :: ops
  type(PetscSFPackOpt) :: opt
  type(sfpack_plan) :: plan
  type(MPI_Datatype) :: odd
  integer :: ierr, position

  call MPI_Init()
  call ok(retain(context, 0))
  call ok(push(context))
  call PetscSFPackCreate(link, ierr); call ok(ierr)
  call PetscSFPackSetUp_Device(link=link, unit=MPI_DOUBLE_PRECISION, ierr=ierr); call ok(ierr)
  call PetscSFPackGetOps(link, PETSC_MEMTYPE_DEVICE, .false., ops, ierr); call ok(ierr)
  call sfpack_link_get_buffer(link, SFPACK_BUFFER_ROOT, PETSC_MEMTYPE_DEVICE, 6, data_buffer, ierr); call ok(ierr)
  call sfpack_link_get_buffer(link, SFPACK_BUFFER_LEAF, PETSC_MEMTYPE_DEVICE, 4, packed_buffer, ierr); call ok(ierr)
  call sfpack_link_get_buffer(link, SFPACK_BUFFER_SELF, PETSC_MEMTYPE_DEVICE, 4, idx_buffer, ierr); call ok(ierr)
  call c_f_pointer(c_loc(data_buffer), data, [6])
  call c_f_pointer(c_loc(packed_buffer), packed, [4])
  call c_f_pointer(c_loc(idx_buffer), idx, [4])

  call ok(upload(idx, indices, c_sizeof(indices)))
  call ok(upload(data, [10d0, 20d0, 30d0, 40d0, 50d0, 60d0], 48_c_size_t))
  call ok(upload(packed, [1d0, 2d0, 3d0, 4d0], 32_c_size_t))
  call sfpack_opt_create_one_based(1, offsets, indices, opt, ierr); call ok(ierr)
  call ops%FetchAndAdd(4, idx, link, opt, data, packed, ierr); call ok(ierr)
  call ok(download(values, data, 48_c_size_t))
  if (any(nint(values) /= [12, 20, 34, 40, 50, 64])) error stop 'wrong sums'
  call ok(download(values, packed, 32_c_size_t))
  if (any(nint(values(:4)) /= [30, 10, 31, 60])) error stop 'wrong fetched values'

  call MPI_Type_vector(3, 1, 2, MPI_DOUBLE_PRECISION, odd)
  call sfpack_plan_create(odd, plan, ierr); call ok(ierr)
  position = 8
  call sfpack_plan_pack_device(plan, c_loc(data), 1, c_loc(packed), 32, position, 0_SFPACK_STREAM_KIND, ierr)
  call ok(ierr)
  call ok(download(values, packed, 32_c_size_t))
  if (position /= 32 .or. any(nint(values(:4)) /= [30, 12, 34, 50])) error stop 'wrong pack'

  call MPI_Type_free(odd)
  call sfpack_plan_destroy(plan, ierr); call ok(ierr)
  call PetscSFPackOptDestroy(opt, ierr); call ok(ierr)
  call PetscSFPackDestroyAvailable(link, ierr); call ok(ierr)
  call MPI_Finalize()

contains

  subroutine ok(code)
    integer, intent(in) :: code
    if (code /= 0) error stop sfpack_last_error()
  end subroutine
end program
