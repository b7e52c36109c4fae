//! The one MPI-3 shared window of this process. It is made at a collective point, and lasts until
//! `MPI_Finalize`, because nothing in between may wait for other ranks.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};

use mpi_sys::{MPI_Comm, MPI_Win};

use super::arena::{ALIGNMENT, Arena};
use super::{outbox, patience};
use crate::error::{Result, ensure, error};
use crate::mpi::{Comm, at_finalize, call};

const DEFAULT_MEBIBYTES: u32 = 64;
/// An arena below this size is not worth a window.
const SMALLEST_ARENA: i64 = 1 << 16;

pub(super) struct Window {
    handle: MPI_Win,
    pub comm: Comm,
    pub arena: Arena,
}

// SAFETY: any thread may hold a handle.
unsafe impl Send for Window {}
// SAFETY: as above.
unsafe impl Sync for Window {}

static WINDOW: OnceLock<Window> = OnceLock::new();
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

impl Window {
    pub fn get() -> Option<&'static Self> {
        WINDOW.get()
    }

    /// The start of the arena of `rank` of the window, as this process sees it.
    pub fn arena_of(&self, rank: c_int) -> Result<*mut u8> {
        let (mut bytes, mut unit, mut base) = (0, 0, null_mut::<u8>());
        // SAFETY: a live window.
        unsafe { call!(MPI_Win_shared_query(self.handle, rank, &mut bytes, &mut unit, (&raw mut base).cast())) }?;
        Ok(aligned(base))
    }

    /// Collective. Gives `None` on every rank if any has too little memory.
    fn new(comm: Comm, wanted: i64) -> Result<Option<Self>> {
        // MPI keeps its own queues in the same file system.
        let share = free_shared_bytes() / 2 / i64::from(comm.size);
        let [bytes] = comm.least([wanted.min(share) & -SMALLEST_ARENA])?;
        if comm.size == 1 || bytes == 0 {
            return Ok(None);
        }
        // SAFETY: a live communicator. The arena lies within our part, and the window outlives its leases.
        unsafe {
            let (mut base, mut handle) = (null_mut::<u8>(), mpi_sys::RSMPI_WIN_NULL);
            let (info, result) = (mpi_sys::RSMPI_INFO_NULL, (&raw mut base).cast());
            let made = call!(MPI_Win_allocate_shared(bytes as _, 1, info, comm.handle, result, &mut handle));
            // Freeing a window that only some ranks have would hang, so those keep it unused.
            let is_everywhere = comm.least([made.is_ok().into()])? == [1];
            Ok(is_everywhere.then(|| Self {
                handle,
                comm,
                arena: Arena::new(aligned(base), bytes as usize - ALIGNMENT),
            }))
        }
    }
}

/// Mappings start on pages, so every process moves an arena's start by the same amount.
fn aligned(base: *mut u8) -> *mut u8 {
    base.map_addr(|address| address.next_multiple_of(ALIGNMENT))
}

fn free_shared_bytes() -> i64 {
    // SAFETY: the struct is plain integers, which stay zero if the call fails.
    let status = unsafe {
        let mut status: libc::statvfs = std::mem::zeroed();
        libc::statvfs(c"/dev/shm".as_ptr(), &mut status);
        status
    };
    status.f_bavail.saturating_mul(status.f_frsize).try_into().unwrap_or(i64::MAX)
}

fn setting(name: &str, default: u32) -> Result<u32> {
    let Some(text) = std::env::var_os(name).filter(|text| !text.is_empty()) else { return Ok(default) };
    text.to_string_lossy().parse().map_err(|_| error!(Wrong, "{name} is {text:?}, but must be a whole number"))
}

/// Gives a window to the ranks of `comm` that have none. Collective.
pub fn share_memory(comm: Comm) -> Result {
    static HOOK: Once = Once::new();
    let mut hooked = Ok(());
    HOOK.call_once(|| hooked = at_finalize(close));
    let settings = hooked.and_then(|()| {
        Ok((setting("SFPACK_SHARED_MEMORY", DEFAULT_MEBIBYTES)?, setting("SFPACK_SHARED_RANKS", u32::MAX)?))
    });
    let [are_valid, all_have_one] = comm.least([settings.is_ok(), WINDOW.get().is_some()].map(i64::from))?;
    let (mebibytes, most_ranks) = settings?;
    ensure!(are_valid == 1, Wrong, "another rank has an invalid SFPACK_SHARED_MEMORY or SFPACK_SHARED_RANKS");
    if comm.size == 1 || all_have_one == 1 {
        return Ok(());
    }
    let Some(node) = comm.node()? else { return Ok(()) };
    patience::note_crowding(node)?;
    let joins = WINDOW.get().is_none() && mebibytes > 0 && most_ranks > 0;
    let members = node.split(joins.then(|| (node.rank as u32 / most_ranks) as c_int))?;
    // SAFETY: we made these communicators, and only a window keeps one.
    unsafe {
        node.free()?;
        let Some(members) = members else { return Ok(()) };
        match Window::new(members, i64::from(mebibytes) << 20)? {
            Some(window) => {
                WINDOW.set(window).map_err(|_| error!(Order, "two threads made their first forests at once"))
            }
            None => members.free(),
        }
    }
}

/// Succeeds until `MPI_Finalize` has taken the window away.
#[inline]
pub fn ensure_open() -> Result {
    ensure!(!IS_CLOSED.load(Relaxed), Order, "MPI is not running: MPI_Finalize has been called");
    Ok(())
}

extern "C" fn close(_: MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    IS_CLOSED.store(true, Relaxed);
    let Some(&Window { mut handle, comm, .. }) = WINDOW.get() else { return 0 };
    // SAFETY: both are ours, and `ensure_open` keeps every later call away from them.
    let freed =
        outbox::finish_abandoned(comm).and_then(|()| unsafe { call!(MPI_Win_free(&mut handle)).and(comm.free()) });
    // MPI may abort on an error from here, and the process is about to release everything anyway.
    drop(freed);
    0
}
