//! The hooks behind `libsfpack_mpi.so`. A call that we take over is packed or unpacked by a plan. A message is
//! *staged*: it travels as `MPI_PACKED`, which matches any datatype at the other end.
//!
//! Whatever can fail, as planning and allocating can, runs in [`attempt`]. The MPI is called outside it, since an
//! error handler may throw through a hook.

mod choice;
mod gpu;
mod hooks;
mod orphans;
mod pending;
mod policy;
mod quirks;
mod report;
mod staging;
mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A lock for a few instructions that never call the MPI. It takes one atomic operation, where a `Mutex` takes two.
type Brief<T> = spin::mutex::SpinMutex<T, spin::Yield>;

/// Gives `None` where the library fails or runs out of memory, and the call then goes to the MPI.
#[inline(always)]
fn attempt<T>(body: impl FnOnce() -> sfpack::error::Result<T>) -> Option<T> {
    sfpack::error::guarded(body).ok()
}

#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
