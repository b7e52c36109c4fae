//! Applying one unit and one operation to the lists of an array.

use std::ops::Range;

use super::Manner;
use super::side::{List, Side};
use crate::cuda::pointers::{Memory, Runtime};
use crate::error::{Result, ensure};
use crate::kernel::Kernels;
use crate::layout::MAX_BYTES;
use crate::memory::{Buffer, LINE};
use crate::mpi::{self, MPI_Datatype, MPI_Op, call};
use crate::plan::{Sides, Unit};

/// What combines an incoming unit with the one in place.
#[derive(Clone, Copy)]
pub enum Combine {
    Kernels(&'static Kernels),
    User { op: MPI_Op, unit: MPI_Datatype, fetches: bool },
}

impl Combine {
    #[inline]
    pub fn new(unit: &Unit, handle: MPI_Datatype, op: MPI_Op, fetches: bool, manner: Manner) -> Result<Self> {
        let by_mpi = Self::User { op, unit: handle, fetches };
        let Some(known) = mpi::op_of(op) else { return mpi::ensure_user_op(op).map(|()| by_mpi) };
        match unit.kernels(known, fetches) {
            Err(_) if manner == Manner::Petsc => Ok(by_mpi),
            kernels => kernels.map(Self::Kernels),
        }
    }
}

pub struct Worker<'a> {
    pub unit: &'a Unit,
    pub combine: Combine,
    pub scratch: &'a mut Buffer,
}

/// The addresses that the units at `indices` of the array at `base` lie within.
#[inline]
pub fn footprint(unit: &Unit, base: *mut u8, indices: &Range<isize>) -> Range<usize> {
    if indices.is_empty() {
        return 0..0;
    }
    let bytes = unit.reach(indices);
    base.addr().wrapping_add(bytes.start as usize)..base.addr().wrapping_add(bytes.end as usize)
}

#[inline]
pub fn are_apart(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.end <= b.start || b.end <= a.start
}

/// Succeeds if `base` can be the array of `side`.
#[inline]
pub fn ensure_reachable(unit: &Unit, side: &Side, base: *mut u8, name: &str) -> Result {
    let reach = (side.bounds.end as usize).saturating_mul(unit.extent().unsigned_abs());
    ensure!(reach <= MAX_BYTES, Overflow, "{name} would exceed 2^60 bytes");
    ensure!(!base.is_null() || side.lists.is_empty() || unit.is_absolute(), Null, "{name} is null");
    Ok(())
}

/// Refuses an array in a GPU's own memory. Each comes with its side and its name.
#[inline(never)]
pub fn ensure_on_host(unit: &Unit, arrays: [(&Side, *mut u8, &str); 3]) -> Result {
    let runtime = Runtime::loaded();
    for (side, base, name) in arrays.into_iter().filter(|(side, base, _)| !side.lists.is_empty() && !base.is_null()) {
        let first = base.with_addr(footprint(unit, base, &side.bounds).start);
        ensure!(
            runtime.memory_at(first) != Memory::Device,
            Unsupported,
            "{name} is in GPU memory, but star forests are host-only"
        );
    }
    Ok(())
}

impl Worker<'_> {
    #[inline]
    pub fn replaces(&self) -> bool {
        matches!(self.combine, Combine::Kernels(kernels) if kernels.copies)
    }

    /// The address of the units of `list`, if they lie there just as they travel.
    #[inline]
    pub fn as_block(&self, list: &List, base: *mut u8) -> Option<*mut u8> {
        (list.is_run && self.unit.is_dense()).then(|| base.wrapping_offset(list.bounds.start * self.unit.extent()))
    }

    /// Applies `kernels` to some `entries` of `list` in the array at `base`, and their stream at `packed`.
    ///
    /// # Safety
    /// Those units and their stream are valid and disjoint, and there is at least one byte.
    #[inline]
    pub unsafe fn run(&self, kernels: &Kernels, list: &List, entries: Range<usize>, base: *mut u8, packed: *mut u8) {
        let size = self.unit.size();
        // SAFETY: by the contract.
        unsafe {
            match self.as_block(list, base) {
                Some(block) => kernels.block(block.wrapping_add(entries.start * size), packed, entries.len() * size),
                None => self.unit.run_listed(
                    kernels,
                    Sides { data: base, packed },
                    &list.indices,
                    list.plan.as_ref(),
                    entries,
                ),
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline]
    pub unsafe fn pack(&self, list: &List, entries: Range<usize>, base: *mut u8, packed: *mut u8) {
        // SAFETY: by the contract.
        unsafe { self.run(&self.unit.operations.pack, list, entries, base, packed) }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline]
    pub unsafe fn insert(&self, list: &List, entries: Range<usize>, base: *mut u8, packed: *mut u8) {
        // SAFETY: by the contract.
        unsafe { self.run(self.unit.operations.insert(), list, entries, base, packed) }
    }

    /// Combines the stream into the array. A fetch leaves the old units in the stream.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[inline]
    pub unsafe fn combine(&mut self, list: &List, entries: Range<usize>, base: *mut u8, packed: *mut u8) -> Result {
        // SAFETY: by the contract.
        unsafe {
            match self.combine {
                Combine::Kernels(kernels) => self.run(kernels, list, entries, base, packed),
                Combine::User { op, unit, fetches } => {
                    self.call_user(op, unit, fetches, list, entries, Sides { data: base, packed })?
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn call_user(
        &mut self,
        op: MPI_Op,
        handle: MPI_Datatype,
        fetches: bool,
        list: &List,
        entries: Range<usize>,
        sides: Sides,
    ) -> Result {
        let (unit, layout) = (self.unit, self.unit.stream().layout());
        // The operation gets an incoming unit laid out and aligned as in the program's own arrays.
        let scratch = self.scratch.reserve(layout.span() + LINE);
        let laid_out = scratch.wrapping_offset(-(layout.bounds().start & -(LINE as isize)));
        let in_place = unit.is_dense() && !fetches;
        let mut packed = sides.packed;
        let joins = |a: &_, b: &_| in_place && b - a == 1;
        for run in list.indices[entries].chunk_by(joins).flat_map(|run| run.chunks(1 << 20)) {
            let data = sides.data.wrapping_offset(run[0] as isize * unit.extent());
            // SAFETY: by the contract, and the scratch holds one unit.
            unsafe {
                if !in_place {
                    unit.stream().run(unit.operations.insert(), Sides { data: laid_out, packed }, 1);
                }
                if fetches {
                    unit.stream().run(&unit.operations.pack, Sides { data, packed }, 1);
                }
                let incoming = if in_place { packed } else { laid_out };
                call!(MPI_Reduce_local(incoming.cast(), data.cast(), run.len() as _, handle, op))?;
            }
            packed = packed.wrapping_add(run.len() * unit.size());
        }
        Ok(())
    }
}
