// The MPI functions that libsfpack_mpi.so defines, each also under its PMPI_ name. The loader and the engine
// both include this file. An entry has the role, the engine's hook, the names, and their parameters.

macro_rules! with_functions {
    ($consumer:ident) => {
        $consumer! {
            Completes requests::wait [MPI_Wait] (request: *mut MPI_Request, status: Status);
            Completes requests::test [MPI_Test] (request: *mut MPI_Request, flag: Out, status: Status);
            Completes requests::wait_all [MPI_Waitall] (count: c_int, requests: *mut MPI_Request, statuses: Status);
            Completes requests::test_all [MPI_Testall]
                (count: c_int, requests: *mut MPI_Request, flag: Out, statuses: Status);
            Completes requests::wait_any [MPI_Waitany] (count: c_int, requests: *mut MPI_Request, index: Out, status: Status);
            Completes requests::test_any [MPI_Testany]
                (count: c_int, requests: *mut MPI_Request, index: Out, flag: Out, status: Status);
            Completes requests::finish_some [MPI_Waitsome MPI_Testsome]
                (count: c_int, requests: *mut MPI_Request, done: Out, indices: Out, statuses: Status);
            Completes requests::peek [MPI_Request_get_status] (request: MPI_Request, flag: Out, status: Status);
            #[cfg(has = "MPI_Request_get_status_all")]
            Completes requests::peek_all [MPI_Request_get_status_all]
                (count: c_int, requests: *mut MPI_Request, flag: Out, statuses: Status);
            #[cfg(has = "MPI_Request_get_status_all")]
            Completes requests::peek_any [MPI_Request_get_status_any]
                (count: c_int, requests: *mut MPI_Request, index: Out, flag: Out, status: Status);
            #[cfg(has = "MPI_Request_get_status_all")]
            Completes requests::peek_some [MPI_Request_get_status_some]
                (count: c_int, requests: *mut MPI_Request, done: Out, indices: Out, statuses: Status);
            #[cfg(has = "MPIX_Request_is_complete")]
            Completes requests::is_complete [MPIX_Request_is_complete] (request: MPI_Request);
            Completes requests::free [MPI_Request_free] (request: *mut MPI_Request);
            Completes requests::cancel [MPI_Cancel] (request: *mut MPI_Request);

            Watches watches::type_free [MPI_Type_free] (datatype: *mut MPI_Datatype);
            Watches watches::disturbs_receives [MPI_Comm_free MPI_Start] (handle: Any);
            Watches watches::disturbs_receives [MPI_Startall] (count: c_int, requests: Any);
            #[cfg(has = "MPI_Isendrecv")]
            Watches watches::disturbs_receives [MPI_Isendrecv]
                (from: Any, sent: c_int, from_type: MPI_Datatype, to_rank: c_int, to_tag: c_int, to: Any, room: c_int,
                 to_type: MPI_Datatype, from_rank: c_int, from_tag: c_int, comm: MPI_Comm, request: Any);
            Watches watches::may_tell_of_arrival [MPI_Barrier] (comm: MPI_Comm);
            Watches watches::may_tell_of_arrival [MPI_Bcast]
                (data: Any, count: c_int, datatype: MPI_Datatype, root: c_int, comm: MPI_Comm);
            Watches watches::may_tell_of_arrival [MPI_Allreduce]
                (from: Any, to: Any, count: c_int, datatype: MPI_Datatype, op: MPI_Op, comm: MPI_Comm);

            Moves packing::pack [MPI_Pack]
                (data: Any, count: c_int, datatype: MPI_Datatype, packed: Any, room: c_int, position: *mut c_int,
                 comm: MPI_Comm);
            Moves packing::unpack [MPI_Unpack]
                (packed: Any, room: c_int, position: *mut c_int, data: Any, count: c_int, datatype: MPI_Datatype,
                 comm: MPI_Comm);
            Moves messages::send [MPI_Send MPI_Ssend MPI_Rsend MPI_Bsend]
                (data: Any, count: c_int, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm);
            Moves messages::start_send [MPI_Isend MPI_Issend MPI_Irsend MPI_Ibsend]
                (data: Any, count: c_int, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm,
                 request: *mut MPI_Request);
            Moves messages::receive [MPI_Recv]
                (data: Any, count: c_int, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm, status: Status);
            Moves messages::start_receive [MPI_Irecv]
                (data: Any, count: c_int, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm,
                 request: *mut MPI_Request);
            Moves messages::send_receive [MPI_Sendrecv]
                (from: Any, sent: c_int, from_type: MPI_Datatype, to_rank: c_int, to_tag: c_int, to: Any, room: c_int,
                 to_type: MPI_Datatype, from_rank: c_int, from_tag: c_int, comm: MPI_Comm, status: Status);
            #[cfg(has = "MPI_Send_c")]
            Moves packing::pack [MPI_Pack_c]
                (data: Any, count: i64, datatype: MPI_Datatype, packed: Any, room: i64, position: *mut i64, comm: MPI_Comm);
            #[cfg(has = "MPI_Send_c")]
            Moves packing::unpack [MPI_Unpack_c]
                (packed: Any, room: i64, position: *mut i64, data: Any, count: i64, datatype: MPI_Datatype, comm: MPI_Comm);
            #[cfg(has = "MPI_Send_c")]
            Moves messages::send [MPI_Send_c MPI_Ssend_c MPI_Rsend_c MPI_Bsend_c]
                (data: Any, count: i64, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm);
            #[cfg(has = "MPI_Send_c")]
            Moves messages::start_send [MPI_Isend_c MPI_Issend_c MPI_Irsend_c MPI_Ibsend_c]
                (data: Any, count: i64, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm,
                 request: *mut MPI_Request);
            #[cfg(has = "MPI_Send_c")]
            Moves messages::receive [MPI_Recv_c]
                (data: Any, count: i64, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm, status: Status);
            #[cfg(has = "MPI_Send_c")]
            Moves messages::start_receive [MPI_Irecv_c]
                (data: Any, count: i64, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm,
                 request: *mut MPI_Request);
            #[cfg(has = "MPI_Send_c")]
            Moves messages::send_receive [MPI_Sendrecv_c]
                (from: Any, sent: i64, from_type: MPI_Datatype, to_rank: c_int, to_tag: c_int, to: Any, room: i64,
                 to_type: MPI_Datatype, from_rank: c_int, from_tag: c_int, comm: MPI_Comm, status: Status);

            Counts watches::persistent [MPI_Send_init MPI_Ssend_init MPI_Rsend_init MPI_Bsend_init MPI_Recv_init]
                (data: Any, count: c_int, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm, request: Any);
            #[cfg(has = "MPI_Send_c")]
            Counts watches::persistent
                [MPI_Send_init_c MPI_Ssend_init_c MPI_Rsend_init_c MPI_Bsend_init_c MPI_Recv_init_c]
                (data: Any, count: i64, datatype: MPI_Datatype, rank: c_int, tag: c_int, comm: MPI_Comm, request: Any);
            Counts watches::all_to_all [MPI_Alltoallw]
                (from: Any, sent: *const c_int, from_offsets: Any, from_types: *const MPI_Datatype, to: Any,
                 rooms: *const c_int, to_offsets: Any, to_types: *const MPI_Datatype, comm: MPI_Comm);
            #[cfg(has = "MPI_Send_c")]
            Counts watches::all_to_all [MPI_Alltoallw_c]
                (from: Any, sent: *const i64, from_offsets: Any, from_types: *const MPI_Datatype, to: Any,
                 rooms: *const i64, to_offsets: Any, to_types: *const MPI_Datatype, comm: MPI_Comm);
        }
    };
}

/// What the loader tells the engine about one function. Index 0 is for `MPI_`, and 1 for `PMPI_`.
#[repr(C)]
pub struct Export {
    /// With `PMPI_`.
    pub name: *const std::ffi::c_char,
    /// Where calls go, which the engine may change.
    pub slots: &'static [std::sync::atomic::AtomicPtr<std::ffi::c_void>; 2],
    /// The definitions behind ours.
    pub next: [*mut std::ffi::c_void; 2],
    /// Whether the first of those is not the MPI's own.
    pub is_profiled: bool,
}
