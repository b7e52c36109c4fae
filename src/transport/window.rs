//! The memory that this process shares with other ranks of its node. It is made at a collective point, because
//! nothing later may wait for other ranks, and is never unmapped.
//!
//! It is a plain mapping, not an MPI-3 window. Making one of those starts MPI's one-sided layer, which takes
//! milliseconds, and in Open MPI 5 prints an error about UCX in a program that has asked for none of it.

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};

use mpi_sys::MPI_Comm;

use super::arena::Arena;
use super::{outbox, patience};
use crate::error::{Result, ensure, error};
use crate::mpi::{Comm, at_finalize};

const DEFAULT_MEBIBYTES: u32 = 64;
/// An arena below this size is not worth a window.
const SMALLEST_ARENA: i64 = 1 << 16;

/// An arena for each rank of `comm`, one after the other.
pub(super) struct Window {
    base: *mut u8,
    arena_bytes: usize,
    pub comm: Comm,
    pub arena: Arena,
}

// SAFETY: the pointer only names memory that stays mapped.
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
    pub fn arena_of(&self, rank: c_int) -> *mut u8 {
        self.base.wrapping_add(rank as usize * self.arena_bytes)
    }

    /// Collective. Gives `None` on every rank if any has too little memory, or cannot map it.
    fn new(comm: Comm, wanted: i64) -> Result<Option<Self>> {
        // MPI keeps its own queues in the same file system.
        let share = free_shared_bytes() / 2 / i64::from(comm.size);
        let [bytes, name] =
            comm.least([wanted.min(share) & -SMALLEST_ARENA, RandomState::new().hash_one(()) as i64])?;
        if comm.size == 1 || bytes == 0 {
            return Ok(None);
        }
        let (arena_bytes, path) = (bytes as usize, format!("/dev/shm/sfpack-{name:016x}"));
        let (total, is_first) = (arena_bytes * comm.size as usize, comm.rank == 0);
        let open = || File::options().read(true).write(true).create_new(is_first).mode(0o600).open(&path).ok();
        let created = is_first.then(open).flatten();
        let is_ready = !is_first || created.as_ref().is_some_and(|file| resize(file, total));
        let mapped = comm.least([is_ready.into()]).and_then(|[is_ready]| {
            let map_other = || open().and_then(|file| map(&file, total));
            let base =
                (is_ready == 1).then(|| created.as_ref().map_or_else(map_other, |file| map(file, total))).flatten();
            Ok((base, comm.least([base.is_some().into()])? == [1]))
        });
        // Without a name, the memory goes with the last process, however that ends.
        if created.is_some() {
            let _ = fs::remove_file(&path);
        }
        // SAFETY: the mapping is ours, and each rank's arena is its own part of it.
        unsafe {
            match mapped? {
                (Some(base), true) => {
                    let arena = Arena::new(base.add(comm.rank as usize * arena_bytes), arena_bytes);
                    return Ok(Some(Self { base, arena_bytes, comm, arena }));
                }
                (Some(base), false) => _ = libc::munmap(base.cast(), total),
                (None, _) => {}
            }
        }
        Ok(None)
    }
}

/// The kernel would end the process for a file that is longer than `ulimit -f` allows.
fn resize(file: &File, bytes: usize) -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only fills the struct.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    bytes as u64 <= limit.rlim_cur && file.set_len(bytes as u64).is_ok()
}

fn map(file: &File, bytes: usize) -> Option<*mut u8> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: a new mapping, where the kernel chooses.
    let base = unsafe { libc::mmap(null_mut(), bytes, access, libc::MAP_SHARED, file.as_raw_fd(), 0) };
    (base != libc::MAP_FAILED).then_some(base.cast())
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

/// Succeeds until `MPI_Finalize` has begun.
#[inline]
pub fn ensure_open() -> Result {
    ensure!(!IS_CLOSED.load(Relaxed), Order, "MPI is not running: MPI_Finalize has been called");
    Ok(())
}

extern "C" fn close(_: MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    IS_CLOSED.store(true, Relaxed);
    let Some(&Window { comm, .. }) = WINDOW.get() else { return 0 };
    // SAFETY: it is ours, and `ensure_open` keeps every later call away from it.
    let freed = outbox::finish_abandoned(comm).and_then(|()| unsafe { comm.free() });
    // MPI may abort on an error from here, and the process is about to release everything anyway.
    drop(freed);
    0
}
