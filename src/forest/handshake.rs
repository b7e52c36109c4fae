//! Telling each owner which of its roots we refer to, when it does not know who will write.
//!
//! This is the non-blocking consensus of Hoefler, Siebert and Lumsdaine: a rank enters a non-blocking
//! barrier once its synchronous sends have been received, and listens until the barrier is done.

use std::ffi::c_int;
use std::mem::zeroed;

use mpi_sys::*;

use super::graph::Edges;
use crate::error::{Result, guarded};
use crate::layout::Index;
use crate::memory;
use crate::mpi::{Comm, Request, call};
use crate::transport::wait_until;

const TAG: c_int = 0;
/// A list goes in parts of this many indices, and ends with a shorter one. One part fits in the allocator's reserve, so
/// a rank without memory can still take its messages, and nobody is left waiting.
const PART: usize = 1 << 15;

/// The other ranks that refer to us, each with the roots.
pub(super) type Referrers = Vec<(c_int, Vec<Index>)>;

/// Collective, and another collective call must come before the next. The inner error is a lack of memory.
pub(super) fn exchange(comm: Comm, edges: &[Edges]) -> Result<Result<Referrers>> {
    let remote = || edges.iter().filter(|edges| edges.rank != comm.rank);
    let (mut sends, mut barrier) = (Vec::new(), None);
    let mut referrers = guarded(|| {
        memory::reserve(&mut sends, remote().map(|edges| edges.roots.len() / PART + 1).sum());
        Ok(Vec::new())
    });
    // SAFETY: a live communicator. The lists outlive their sends, and a status is plain integers.
    unsafe {
        for Edges { rank, roots, .. } in remote().filter(|_| referrers.is_ok()) {
            for start in (0..=roots.len()).step_by(PART) {
                let (first, len) = (roots[start..].as_ptr().cast(), PART.min(roots.len() - start) as c_int);
                sends.push(Request::start(None, |request| {
                    call!(MPI_Issend(first, len, index_type(), *rank, TAG, comm.handle, request))
                })?);
            }
        }
        wait_until(comm, || {
            let (mut has_message, mut status) = (0, zeroed());
            call!(MPI_Iprobe(RSMPI_ANY_SOURCE, TAG, comm.handle, &mut has_message, &mut status))?;
            if has_message != 0 {
                receive_list(comm, status, &mut referrers)?;
            }
            while sends.last_mut().map_or(Ok(false), Request::is_done)? {
                sends.pop();
            }
            if sends.is_empty() && barrier.is_none() {
                barrier = Some(Request::start(None, |request| call!(MPI_Ibarrier(comm.handle, request)))?);
            }
            barrier.as_mut().map_or(Ok(false), Request::is_done)
        })?;
    }
    Ok(referrers)
}

/// Adds the list whose first part has been probed to `referrers`, or drops it once those are an error.
fn receive_list(comm: Comm, mut status: MPI_Status, referrers: &mut Result<Referrers>) -> Result {
    let (rank, mut roots, mut len) = (status.MPI_SOURCE, Vec::<Index>::new(), 0);
    loop {
        // SAFETY: a probe has filled the status.
        unsafe { call!(MPI_Get_count(&status, index_type(), &mut len)) }?;
        update(referrers, |_| memory::reserve(&mut roots, len as usize));
        if referrers.is_err() {
            roots = Vec::new();
            roots.reserve_exact(len as usize);
        }
        // SAFETY: a live communicator, and there is room for the part that was probed. Its sender has started all parts.
        unsafe {
            let room = roots.spare_capacity_mut().as_mut_ptr().cast();
            call!(MPI_Recv(room, len, index_type(), rank, TAG, comm.handle, RSMPI_STATUS_IGNORE))?;
            roots.set_len(roots.len() + len as usize);
            if (len as usize) < PART {
                break;
            }
            call!(MPI_Probe(rank, TAG, comm.handle, &mut status))?;
        }
    }
    roots.shrink_to_fit();
    update(referrers, |referrers| memory::push(referrers, (rank, roots)));
    Ok(())
}

/// Applies `change` unless `referrers` are an error, which they become if it runs out of memory.
fn update(referrers: &mut Result<Referrers>, change: impl FnOnce(&mut Referrers)) {
    let outcome = guarded(|| {
        if let Ok(referrers) = referrers {
            change(referrers);
        }
        Ok(())
    });
    if let Err(error) = outcome {
        *referrers = Err(error);
    }
}

fn index_type() -> MPI_Datatype {
    // SAFETY: constants.
    unsafe { if size_of::<Index>() == 4 { RSMPI_INT32_T } else { RSMPI_INT64_T } }
}
