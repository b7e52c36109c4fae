//! All that we know of a datatype, which outlives its handle.

use std::sync::{Arc, OnceLock};

use super::contents::Envelope;
use super::{Description, MPI_Datatype, call};
use crate::error::Result;
use crate::kernel::Level;
use crate::plan::Unit;

pub struct Datatype {
    description: Arc<Description>,
    unit: OnceLock<Result<Arc<Unit>>>,
    has_bounds_of_mpi: OnceLock<bool>,
}

impl Datatype {
    pub(super) fn new(description: Arc<Description>) -> Arc<Self> {
        Arc::new(Self { description, unit: OnceLock::new(), has_bounds_of_mpi: OnceLock::new() })
    }

    #[inline]
    pub fn description(&self) -> &Arc<Description> {
        &self.description
    }

    /// The plan, which is made on the first call.
    #[inline]
    pub fn unit(&self) -> Result<&Arc<Unit>> {
        let compile = || Ok(Arc::new(self.description.compile(Level::current()?)?));
        self.unit.get_or_init(compile).as_ref().map_err(Clone::clone)
    }

    /// The plan, if it has been made.
    #[inline(always)]
    pub fn made_unit(&self) -> Option<&Arc<Unit>> {
        self.unit.get()?.as_ref().ok()
    }

    /// Whether the plan has the true bounds that MPI reports for `handle`, which stands for this. Where it does not,
    /// the MPI has departed from the type map.
    #[inline]
    pub fn has_bounds_of_mpi(&self, handle: MPI_Datatype) -> bool {
        *self.has_bounds_of_mpi.get_or_init(|| {
            let (mut low, mut span) = (0, 0);
            // SAFETY: a live handle.
            let asked = unsafe { call!(MPI_Type_get_true_extent_x(handle, &mut low, &mut span)) };
            let bounds = asked.and(self.unit()).map(|unit| unit.stream().layout().bounds());
            bounds.is_ok_and(|bounds| bounds == (low as isize..low.saturating_add(span) as isize))
        })
    }

    /// Whether one can stand for the other as a unit.
    #[inline]
    pub fn equals(&self, other: &Self) -> bool {
        let (a, b) = (&self.description, &other.description);
        std::ptr::eq(self, other) || (a.extent == b.extent && a.matches(b))
    }
}

/// The plan of a valid type, of which nothing is remembered.
pub fn passing_unit(handle: MPI_Datatype) -> Result<Unit> {
    Description::decode(&Envelope::of(handle)?, handle)?.compile(Level::current()?)
}
