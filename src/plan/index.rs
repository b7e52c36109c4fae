//! The plan of an index list, for units of any size.

use std::any::Any;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::program::Builder;
use super::{Program, Sides};
use crate::error::{Result, ensure, error, guarded};
use crate::kernel::Level;
use crate::layout::{Index, Layout, MAX_BYTES};
use crate::memory;

/// Shortcuts for a short list may take this much, whatever its size.
const SMALLEST_ALLOWANCE: usize = 256;

pub struct IndexPlan {
    /// In units, not bytes.
    layout: Layout,
    /// What is left for shortcuts, which keeps the plan within twice the size of its list.
    spare_bytes: AtomicUsize,
    programs: OnceLock<Box<Scaled>>,
    attachment: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// The program for one size of unit, in a list that only grows, so that readers need no lock.
struct Scaled {
    unit: usize,
    level: Level,
    /// The bytes of the data that it may touch.
    bounds: Range<isize>,
    program: Program,
    next: OnceLock<Box<Scaled>>,
}

impl IndexPlan {
    /// Plans `indices`, which consist of stretches with the lengths `ranks`.
    pub fn new(indices: &[Index], ranks: impl Iterator<Item = usize>) -> Result<Self> {
        let bits = indices.iter().fold(0, |bits, index| bits | index);
        if bits < 0 {
            let at = indices.iter().take_while(|&&index| index >= 0).count();
            return Err(error!(OutOfRange, "index {at} of the list is negative: {}", indices[at]));
        }
        ensure!((bits as usize) < MAX_BYTES, OutOfRange, "the list has an index of 2^60 or more");
        let layout = Layout::from_indices(indices, ranks);
        let allowance = (2 * size_of_val(indices)).saturating_sub(layout.heap_size()).max(SMALLEST_ALLOWANCE);
        Ok(Self { layout, spare_bytes: allowance.into(), programs: OnceLock::new(), attachment: OnceLock::new() })
    }

    /// What the GPU's code keeps with the plan, which is always of one type.
    pub fn attachment<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> &T {
        self.attachment.get_or_init(|| Box::new(make())).downcast_ref().expect("it has one type")
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.layout.size()
    }

    #[inline(always)]
    pub fn starts_with(&self, index: Index) -> bool {
        self.layout.origin() == index as isize
    }

    /// The program for dense units of `unit` bytes, unless the two sides may overlap.
    #[inline(always)]
    pub(super) fn program(&self, unit: usize, level: Level, sides: Sides) -> Option<&Program> {
        let scaled = self.scaled(unit, level)?;
        let packed = sides.packed.addr().wrapping_sub(sides.data.addr()) as isize;
        let apart = packed >= scaled.bounds.end || packed <= scaled.bounds.start - scaled.program.size() as isize;
        apart.then_some(&scaled.program)
    }

    /// The same, for sides that are known to be apart.
    #[inline(always)]
    pub(super) fn program_for(&self, unit: usize, level: Level) -> Option<&Program> {
        self.scaled(unit, level).map(|scaled| &scaled.program)
    }

    #[inline(always)]
    fn scaled(&self, unit: usize, level: Level) -> Option<&Scaled> {
        match self.programs.get() {
            Some(first) if first.unit == unit && first.level == level => Some(first),
            _ => self.find_or_add(unit, level),
        }
    }

    #[inline(never)]
    fn find_or_add(&self, unit: usize, level: Level) -> Option<&Scaled> {
        let largest = self.count().max(self.layout.bounds().end as usize);
        largest.checked_mul(unit).filter(|&bytes| bytes <= MAX_BYTES)?;
        let mut slot = &self.programs;
        loop {
            let make = || {
                let layout = self.layout.scaled(unit);
                let mut builder = Builder { level, spare_bytes: self.spare_bytes.load(Relaxed) };
                let program = builder.program(&layout);
                self.spare_bytes.store(builder.spare_bytes, Relaxed);
                memory::boxed(Scaled { unit, level, bounds: layout.bounds(), program, next: OnceLock::new() })
            };
            // Without memory for a program, the caller follows the indices.
            let scaled = guarded(|| Ok(slot.get_or_init(make))).ok()?;
            if scaled.unit == unit && scaled.level == level {
                return Some(scaled);
            }
            slot = &scaled.next;
        }
    }

    /// The bytes that the plan holds now.
    pub fn heap_size(&self) -> usize {
        let programs = std::iter::successors(self.programs.get(), |scaled| scaled.next.get());
        let programs: usize = programs.map(|scaled| size_of::<Scaled>() + scaled.program.heap_size()).sum();
        size_of::<Self>() + self.layout.heap_size() + programs
    }
}
