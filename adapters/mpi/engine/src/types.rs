//! How much each datatype handle has been used, without asking the MPI or taking a lock.
//!
//! A handle enters when the MPI has accepted it in a call, which shows that it is valid and committed. The table
//! only steers: an entry that is lost to a race or a collision costs speed, and plans are found elsewhere.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use mpi_sys::MPI_Datatype;
use sfpack::mpi::{key_of, set_of};

/// The type is always left to the MPI.
pub const PLAIN: u64 = u64::MAX;
/// The type has been used enough to repay a plan. Lower values are the credit that it has earned. What is added to this
/// is the last count with which its messages were not worth staging.
pub const RIPE: u64 = 1 << 63;
/// The type is ripe, and a rank's messages to itself are not worth staging.
pub const PLAIN_WITHIN_A_RANK: u64 = PLAIN - 1;

const WAYS: usize = 4;
const SETS: usize = 2048;

struct Entry {
    key: AtomicUsize,
    /// 0 in an empty entry.
    state: AtomicU64,
}

#[repr(align(64))]
struct Set([Entry; WAYS]);

static TABLE: [Set; SETS] =
    [const { Set([const { Entry { key: AtomicUsize::new(0), state: AtomicU64::new(0) } }; WAYS]) }; SETS];

#[inline(always)]
fn find(handle: MPI_Datatype) -> Option<&'static Entry> {
    TABLE[set_of(handle, SETS)].0.iter().find(|entry| entry.key.load(Relaxed) == key_of(handle))
}

/// 0 for a handle that the MPI has not accepted yet.
#[inline(always)]
pub fn state(handle: MPI_Datatype) -> u64 {
    find(handle).map_or(0, |entry| entry.state.load(Relaxed))
}

pub fn set_state(handle: MPI_Datatype, state: u64) {
    let least_used = || TABLE[set_of(handle, SETS)].0.iter().min_by_key(|entry| entry.state.load(Relaxed));
    if let Some(entry) = find(handle).or_else(least_used) {
        entry.state.store(state, Relaxed);
        entry.key.store(key_of(handle), Relaxed);
    }
}

#[inline]
pub fn forget(handle: MPI_Datatype) {
    if let Some(entry) = find(handle) {
        entry.state.store(0, Relaxed);
    }
}
