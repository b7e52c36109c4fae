//! Calls that always go to the MPI, and that we only take note of. Each function's contract is that of the MPI's.

use std::ffi::c_int;

use mpi_sys::*;

use super::Any;
use crate::choice::{Count, Data};
use crate::report::{self, Reason};
use crate::{orphans, types};

#[inline(always)]
pub unsafe fn type_free((handle,): (*mut MPI_Datatype,), next: impl Fn((*mut MPI_Datatype,)) -> c_int) -> c_int {
    // SAFETY: by the contract.
    if let Some(&handle) = unsafe { handle.as_ref() } {
        types::forget(handle);
    }
    next((handle,))
}

/// A call that posts receives which we cannot see into, or frees their communicator.
#[inline(always)]
pub unsafe fn disturbs_receives<A>(arguments: A, next: impl Fn(A) -> c_int) -> c_int {
    orphans::note_disturbance();
    next(arguments)
}

/// A call from which a program may conclude that a freed receive has arrived. Every hook polls those.
#[inline(always)]
pub unsafe fn may_tell_of_arrival<A>(arguments: A, next: impl Fn(A) -> c_int) -> c_int {
    next(arguments)
}

type Persistent<C> = (Any, C, MPI_Datatype, c_int, c_int, MPI_Comm, Any);

pub unsafe fn persistent<C: Count>(arguments: Persistent<C>, next: impl Fn(Persistent<C>) -> c_int) -> c_int {
    let ((base, count, handle, ..), code) = (arguments, next(arguments));
    if code == 0 {
        report::note_accepted(Data::new(base, count, handle), Reason::Persistent);
    }
    code
}

type AllToAll<C> = (Any, *const C, Any, *const MPI_Datatype, Any, *const C, Any, *const MPI_Datatype, MPI_Comm);

pub unsafe fn all_to_all<C: Count>(arguments: AllToAll<C>, next: impl Fn(AllToAll<C>) -> c_int) -> c_int {
    let ((from, sent, _, from_types, to, rooms, _, to_types, comm), code) = (arguments, next(arguments));
    let (mut is_inter, mut peers) = (0, 0);
    // SAFETY: the MPI has accepted the arguments, so each array has an entry for each peer.
    unsafe {
        if code == 0 {
            PMPI_Comm_test_inter(comm, &mut is_inter);
            (if is_inter == 0 { PMPI_Comm_size } else { PMPI_Comm_remote_size })(comm, &mut peers);
        }
        let sides = [(from, sent, from_types), (to, rooms, to_types)];
        for (base, counts, handles) in sides.into_iter().filter(|side| side.0 != sfpack::mpi::in_place()) {
            for peer in 0..peers as usize {
                report::note_accepted(Data::new(base, *counts.add(peer), *handles.add(peer)), Reason::AllToAll);
            }
        }
    }
    code
}
