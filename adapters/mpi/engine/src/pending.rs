//! The staged requests that the program has yet to complete.
//!
//! The program holds the MPI's own request. Whoever may complete one first takes its entry out of the table, since
//! the MPI can give the handle to another thread the moment that it is done.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use mpi_sys::{MPI_Request, MPI_Status};
use rustc_hash::FxBuildHasher;

use crate::Brief;
use crate::orphans::Posting;
use crate::staging::{Landing, Staging};

pub enum Staged {
    Send(#[expect(dead_code, reason = "the MPI reads it")] Staging),
    Receive(Landing, Posting),
}

static TABLE: Brief<HashMap<usize, Staged, FxBuildHasher>> = Brief::new(HashMap::with_hasher(FxBuildHasher));
/// The length of the table, for a look without the lock.
static LENGTH: AtomicUsize = AtomicUsize::new(0);
static IS_ALLOWED: AtomicBool = AtomicBool::new(false);

pub fn allow(sees_every_completion: bool) {
    IS_ALLOWED.store(sees_every_completion, Relaxed);
}

/// Whether nonblocking calls may be staged.
#[inline]
pub fn is_allowed() -> bool {
    IS_ALLOWED.load(Relaxed)
}

#[inline(always)]
pub fn is_empty() -> bool {
    LENGTH.load(Relaxed) == 0
}

#[inline(always)]
fn with_table<T>(body: impl FnOnce(&mut HashMap<usize, Staged, FxBuildHasher>) -> T) -> T {
    let mut table = TABLE.lock();
    let result = body(&mut table);
    LENGTH.store(table.len(), Relaxed);
    result
}

/// Sends that finish at once share one handle. An entry that this replaces is such a send, and so is done.
#[inline(always)]
pub fn insert(request: MPI_Request, staged: Staged) {
    drop(with_table(|table| table.insert(request.0 as usize, staged)));
}

/// Hands `found` each staged one among `requests`, with its index.
#[inline(always)]
pub fn take(requests: &[MPI_Request], mut found: impl FnMut(usize, Staged)) {
    with_table(|table| {
        for (index, request) in requests.iter().enumerate() {
            if table.is_empty() {
                break;
            }
            if let Some(staged) = table.remove(&(request.0 as usize)) {
                found(index, staged);
            }
        }
    });
}

pub fn note_cancel(request: MPI_Request) {
    if let Some(Staged::Receive(_, posting)) = TABLE.lock().get_mut(&(request.0 as usize)) {
        posting.is_cancelled = true;
    }
}

impl Staged {
    /// # Safety
    /// As for [`Landing::deliver`].
    #[inline]
    pub unsafe fn finish(self, status: Option<&MPI_Status>) {
        if let Self::Receive(landing, _) = self {
            // SAFETY: by the contract.
            unsafe { landing.deliver(status) };
        }
    }
}
