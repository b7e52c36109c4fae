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
/// A list goes in parts of this many indices, one at a time, and ends with a shorter one. A part fits in the allocator's
/// reserve, so a rank without memory can still take its messages and leave nobody waiting.
const PART: usize = 1 << 15;

/// Other ranks that refer to us, each with the roots.
pub(super) type Referrers = Vec<(c_int, Vec<Index>)>;

#[derive(Default)]
struct Arrivals {
    whole: Referrers,
    /// Those of which more parts will come.
    open: Referrers,
}

/// A list whose first part is on its way.
struct Sending<'a> {
    request: Request,
    rank: c_int,
    roots: &'a [Index],
}

/// Collective, and another collective call must come before the next. The inner error is a lack of memory.
pub(super) fn exchange(comm: Comm, edges: &[Edges]) -> Result<Result<Referrers>> {
    let (mut sends, mut barrier) = (Vec::new(), None);
    let mut arrivals = guarded(|| {
        memory::reserve(&mut sends, edges.len());
        Ok(Arrivals::default())
    });
    // SAFETY: a live communicator. The lists outlive their sends, and a status is plain integers.
    unsafe {
        for Edges { rank, roots, .. } in edges.iter().filter(|edges| edges.rank != comm.rank && arrivals.is_ok()) {
            sends.push(Sending::start(comm, *rank, roots)?);
        }
        wait_until(comm, || {
            let (mut has_message, mut status) = (0, zeroed());
            call!(MPI_Iprobe(RSMPI_ANY_SOURCE, TAG, comm.handle, &mut has_message, &mut status))?;
            if has_message != 0 {
                receive(comm, &status, &mut arrivals)?;
            }
            while let Some(last) = sends.last_mut()
                && last.request.is_done()?
            {
                match last.roots.get(PART..) {
                    Some(rest) => *last = Sending::start(comm, last.rank, rest)?,
                    None => drop(sends.pop()),
                }
            }
            if sends.is_empty() && barrier.is_none() {
                barrier = Some(Request::start(None, |request| call!(MPI_Ibarrier(comm.handle, request)))?);
            }
            barrier.as_mut().map_or(Ok(false), Request::is_done)
        })?;
    }
    Ok(arrivals.map(|arrivals| arrivals.whole))
}

impl<'a> Sending<'a> {
    /// # Safety
    /// `roots` outlive the send.
    unsafe fn start(comm: Comm, rank: c_int, roots: &'a [Index]) -> Result<Self> {
        let (first, len) = (roots.as_ptr().cast(), roots.len().min(PART) as c_int);
        // SAFETY: by the contract, on a live communicator.
        let send = |request| unsafe { call!(MPI_Issend(first, len, index_type(), rank, TAG, comm.handle, request)) };
        Ok(Self { request: Request::start(None, send)?, rank, roots })
    }
}

/// Adds the part that was probed to `arrivals`, or drops it once those are an error.
fn receive(comm: Comm, status: &MPI_Status, arrivals: &mut Result<Arrivals>) -> Result {
    let (rank, mut roots, mut len) = (status.MPI_SOURCE, Vec::<Index>::new(), 0);
    // SAFETY: a probe has filled the status.
    unsafe { call!(MPI_Get_count(status, index_type(), &mut len)) }?;
    update(arrivals, |Arrivals { open, .. }| {
        if let Some(at) = open.iter().position(|list| list.0 == rank) {
            roots = open.swap_remove(at).1;
        }
        memory::reserve(&mut roots, len as usize);
    });
    if arrivals.is_err() {
        roots = Vec::new();
        roots.reserve_exact(len as usize);
    }
    // SAFETY: a live communicator, and there is room for the part.
    unsafe {
        let room = roots.spare_capacity_mut().as_mut_ptr().cast();
        call!(MPI_Recv(room, len, index_type(), rank, TAG, comm.handle, RSMPI_STATUS_IGNORE))?;
        roots.set_len(roots.len() + len as usize);
    }
    update(arrivals, |Arrivals { whole, open }| {
        if len as usize == PART {
            return memory::push(open, (rank, roots));
        }
        roots.shrink_to_fit();
        memory::push(whole, (rank, roots));
    });
    Ok(())
}

/// Applies `change` unless `arrivals` are an error, which they become if it runs out of memory.
fn update(arrivals: &mut Result<Arrivals>, change: impl FnOnce(&mut Arrivals)) {
    let Ok(good) = arrivals else { return };
    let outcome = guarded(|| {
        change(good);
        Ok(())
    });
    if let Err(error) = outcome {
        *arrivals = Err(error);
    }
}

fn index_type() -> MPI_Datatype {
    // SAFETY: constants.
    unsafe { if size_of::<Index>() == 4 { RSMPI_INT32_T } else { RSMPI_INT64_T } }
}
