//! Who handles the data of one call: we or the MPI.

use std::ffi::c_int;
use std::sync::Arc;

use mpi_sys::MPI_Datatype;
use sfpack::layout::MAX_BYTES;
use sfpack::mpi::{self, Datatype};
use sfpack::plan::Unit;

use crate::policy::{self, Use};
use crate::report::{self, Reason};
use crate::types::{self, PLAIN, RIPE};
use crate::{attempt, gpu};

/// The `int` of a classic function, or the `MPI_Count` of a `_c` form.
pub trait Count: Copy + Into<i64> + From<c_int> + TryFrom<usize> {}
impl Count for c_int {}
impl Count for i64 {}

/// The three arguments by which a call names its data.
#[derive(Clone, Copy)]
pub struct Data {
    pub base: *mut u8,
    pub count: i64,
    pub handle: MPI_Datatype,
}

/// Whether the MPI gets every call with this type, and nothing need be noted.
#[inline(always)]
pub fn is_plain(handle: MPI_Datatype) -> bool {
    types::state(handle) == PLAIN
}

/// UCX cuts a message of bytes anywhere, and the receiver may be the MPI with a datatype. Open MPI then overruns a
/// buffer on a scalar of over 16 bytes, and MPICH 4.0 fails on any scalar that is cut. Like any contiguous send,
/// ours is safe there if its scalars are of one size, up to 8 bytes.
#[inline(always)]
fn may_travel_as_bytes(datatype: &Datatype) -> bool {
    const IS_MPICH_4: bool =
        matches!(env!("SFPACK_MPI_FAMILY").as_bytes(), b"mpich") && env!("SFPACK_MPI_STANDARD").as_bytes()[0] < b'5';
    let (narrowest, widest) = datatype.description().widths;
    if IS_MPICH_4 { narrowest == widest && widest <= 8 } else { widest <= 16 }
}

impl Data {
    #[inline(always)]
    pub fn new(base: *mut u8, count: impl Count, handle: MPI_Datatype) -> Self {
        Self { base, count: count.into(), handle }
    }

    /// Calls `take` with the plan and the packed length, if the call should be ours. `take` may still decline,
    /// with nothing done. After `None`, the caller passes the call on, and then tells [`passed_on`](Self::passed_on).
    #[inline(always)]
    pub fn take<T>(self, what: Use, take: impl FnOnce(&Arc<Unit>, usize) -> Result<T, Reason>) -> Option<T> {
        let state = types::state(self.handle);
        if self.count <= 0 || state == 0 || state == PLAIN || (state != RIPE && !self.ripen(state)) {
            return None;
        }
        let outcome = attempt(|| {
            Datatype::with(self.handle, |datatype| {
                let unit = datatype.unit()?;
                let outcome = self.vet(what, datatype, unit).and_then(|bytes| take(unit, bytes));
                report::note(unit, self.count, outcome.as_ref().err().copied());
                Ok(outcome)
            })
        });
        outcome.unwrap_or_else(|| self.give_up()).ok()
    }

    /// The packed length, if the data is valid, on the host, and worth it.
    #[inline(always)]
    fn vet(self, what: Use, datatype: &Datatype, unit: &Unit) -> Result<usize, Reason> {
        let count = self.count as usize;
        if unit.stream().is_contiguous(count) {
            if unit.stream().is_contiguous(2) {
                self.leave_for_good();
            }
            return Err(Reason::Contiguous);
        }
        let reach = count.saturating_mul(unit.size().max(unit.extent().unsigned_abs()));
        if reach > MAX_BYTES || (self.base.is_null() && !unit.is_absolute()) {
            return Err(Reason::Invalid);
        }
        let bytes = count * unit.size();
        if !policy::is_faster(what, unit, count, bytes) {
            return Err(Reason::NoGain);
        }
        if !datatype.has_bounds_of_mpi(self.handle) {
            return Err(Reason::Disputed);
        }
        if what == Use::Send && !may_travel_as_bytes(datatype) {
            return Err(Reason::FragileReceiver);
        }
        gpu::ensure_host(self.base, || unit.reach(&(0..count as isize))).map(|()| bytes)
    }

    /// The report keeps counting such a type.
    #[cold]
    fn leave_for_good(self) {
        if !sfpack::report::is_enabled() {
            types::set_state(self.handle, PLAIN);
        }
    }

    #[cold]
    fn give_up<T>(self) -> Result<T, Reason> {
        report::note_unplanned(self, Reason::Unplannable);
        self.leave_for_good();
        Err(Reason::Unplannable)
    }

    /// Adds this call to the `credit` of a type that the MPI has accepted, and says whether a plan is due.
    #[inline(never)]
    fn ripen(self, credit: u64) -> bool {
        let Some(sketch) = attempt(|| mpi::sketch(self.handle)) else { return self.give_up::<()>().is_ok() };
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
        if code == 0 && self.count > 0 && types::state(self.handle) == 0 {
            types::set_state(self.handle, policy::credit(0));
            report::note_first_use(self);
        }
    }
}
