//! Telling each owner which of its roots we refer to, when it does not know who will write.
//!
//! This is the non-blocking consensus of Hoefler, Siebert and Lumsdaine: a rank enters a non-blocking
//! barrier once its synchronous sends have been received, and listens until the barrier is done.

use std::ffi::c_int;
use std::mem::zeroed;

use mpi_sys::*;

use super::graph::Edges;
use crate::error::Result;
use crate::layout::Index;
use crate::memory;
use crate::mpi::{Comm, Request, call};
use crate::transport::wait_until;

const TAG: c_int = 0;

/// The other ranks that refer to us, each with the roots. Collective, and another collective call
/// must come before the next.
pub(super) fn exchange(comm: Comm, edges: &[Edges]) -> Result<Vec<(c_int, Vec<Index>)>> {
    let (mut sends, mut barrier, mut referrers) = (Vec::new(), None, Vec::new());
    // SAFETY: a live communicator. The lists outlive their sends, a status is plain integers, and each
    // receive has room for the message that was probed.
    unsafe {
        let index = if size_of::<Index>() == 4 { RSMPI_INT32_T } else { RSMPI_INT64_T };
        for Edges { rank, roots, .. } in edges.iter().filter(|edges| edges.rank != comm.rank) {
            let (first, len) = (roots.as_ptr().cast(), roots.len() as c_int);
            sends.push(Request::start(None, |request| {
                call!(MPI_Issend(first, len, index, *rank, TAG, comm.handle, request))
            })?);
        }
        wait_until(comm, || {
            let (mut has_message, mut status, mut len) = (0, zeroed(), 0);
            call!(MPI_Iprobe(RSMPI_ANY_SOURCE, TAG, comm.handle, &mut has_message, &mut status))?;
            if has_message != 0 {
                call!(MPI_Get_count(&status, index, &mut len))?;
                let (rank, mut roots) = (status.MPI_SOURCE, memory::with_capacity::<Index>(len as usize));
                call!(MPI_Recv(roots.as_mut_ptr().cast(), len, index, rank, TAG, comm.handle, RSMPI_STATUS_IGNORE))?;
                roots.set_len(len as usize);
                memory::push(&mut referrers, (rank, roots));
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
