//! Sends and receives. Each function's contract is that of the MPI's.

use std::ffi::c_int;
use std::mem::zeroed;

use mpi_sys::*;

use super::{Any, Status};
use crate::choice::{Count, Data, is_plain};
use crate::orphans::{self, Envelope};
use crate::pending::{self, Staged};
use crate::policy::Use;
use crate::report::Reason;
use crate::staging::{Landing, Staging};

type Send<C> = (Any, C, MPI_Datatype, c_int, c_int, MPI_Comm);
type Start<C> = (Any, C, MPI_Datatype, c_int, c_int, MPI_Comm, *mut MPI_Request);
type Receive<C> = (Any, C, MPI_Datatype, c_int, c_int, MPI_Comm, Status);
type SendReceive<C> = (Any, C, MPI_Datatype, c_int, c_int, Any, C, MPI_Datatype, c_int, c_int, MPI_Comm, Status);

/// One direction of a call, as the MPI gets it: `T` is its staging, if it has any.
struct Wire<C, T> {
    base: Any,
    count: C,
    handle: MPI_Datatype,
    staged: Option<T>,
    has_peer: bool,
}

impl<C: Count, T> Wire<C, T> {
    /// `stage` gives the staging and the arguments for it.
    #[inline(always)]
    fn new(
        base: Any,
        count: C,
        handle: MPI_Datatype,
        rank: c_int,
        stage: impl FnOnce(Data) -> Option<(T, Data)>,
    ) -> Self {
        // SAFETY: a constant.
        let has_peer = rank != unsafe { RSMPI_PROC_NULL };
        match has_peer.then(|| stage(Data::new(base, count, handle))).flatten() {
            // Staging is shorter than 2^31 bytes.
            Some((staged, Data { base, count, handle })) => {
                Self { base, count: (count as c_int).into(), handle, staged: Some(staged), has_peer }
            }
            None => Self { base, count, handle, staged: None, has_peer },
        }
    }

    /// The staging, once the MPI has answered with `code`.
    #[inline(always)]
    fn settle(self, code: c_int) -> Option<T> {
        if self.staged.is_none() && self.has_peer {
            Data::new(self.base, self.count, self.handle).passed_on(code);
        }
        self.staged
    }
}

/// # Safety
/// The data is readable.
#[inline(always)]
unsafe fn stage_send(data: Data, obstacle: Option<Reason>) -> Option<(Staging, Data)> {
    // SAFETY: by the contract.
    let staging = data
        .take(Use::Send, |unit, bytes| obstacle.map_or_else(|| unsafe { Staging::packed(data, unit, bytes) }, Err))?;
    let wire = staging.as_data();
    Some((staging, wire))
}

#[inline(always)]
fn stage_receive(data: Data, obstacle: Option<Reason>) -> Option<(Landing, Data)> {
    data.take(Use::Receive, |unit, bytes| obstacle.map_or_else(|| Landing::new(data, unit, bytes), Err))
}

#[inline(always)]
fn nonblocking_obstacle() -> Option<Reason> {
    (!pending::is_allowed()).then_some(Reason::UnseenCompletions)
}

/// Keeps a hook's frame out of the way of the calls that it only passes on.
#[inline(never)]
fn apart(body: impl FnOnce() -> c_int) -> c_int {
    body()
}

#[inline(always)]
pub unsafe fn send<C: Count>(arguments: Send<C>, next: impl Fn(Send<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm) = arguments;
    if is_plain(handle) {
        return next(arguments);
    }
    apart(move || {
        // SAFETY: by the contract.
        let wire = Wire::new(base, count, handle, rank, |data| unsafe { stage_send(data, None) });
        let code = next((wire.base, wire.count, wire.handle, rank, tag, comm));
        wire.settle(code);
        code
    })
}

#[inline(always)]
pub unsafe fn start_send<C: Count>(arguments: Start<C>, next: impl Fn(Start<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm, request) = arguments;
    if is_plain(handle) {
        return next(arguments);
    }
    // SAFETY: by the contract, and the MPI has stored a request if it succeeds.
    apart(move || unsafe {
        let wire = Wire::new(base, count, handle, rank, |data| stage_send(data, nonblocking_obstacle()));
        let code = next((wire.base, wire.count, wire.handle, rank, tag, comm, request));
        if let Some(staging) = wire.settle(code).filter(|_| code == 0) {
            pending::insert(*request, Staged::Send(staging));
        }
        code
    })
}

#[inline(always)]
pub unsafe fn start_receive<C: Count>(arguments: Start<C>, next: impl Fn(Start<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm, request) = arguments;
    let envelope = Envelope { rank, tag, comm };
    envelope.note_receive();
    if is_plain(handle) {
        return next(arguments);
    }
    apart(move || {
        let obstacle = nonblocking_obstacle().or(orphans::program_frees_receives().then_some(Reason::FreedReceives));
        let wire = Wire::new(base, count, handle, rank, |data| stage_receive(data, obstacle));
        let code = next((wire.base, wire.count, wire.handle, rank, tag, comm, request));
        if let Some(landing) = wire.settle(code).filter(|_| code == 0) {
            // SAFETY: the MPI has stored a request.
            pending::insert(unsafe { *request }, Staged::Receive(landing, envelope.posting()));
        }
        code
    })
}

/// Makes the blocking `call`, which receives on `wire` and gets the status to fill.
///
/// # Safety
/// As for `MPI_Recv`.
#[inline(always)]
unsafe fn receive_on<C: Count>(
    wire: Wire<C, Landing>,
    status: Status,
    call: impl FnOnce(&Wire<C, Landing>, Status) -> c_int,
) -> c_int {
    // SAFETY: by the contract. A status is plain integers, and a call that succeeds has filled it.
    unsafe {
        let mut own = zeroed();
        let status = if wire.staged.is_some() && status == RSMPI_STATUS_IGNORE { &raw mut own } else { status };
        let code = call(&wire, status);
        if let Some(landing) = wire.settle(code) {
            landing.deliver((code == 0).then(|| &*status));
        }
        code
    }
}

#[inline(always)]
pub unsafe fn receive<C: Count>(arguments: Receive<C>, next: impl Fn(Receive<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm, status) = arguments;
    if is_plain(handle) {
        return next(arguments);
    }
    apart(move || {
        let wire = Wire::new(base, count, handle, rank, |data| stage_receive(data, None));
        // SAFETY: by the contract.
        unsafe {
            receive_on(wire, status, |wire, status| next((wire.base, wire.count, wire.handle, rank, tag, comm, status)))
        }
    })
}

#[inline(always)]
pub unsafe fn send_receive<C: Count>(arguments: SendReceive<C>, next: impl Fn(SendReceive<C>) -> c_int) -> c_int {
    let (from, sent, from_type, to_rank, to_tag, to, room, to_type, from_rank, from_tag, comm, status) = arguments;
    if is_plain(from_type) && is_plain(to_type) {
        return next(arguments);
    }
    // SAFETY: by the contract.
    apart(move || unsafe {
        let out = Wire::new(from, sent, from_type, to_rank, |data| stage_send(data, None));
        let wire = Wire::new(to, room, to_type, from_rank, |data| stage_receive(data, None));
        let code = receive_on(wire, status, |&Wire { base, count, handle, .. }, status| {
            next((
                out.base, out.count, out.handle, to_rank, to_tag, base, count, handle, from_rank, from_tag, comm,
                status,
            ))
        });
        out.settle(code);
        code
    })
}
