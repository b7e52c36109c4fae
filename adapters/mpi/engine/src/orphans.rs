//! Staged requests that the program frees before they are complete.
//!
//! We keep a send until the MPI is done with its buffer. A receive leaves no later call in which to unpack, so it is
//! cancelled and posted again into the program's own data. If that would let a later receive overtake it, we keep
//! it too, and poll it after every call that we define.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ffi::{c_int, c_void};
use std::hash::BuildHasher;
use std::mem::zeroed;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{LazyLock, Mutex};

use mpi_sys::*;
use rustc_hash::FxBuildHasher;
use sfpack::layout::Layout;
use sfpack::memory;

use crate::pending::Staged;
use crate::staging::{self, Landing, packed_runs};
use crate::{attempt, hooks, lock};

/// What a receive matches.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub rank: c_int,
    pub tag: c_int,
    pub comm: MPI_Comm,
}

/// When and how a staged receive was posted.
pub struct Posting {
    envelope: Envelope,
    time: u64,
    pub is_cancelled: bool,
}

struct Orphan(MPI_Request, Staged);

// SAFETY: any thread may hold a handle.
unsafe impl Send for Posting {}
// SAFETY: as above.
unsafe impl Send for Orphan {}

/// Counts the staged receives.
static CLOCK: AtomicU64 = AtomicU64::new(0);
/// The time of the last receive: of any, of one that might match anything, and of each class of plain envelopes.
static LAST_OF_ANY: AtomicU64 = AtomicU64::new(0);
static LAST_WILD: AtomicU64 = AtomicU64::new(0);
static LAST_PLAIN: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; _];

static SENDS: Mutex<VecDeque<Orphan>> = Mutex::new(VecDeque::new());
static RECEIVES: Mutex<Vec<Orphan>> = Mutex::new(Vec::new());
static HAS_RECEIVES: AtomicBool = AtomicBool::new(false);
static FREES_RECEIVES: AtomicBool = AtomicBool::new(false);
static IS_FINALIZING: AtomicBool = AtomicBool::new(false);

#[inline(always)]
fn stamp(last: &AtomicU64) {
    let now = CLOCK.load(Relaxed);
    if last.load(Relaxed) < now {
        last.fetch_max(now, Relaxed);
    }
}

/// Notes a call after which no earlier receive can be posted again.
pub fn note_disturbance() {
    stamp(&LAST_OF_ANY);
    stamp(&LAST_WILD);
}

impl Envelope {
    #[inline(always)]
    fn last(self) -> Option<&'static AtomicU64> {
        // SAFETY: constants.
        let is_wild = unsafe { self.rank == RSMPI_ANY_SOURCE || self.tag == RSMPI_ANY_TAG };
        let class = FxBuildHasher.hash_one((self.rank, self.tag, self.comm.0 as usize)) as usize % LAST_PLAIN.len();
        (!is_wild).then(|| &LAST_PLAIN[class])
    }

    /// Every nonblocking receive calls this.
    #[inline(always)]
    pub fn note_receive(self) {
        stamp(&LAST_OF_ANY);
        stamp(self.last().unwrap_or(&LAST_WILD));
    }

    #[inline]
    pub fn posting(self) -> Posting {
        Posting { envelope: self, time: CLOCK.fetch_add(1, Relaxed) + 1, is_cancelled: false }
    }
}

impl Posting {
    fn may_be_overtaken(&self) -> bool {
        [&LAST_WILD, self.envelope.last().unwrap_or(&LAST_OF_ANY)].iter().any(|last| last.load(Relaxed) >= self.time)
    }
}

/// Whether the program has ever freed a staged receive. It is then given no more.
#[inline]
pub fn program_frees_receives() -> bool {
    FREES_RECEIVES.load(Relaxed)
}

#[inline(always)]
pub fn has_receives() -> bool {
    HAS_RECEIVES.load(Relaxed)
}

