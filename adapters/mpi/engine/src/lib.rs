//! The hooks behind `libsfpack_mpi.so`. A call that we take over is packed or unpacked by a plan. A message is
//! *staged*: it travels as `MPI_PACKED`, which matches any datatype at the other end.
//!
//! Hooks call the MPI outside any guard against panics, since an error handler may throw through them.

mod choice;
mod gpu;
mod hooks;
mod orphans;
mod pending;
mod policy;
mod report;
mod staging;
mod types;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Gives `None` where the library fails or runs out of memory, and the call then goes to the MPI.
#[inline(always)]
fn attempt<T>(body: impl FnOnce() -> sfpack::error::Result<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body)).ok()?.ok()
}

#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
