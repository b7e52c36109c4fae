//! All that we know of a datatype, which outlives its handle.

use std::sync::{Arc, OnceLock};

use super::Description;
use crate::error::Result;
use crate::kernel::Level;
use crate::plan::Unit;

pub struct Datatype {
    description: Arc<Description>,
    unit: OnceLock<Result<Arc<Unit>>>,
}

impl Datatype {
    pub(super) fn new(description: Arc<Description>) -> Arc<Self> {
        Arc::new(Self { description, unit: OnceLock::new() })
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

    /// Whether one can stand for the other as a unit.
    #[inline]
    pub fn equals(&self, other: &Self) -> bool {
        let (a, b) = (&self.description, &other.description);
        std::ptr::eq(self, other) || (a.extent == b.extent && a.matches(b))
    }
}