/// # Safety
/// `request` is the live request of `staged`, and is ours from now on.
pub unsafe fn adopt(request: MPI_Request, staged: Staged) {
    let Staged::Receive(landing, posting) = &staged else {
        lock(&SENDS).push_back(Orphan(request, staged));
        return reap_sends();
    };
    FREES_RECEIVES.store(true, Relaxed);
    let form = (!posting.is_cancelled && !posting.may_be_overtaken()).then(|| bytes_of(landing)).flatten();
    let Some(mut form) = form else {
        lock(&RECEIVES).push(Orphan(request, staged));
        HAS_RECEIVES.store(true, Relaxed);
        return poll_receives();
    };
    let (Envelope { rank, tag, comm }, base, mut request) = (posting.envelope, landing.job().data.base, request);
    // SAFETY: by the contract. The new receive has the bytes of the program's own, in their order.
    unsafe {
        let (mut status, mut is_cancelled) = (zeroed(), 0);
        hooks::MPI_Cancel::next::<1>((&mut request,));
        let has_succeeded = hooks::MPI_Wait::next::<1>((&mut request, &mut status)) == 0;
        PMPI_Test_cancelled(&status, &mut is_cancelled);
        staged.finish(has_succeeded.then_some(&status));
        if is_cancelled != 0 && hooks::MPI_Irecv::next::<1>((base, 1, form, rank, tag, comm, &mut request)) == 0 {
            hooks::MPI_Request_free::next::<1>((&mut request,));
        }
        PMPI_Type_free(&mut form);
    }
}

/// A datatype for the program's data, which may have freed its own.
fn bytes_of(landing: &Landing) -> Option<MPI_Datatype> {
    let (lengths, offsets) = attempt(|| {
        let (stream, count) = (landing.job().unit.stream(), landing.job().data.count);
        let runs = Layout::repeat(count as usize, stream.extent(), stream.layout().clone()).to_runs();
        let lengths = memory::collect(runs.iter().map(|run| run.len as c_int));
        Ok((lengths, memory::collect(runs.iter().map(|run| run.offset as MPI_Aint))))
    })?;
    packed_runs(&lengths, &offsets)
}

impl Orphan {
    /// Finishes it if it is complete, or else gives it back.
    fn poll(self) -> Option<Self> {
        let Self(mut request, staged) = self;
        // SAFETY: the request is ours, and the program has lent its data until it is complete.
        unsafe {
            let (mut status, mut is_done) = (zeroed(), 0);
            let has_succeeded = hooks::MPI_Test::next::<1>((&mut request, &mut is_done, &mut status)) == 0;
            if request != RSMPI_REQUEST_NULL {
                return Some(Self(request, staged));
            }
            staged.finish(has_succeeded.then_some(&status));
        }
        None
    }
}

/// Finishes the oldest sends, up to the first that is not complete. That one goes to the back.
pub fn reap_sends() {
    let oldest = || lock(&SENDS).pop_front();
    if let Some(unfinished) = std::iter::from_fn(oldest).find_map(Orphan::poll) {
        lock(&SENDS).push_back(unfinished);
    }
}

#[cold]
pub fn poll_receives() {
    thread_local! {
        /// The MPI may call a hook from inside a test.
        static IS_POLLING: Cell<bool> = const { Cell::new(false) };
    }
    if IS_POLLING.replace(true) {
        return;
    }
    // Held throughout, so that no thread returns to the program while another is still unpacking.
    let mut receives = lock(&RECEIVES);
    *receives = std::mem::take(&mut *receives).into_iter().filter_map(Orphan::poll).collect();
    HAS_RECEIVES.store(!receives.is_empty(), Relaxed);
    IS_POLLING.set(false);
}

/// Arranges that once. Gives `None` if nothing more may be staged.
pub fn finish_at_finalize() -> Option<()> {
    static IS_ARRANGED: LazyLock<bool> = LazyLock::new(|| attempt(|| sfpack::mpi::at_finalize(finalize)).is_some());
    (!IS_FINALIZING.load(Relaxed) && *IS_ARRANGED).then_some(())
}

/// The MPI gets the requests that are left, as the program meant it to, and keeps their buffers.
extern "C" fn finalize(_: MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    IS_FINALIZING.store(true, Relaxed);
    HAS_RECEIVES.store(false, Relaxed);
    let (sends, receives) = (std::mem::take(&mut *lock(&SENDS)), std::mem::take(&mut *lock(&RECEIVES)));
    for Orphan(mut request, staged) in sends.into_iter().chain(receives).filter_map(Orphan::poll) {
        // SAFETY: the request is ours.
        unsafe { hooks::MPI_Request_free::next::<1>((&mut request,)) };
        std::mem::forget(staged);
    }
    staging::release_idle();
    0
}
