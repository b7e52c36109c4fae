//! Who handles the data of one call: we or the MPI.

use std::ffi::c_int;
use std::sync::Arc;

use mpi_sys::{MPI_Comm, MPI_Datatype};
use sfpack::cuda::pointers::Runtime;
use sfpack::kernel::Kernels;
use sfpack::layout::MAX_BYTES;
use sfpack::mpi::{self, Datatype};
use sfpack::plan::{Sides, Unit};

use crate::policy::{self, Use};
use crate::quirks::may_travel_as_bytes;
use crate::report::{self, Reason};
use crate::types::{self, PLAIN, PLAIN_WITHIN_A_RANK, RIPE};
use crate::{attempt, gpu};

/// The `int` of a classic function, or the `MPI_Count` of a `_c` form.
pub trait Count: Copy + Into<i64> + From<c_int> + TryFrom<usize> {}
impl Count for c_int {}
impl Count for i64 {}

/// The other end of a message: a rank in a communicator.
pub type Peer = (c_int, MPI_Comm);

/// The three arguments by which a call names its data.
#[derive(Clone, Copy)]
pub struct Data {
    pub base: *mut u8,
    pub count: i64,
    pub handle: MPI_Datatype,
}

/// Data that is worth taking over, with its plan and its packed length.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub data: Data,
    pub unit: &'a Arc<Unit>,
    pub bytes: usize,
}

impl Job<'_> {
    /// Counts the call as ours, or as the MPI's after all.
    #[inline(always)]
    pub fn note<T>(self, outcome: Result<T, Reason>) -> Option<T> {
        report::note(self.unit, self.data.count, outcome.as_ref().err().copied());
        outcome.ok()
    }

    /// Applies `kernels` to the first `bytes` of the stream at `packed`.
    ///
    /// # Safety
    /// The data and that much of the stream are valid and apart.
    #[inline(always)]
    pub unsafe fn run(self, kernels: &Kernels, packed: *mut u8, bytes: usize) {
        let (stream, sides, count) =
            (self.unit.stream(), Sides { data: self.data.base, packed }, self.data.count as usize);
        // SAFETY: by the contract.
        unsafe {
            if bytes == self.bytes {
                stream.run(kernels, sides, count)
            } else {
                stream.run_range(kernels, sides, count, 0..bytes)
            }
        }
    }
}

/// The type with its plan, once that is due. It takes the parts of a [`Data`], which so stays in registers.
///
/// # Safety
/// The handle outlives `'a`.
#[inline(never)]
unsafe fn plan<'a>(base: *mut u8, count: i64, handle: MPI_Datatype, state: u64) -> Option<&'a Datatype> {
    let data = Data { base, count, handle };
    if state < RIPE && !data.ripen(state) {
        return None;
    }
    let planned = attempt(|| Datatype::of(handle).and_then(|datatype| datatype.unit().map(drop).map(|()| datatype)));
    // The other reference is the handle's. Once MPI_Finalize has begun, it gets none.
    let Some(datatype) = planned.filter(|datatype| Arc::strong_count(datatype) > 1) else {
        report::note_unplanned(data, Reason::Unplannable);
        remember(handle, PLAIN);
        return None;
    };
    // SAFETY: by the contract.
    Some(unsafe { &*Arc::as_ptr(&datatype) })
}

/// Lets later calls go to the MPI unjudged, unless the report must count them.
#[cold]
fn remember(handle: MPI_Datatype, state: u64) {
    if !sfpack::report::is_enabled() {
        types::set_state(handle, state);
    }
}

/// Whether the MPI gets every call with this type, and nothing need be noted.
#[inline(always)]
pub fn is_plain(handle: MPI_Datatype) -> bool {
    types::state(handle) == PLAIN
}

/// The same for a message with this count and peer.
#[inline(always)]
pub fn is_left(handle: MPI_Datatype, count: impl Count, peer: Peer) -> bool {
    let state = types::state(handle);
    state == PLAIN || state == RIPE | count.into() as u64 || (state == PLAIN_WITHIN_A_RANK && is_own(peer))
}

/// Why the MPI gets a message that would be staged for another rank, if it does.
#[inline(always)]
pub fn own_rank_obstacle(handle: MPI_Datatype, unit: &Unit, peer: Peer) -> Option<Reason> {
    (!policy::is_faster_within_a_rank(unit) && is_own(peer)).then(|| {
        remember(handle, PLAIN_WITHIN_A_RANK);
        Reason::NoGain
    })
}

