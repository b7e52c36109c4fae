! Moves pool objects between two ranks through one Fortran binding: -DHEADER, -DMODULE or -DF08.
program bindings
  use, intrinsic :: iso_c_binding
#if defined(F08)
  use mpi_f08
#define HANDLE(kind) type(kind)
#define NUMBER(handle) handle%MPI_VAL
#define STATUSES(name) type(MPI_Status) :: name(2)
#define FIRST(name) name(1)
#else
#if defined(MODULE)
  use mpi
#endif
#define HANDLE(kind) integer
#define NUMBER(handle) handle
#define STATUSES(name) integer :: name(MPI_STATUS_SIZE, 2)
#define FIRST(name) name(:, 1)
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif

  interface
    ! bindings.c
    subroutine make_object(layout, object, buffer, count, datatype) bind(C)
      import
      integer(c_int), value :: layout
      type(c_ptr), intent(out) :: object, buffer
      integer(c_int), intent(out) :: count, datatype
    end subroutine
    subroutine fill(object, start) bind(C)
      import
      type(c_ptr), value :: object
      integer(c_int), value :: start
    end subroutine
    subroutine expect(object, start) bind(C)
      import
      type(c_ptr), value :: object
      integer(c_int), value :: start
    end subroutine
    subroutine drop_object(object) bind(C)
      import
      type(c_ptr), value :: object
    end subroutine
  end interface

  integer, parameter :: ways = 12, layouts = 46, room = 4000
  type(c_ptr) :: from_object, to_object, address
  integer, pointer :: from(:), to(:)
  HANDLE(MPI_Datatype) :: from_type, to_type
  integer :: rank, peer, layout, way, from_count, to_count, code

  call MPI_Init(code)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  peer = 1 - rank
  do layout = 0, layouts - 1
    call make_object(layout + rank, from_object, address, from_count, NUMBER(from_type))
    call c_f_pointer(address, from, [1])
    call make_object(7 * layout + 3 * rank, to_object, address, to_count, NUMBER(to_type))
    call c_f_pointer(address, to, [1])
    ! The MPI gets the first use of a type.
    do way = 0, ways
      call fill(from_object, way)
      call fill(to_object, -1)
      call move(from, to)
      call expect(to_object, way)
    end do
    call drop_object(from_object)
    call drop_object(to_object)
  end do
  call on_bottom()
  print '(i0)', 2 * layouts * ways
  call MPI_Finalize(code)

contains

  subroutine move(from, to)
    integer, asynchronous :: from(1), to(1)
    HANDLE(MPI_Request) :: requests(2)
    STATUSES(statuses)
    integer :: packed(room), position, place, done, places(2)
    logical :: flag

    select case (way)
    case (0, 1)
      position = 0
      call MPI_Pack(from, from_count, from_type, packed, 4 * room, position, MPI_COMM_WORLD, code)
      position = 0
      call MPI_Unpack(packed, 4 * room, position, to, to_count, to_type, MPI_COMM_WORLD, code)
      return
    case (2)
      call MPI_Sendrecv(from, from_count, from_type, peer, 0, to, to_count, to_type, peer, 0, MPI_COMM_WORLD, &
                        MPI_STATUS_IGNORE, code)
      return
    case (3)
      if (rank == 0) call MPI_Send(from, from_count, from_type, peer, 0, MPI_COMM_WORLD, code)
      call MPI_Recv(to, to_count, to_type, peer, 0, MPI_COMM_WORLD, FIRST(statuses), code)
      if (rank == 1) call MPI_Send(from, from_count, from_type, peer, 0, MPI_COMM_WORLD, code)
      call MPI_Get_count(FIRST(statuses), to_type, done, code)
      if (done /= to_count) error stop 'the status has another count'
      return
    end select

    call MPI_Irecv(to, to_count, to_type, peer, 0, MPI_COMM_WORLD, requests(1), code)
    call MPI_Isend(from, from_count, from_type, peer, 0, MPI_COMM_WORLD, requests(2), code)
    flag = .false.
    do while (requests(1) /= MPI_REQUEST_NULL .and. .not. (way == 12 .and. flag))
      select case (way)
      case (4)
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE, code)
      case (5)
        call MPI_Test(requests(1), flag, FIRST(statuses), code)
      case (6)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, code)
      case (7)
        call MPI_Testall(2, requests, flag, statuses, code)
      case (8)
        call MPI_Waitany(2, requests, place, FIRST(statuses), code)
      case (9)
        call MPI_Testany(2, requests, place, flag, MPI_STATUS_IGNORE, code)
      case (10)
        call MPI_Waitsome(2, requests, done, places, MPI_STATUSES_IGNORE, code)
      case (11)
        call MPI_Testsome(2, requests, done, places, statuses, code)
      case default
        call MPI_Request_get_status(requests(1), flag, FIRST(statuses), code)
      end select
    end do
    call expect(to_object, way)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, code)
  end subroutine

  subroutine on_bottom()
    integer, volatile :: values(200)
    integer(MPI_ADDRESS_KIND) :: places(100)
    HANDLE(MPI_Datatype) :: odd
    integer :: i

    call MPI_Get_address(values, places(1), code)
    places = places(1) + [(8 * i, i = 0, 99)]
    call MPI_Type_create_hindexed_block(100, 1, places, MPI_INTEGER, odd, code)
    call MPI_Type_commit(odd, code)
    do i = 1, 3
      values = rank * i
      if (rank == 1) call MPI_Send(MPI_BOTTOM, 1, odd, 0, 0, MPI_COMM_WORLD, code)
      if (rank == 0) call MPI_Recv(MPI_BOTTOM, 1, odd, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, code)
      if (any(values(1::2) /= i) .or. any(values(2::2) /= rank * i)) error stop 'wrong values on MPI_BOTTOM'
    end do
    call MPI_Type_free(odd, code)
  end subroutine
end program
