//! The private communicator that the forests on one of the program's communicators share, and its tags.

use std::collections::BTreeSet;
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::TAGS;
use crate::error::{Error, Result, error};
use crate::mpi::{self, Comm, call};
use crate::transport;

pub struct Context {
    pub comm: Comm,
    tags: Mutex<Tags>,
}

#[derive(Default)]
struct Tags {
    /// The first tag that was last considered, which is the same on every rank.
    last: c_int,
    /// The first tags of this rank's live forests.
    taken: BTreeSet<c_int>,
}

/// [`TAGS`] tags from `first` on, until dropped. Those below [`TAGS`] are for setting up.
pub struct Claim {
    pub context: Arc<Context>,
    pub first: c_int,
}

impl Context {
    /// Collective the first time for each communicator.
    pub fn of(comm: Comm) -> Result<Arc<Self>> {
        static KEY: OnceLock<Result<c_int>> = OnceLock::new();
        let key = KEY.get_or_init(|| mpi::new_key(forget)).clone()?;
        let (mut value, mut found) = (std::ptr::null::<Self>(), 0);
        // SAFETY: our attribute is an `Arc<Context>`, which lives as long as the communicator.
        unsafe {
            call!(MPI_Comm_get_attr(comm.handle, key, (&raw mut value).cast(), &mut found))?;
            if found == 0 {
                let context = Arc::new(Self { comm: comm.private()?, tags: Mutex::default() });
                transport::share_memory(context.comm)?;
                value = Arc::into_raw(context);
                call!(MPI_Comm_set_attr(comm.handle, key, value.cast_mut().cast()))?;
            }
            Ok(Arc::clone(&ManuallyDrop::new(Arc::from_raw(value))))
        }
    }

    fn tags(&self) -> MutexGuard<'_, Tags> {
        self.tags.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes tags that are free on every rank, if every rank's `outcome` is good. Otherwise all ranks get
    /// the error of the first that failed. Collective.
    pub fn conclude<T>(self: Arc<Self>, outcome: Result<T>) -> Result<(T, Claim)> {
        let (comm, choices) = (self.comm, self.comm.largest_tag() / TAGS - 1);
        for _ in 0..choices {
            let (first, is_free) = {
                let mut tags = self.tags();
                tags.last = (tags.last / TAGS % choices + 1) * TAGS;
                (tags.last, !tags.taken.contains(&tags.last))
            };
            let [failed, is_free] =
                comm.least([if outcome.is_ok() { comm.size } else { comm.rank }.into(), is_free.into()])?;
            if failed < comm.size.into() {
                return Err(spread(comm, failed as c_int, outcome.err()));
            }
            if is_free == 1 {
                self.tags().taken.insert(first);
                return outcome.map(|value| (value, Claim { context: self, first }));
            }
        }
        Err(error!(Unsupported, "MPI has tags for only {choices} forests on one communicator"))
    }
}

/// This rank's `own` error, or else that of the rank that `failed`. Collective.
fn spread(comm: Comm, failed: c_int, own: Option<Error>) -> Error {
    let mut text = own.as_ref().map_or(Vec::new(), |own| own.message.clone().into_bytes());
    text.resize(256, 0);
    let theirs = comm
        .broadcast(&mut text, failed)
        .map(|()| error!(Wrong, "rank {failed} reports: {}", String::from_utf8_lossy(&text).trim_end_matches('\0')));
    own.unwrap_or(theirs.unwrap_or_else(|error| error))
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it is ours. There is nobody to tell if freeing fails.
        let _ = mpi::ensure_running().and_then(|()| unsafe { self.comm.free() });
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.context.tags().taken.remove(&self.first);
    }
}

/// # Safety
/// `value` is the attribute that [`Context::of`] set.
unsafe extern "C" fn forget(_: mpi_sys::MPI_Comm, _: c_int, value: *mut c_void, _: *mut c_void) -> c_int {
    // SAFETY: by the contract, this is the attribute's own reference.
    drop(unsafe { Arc::from_raw(value.cast::<Context>()) });
    0
}
