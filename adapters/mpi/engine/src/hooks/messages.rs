//! Sends and receives. Each function's contract is that of the MPI's.
//!
//! MPICH 5 returns success after calling the program's own error handler. So a staged call counts as done only if it
//! has also stored its request or status.

use std::ffi::c_int;
use std::mem::{MaybeUninit, zeroed};

use mpi_sys::*;
use sfpack::plan::Unit;

use super::{Any, Status};
use crate::choice::{Count, Data, Job, Peer, is_left, own_rank_obstacle};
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
    #[inline(always)]
    fn unstaged(base: Any, count: C, handle: MPI_Datatype, rank: c_int) -> Self {
        // SAFETY: a constant.
        Self { base, count, handle, staged: None, has_peer: rank != unsafe { RSMPI_PROC_NULL } }
    }

    /// # Safety
    /// As for [`Data::job`].
    #[inline(always)]
    unsafe fn job<'a>(&self, what: Use, peer: Peer, obstacle: Option<Reason>) -> Option<Job<'a>> {
        let data = Data::new(self.base, self.count, self.handle);
        let obstacle = |unit: &Unit| obstacle.or_else(|| own_rank_obstacle(self.handle, unit, peer));
        // SAFETY: by the contract.
        if self.has_peer { unsafe { data.job(what, obstacle) }.map(|(job, _)| job) } else { None }
    }

    /// Takes the staging, if there is one, and the arguments for it. Its count fits an `int`.
    #[inline(always)]
    fn through(self, staging: Option<(T, Data)>) -> Self {
        let Some((staged, Data { base, count, handle })) = staging else { return self };
        Self { base, count: (count as c_int).into(), handle, staged: Some(staged), has_peer: true }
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
/// The data is readable, and its type lives until this returns.
#[inline(always)]
unsafe fn outgoing<C: Count>(
    base: Any,
    count: C,
    handle: MPI_Datatype,
    (rank, comm): Peer,
    obstacle: Option<Reason>,
) -> Wire<C, Staging> {
    let wire = Wire::unstaged(base, count, handle, rank);
    // SAFETY: by the contract.
    unsafe {
        let Some(job) = wire.job(Use::Send, (rank, comm), obstacle) else { return wire };
        wire.through(job.note(Staging::packed(job)))
    }
}

/// # Safety
/// The type lives until this returns.
#[inline(always)]
unsafe fn incoming<C: Count>(
    base: Any,
    count: C,
    handle: MPI_Datatype,
    (rank, comm): Peer,
    obstacle: Option<Reason>,
) -> Wire<C, Landing> {
    let wire = Wire::unstaged(base, count, handle, rank);
    // SAFETY: by the contract.
    let Some(job) = (unsafe { wire.job(Use::Receive, (rank, comm), obstacle) }) else { return wire };
    wire.through(job.note(Landing::new(job)))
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

/// Makes the nonblocking `call` on `wire`, and gives its staging if it has started.
///
/// # Safety
/// As for `MPI_Isend`.
#[inline(always)]
unsafe fn start_on<C: Count, T>(
    wire: Wire<C, T>,
    request: *mut MPI_Request,
    call: impl FnOnce(&Wire<C, T>) -> c_int,
) -> (c_int, Option<T>) {
    // SAFETY: by the contract. What the program had in its request is only kept, never looked at.
    unsafe {
        let place = request.cast::<MaybeUninit<MPI_Request>>();
        let before =
            (wire.staged.is_some() && !request.is_null()).then(|| place.replace(MaybeUninit::new(RSMPI_REQUEST_NULL)));
        let code = call(&wire);
        let has_started = before.is_some() && *request != RSMPI_REQUEST_NULL;
        if let Some(before) = before.filter(|_| !has_started) {
            *place = before;
        }
        (code, wire.settle(code).filter(|_| has_started && code == 0))
    }
}

#[inline(always)]
pub unsafe fn send<C: Count>(arguments: Send<C>, next: impl Fn(Send<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm) = arguments;
    if is_left(handle, count, (rank, comm)) {
        return next(arguments);
    }
    apart(move || {
        // SAFETY: by the contract.
        let wire = unsafe { outgoing(base, count, handle, (rank, comm), None) };
        let code = next((wire.base, wire.count, wire.handle, rank, tag, comm));
        wire.settle(code);
        code
    })
}

#[inline(always)]
pub unsafe fn start_send<C: Count>(arguments: Start<C>, next: impl Fn(Start<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm, request) = arguments;
    if is_left(handle, count, (rank, comm)) {
        return next(arguments);
    }
    // SAFETY: by the contract.
    apart(move || unsafe {
        let wire = outgoing(base, count, handle, (rank, comm), nonblocking_obstacle());
        let (code, started) =
            start_on(wire, request, |wire| next((wire.base, wire.count, wire.handle, rank, tag, comm, request)));
        if let Some(staging) = started {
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
    if is_left(handle, count, (rank, comm)) {
        return next(arguments);
    }
    // SAFETY: by the contract.
    apart(move || unsafe {
        let obstacle = nonblocking_obstacle().or(orphans::program_frees_receives().then_some(Reason::FreedReceives));
        let wire = incoming(base, count, handle, (rank, comm), obstacle);
        let (code, started) =
            start_on(wire, request, |wire| next((wire.base, wire.count, wire.handle, rank, tag, comm, request)));
        if let Some(landing) = started {
            pending::insert(*request, Staged::Receive(landing, envelope.posting()));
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
    /// No message has this source.
    const UNSET: c_int = c_int::MIN;
    // SAFETY: by the contract. A status is plain integers.
    unsafe {
        let mut own = zeroed();
        let status = if wire.staged.is_some() && status == RSMPI_STATUS_IGNORE { &raw mut own } else { status };
        let source = (wire.staged.is_some() && !status.is_null()).then(|| &raw mut (*status).MPI_SOURCE);
        let before = source.map(|source| source.cast::<MaybeUninit<c_int>>().replace(MaybeUninit::new(UNSET)));
        let code = call(&wire, status);
        let is_filled = source.is_some_and(|source| *source != UNSET);
        if let Some((source, before)) = source.zip(before).filter(|_| !is_filled) {
            *source.cast() = before;
        }
        if let Some(landing) = wire.settle(code) {
            landing.deliver((code == 0 && is_filled).then(|| &*status));
        }
        code
    }
}

#[inline(always)]
pub unsafe fn receive<C: Count>(arguments: Receive<C>, next: impl Fn(Receive<C>) -> c_int) -> c_int {
    let (base, count, handle, rank, tag, comm, status) = arguments;
    if is_left(handle, count, (rank, comm)) {
        return next(arguments);
    }
    // SAFETY: by the contract.
    apart(move || unsafe {
        let wire = incoming(base, count, handle, (rank, comm), None);
        receive_on(wire, status, |wire, status| next((wire.base, wire.count, wire.handle, rank, tag, comm, status)))
    })
}

#[inline(always)]
pub unsafe fn send_receive<C: Count>(arguments: SendReceive<C>, next: impl Fn(SendReceive<C>) -> c_int) -> c_int {
    let (from, sent, from_type, to_rank, to_tag, to, room, to_type, from_rank, from_tag, comm, status) = arguments;
    if is_left(from_type, sent, (to_rank, comm)) && is_left(to_type, room, (from_rank, comm)) {
        return next(arguments);
    }
    // SAFETY: by the contract.
    apart(move || unsafe {
        let out = outgoing(from, sent, from_type, (to_rank, comm), None);
        let wire = incoming(to, room, to_type, (from_rank, comm), None);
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
