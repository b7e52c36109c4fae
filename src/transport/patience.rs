//! Waiting for another rank.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::Result;
use crate::mpi::Comm;

/// Whether this node has more ranks than CPUs, so that a peer may be waiting for ours.
static IS_CROWDED: AtomicBool = AtomicBool::new(false);

/// Polls between two calls that advance MPI.
const POLLS: u32 = 128;
/// After this many polls a peer is late enough that a system call costs it little.
const POLLS_BEFORE_YIELDING: u32 = 4096;

/// Compares the ranks of this `node` with the CPUs that any of them may run on. Collective.
pub(super) fn note_crowding(node: Comm) -> Result {
    // SAFETY: a CPU set is plain bits, which stay zero if the call fails.
    let ours = unsafe {
        let mut set = [0i64; 16];
        libc::sched_getaffinity(0, size_of_val(&set), set.as_mut_ptr().cast());
        set
    };
    let cpus: u32 = node.union(ours)?.iter().map(|bits| bits.count_ones()).sum();
    IS_CROWDED.fetch_or((1..node.size as u32).contains(&cpus), Relaxed);
    Ok(())
}

/// Polls `is_done`, while MPI keeps moving messages and other processes get the CPU.
#[inline]
pub fn wait_until(comm: Comm, mut is_done: impl FnMut() -> Result<bool>) -> Result {
    let mut polls = 0u32;
    while !is_done()? {
        polls = polls.saturating_add(1);
        let yields = polls > POLLS_BEFORE_YIELDING || IS_CROWDED.load(Relaxed);
        if yields || polls.is_multiple_of(POLLS) {
            comm.progress()?;
        }
        if yields { std::thread::yield_now() } else { std::hint::spin_loop() }
    }
    Ok(())
}