#[cold]
fn is_own((rank, comm): Peer) -> bool {
    let mut own = -1;
    // SAFETY: the program's communicator, which the call itself is about to use.
    is_plausible(comm) && unsafe { mpi_sys::PMPI_Comm_rank(comm, &mut own) } == 0 && own == rank
}

/// Any other communicator is the MPI's to refuse.
#[inline(always)]
pub fn is_plausible(comm: MPI_Comm) -> bool {
    // SAFETY: a constant.
    comm != unsafe { mpi_sys::RSMPI_COMM_NULL } && comm.0 as usize != 0
}

impl Data {
    #[inline(always)]
    pub fn new(base: *mut u8, count: impl Count, handle: MPI_Datatype) -> Self {
        Self { base, count: count.into(), handle }
    }

    /// The work, if the call should be ours. The caller tells [`Job::note`] what comes of it. After `None`, it passes
    /// the call on, and then tells [`passed_on`](Self::passed_on).
    ///
    /// The GPU runtime is looked for last and once, since that takes a lock if a library was loaded after ours.
    ///
    /// # Safety
    /// The job is not used once the type may have been freed.
    #[inline(always)]
    pub unsafe fn job<'a>(
        self,
        what: Use,
        obstacle: impl FnOnce(&Unit) -> Option<Reason>,
    ) -> Option<(Job<'a>, Runtime)> {
        let (Self { base, count, handle }, state) = (self, types::state(self.handle));
        if count <= 0 || state == 0 || state == PLAIN {
            return None;
        }
        // SAFETY: by the contract.
        let datatype = unsafe {
            match Datatype::known(handle).filter(|datatype| state >= RIPE && datatype.made_unit().is_some()) {
                Some(datatype) => datatype,
                None => plan(base, count, handle, state)?,
            }
        };
        let unit = datatype.made_unit()?;
        let job = self.vet(what, datatype, unit).and_then(|bytes| {
            obstacle(unit).map_or(Ok(()), Err)?;
            let gpu = Runtime::loaded();
            gpu::ensure_host(gpu, base, || unit.reach(&(0..count as isize)))?;
            Ok((Job { data: self, unit, bytes }, gpu))
        });
        job.inspect_err(|&reason| report::note(unit, count, Some(reason))).ok()
    }

    /// The packed length, if the data is valid and worth it.
    #[inline(always)]
    fn vet(self, what: Use, datatype: &Datatype, unit: &Unit) -> Result<usize, Reason> {
        let count = self.count as usize;
        if unit.stream().is_contiguous(count) {
            if unit.stream().is_contiguous(2) {
                remember(self.handle, PLAIN);
            }
            return Err(Reason::Contiguous);
        }
        let reach = count.saturating_mul(unit.size().max(unit.extent().unsigned_abs()));
        if reach > MAX_BYTES || (self.base.is_null() && !unit.is_absolute()) {
            return Err(Reason::Invalid);
        }
        let bytes = count * unit.size();
        if !policy::is_faster(what, datatype, unit, count, bytes) {
            if matches!(what, Use::Send | Use::Receive) {
                remember(self.handle, RIPE + count as u64);
            }
            return Err(Reason::NoGain);
        }
        if !datatype.has_bounds_of_mpi(self.handle) {
            return Err(Reason::Disputed);
        }
        if what == Use::Send && !may_travel_as_bytes(datatype) {
            return Err(Reason::FragileReceiver);
        }
        Ok(bytes)
    }

    /// Adds this call to the `credit` of a type that the MPI has accepted, and says whether a plan is due.
    fn ripen(self, credit: u64) -> bool {
        let Some(sketch) = attempt(|| mpi::sketch(self.handle)) else { return true };
        let bytes = (sketch.size as u64).saturating_mul(self.count as u64).min(MAX_BYTES as u64);
        let credit = credit + policy::credit(bytes);
        let is_due = credit >= policy::price(bytes, sketch.arguments as u64);
        types::set_state(
            self.handle,
            if sketch.is_plain {
                PLAIN
            } else if is_due {
                RIPE
            } else {
                credit
            },
        );
        if !sketch.is_plain && !is_due {
            report::note_unplanned(self, Reason::Young);
        }
        is_due && !sketch.is_plain
    }

    /// Notes a type that the MPI has just accepted for the first time. With no data, MPICH accepts any handle.
    #[inline(always)]
    pub fn passed_on(self, code: c_int) {
        if code == 0 && self.count > 0 && types::state(self.handle) == 0 && self.handle != mpi::null_handle() {
            types::set_state(self.handle, policy::credit(0));
            report::note_first_use(self.base, self.count, self.handle);
        }
    }
}
