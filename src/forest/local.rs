//! Edges from a rank to itself, which take no message.

use std::ops::Range;

use super::side::List;
use super::worker::{Combine, Worker, are_apart, footprint};
use crate::error::Result;
use crate::kernel::{Kernels, Pairs};
use crate::layout::Index;
use crate::memory::{self, Buffer};

/// Where units must pass through a buffer, they do so in pieces that stay in the first cache.
const PIECE_BYTES: usize = 8192;
/// From this mean length on, in entries and in bytes, each run is worth a kernel call.
const LONG_RUN: usize = 8;
const LONG_RUN_BYTES: usize = 128;

/// A list and its array.
pub type Ends<'a> = (&'a List, *mut u8);

/// The stretches in which both the roots and the leaves count up by one: the first root, the first leaf, and the length.
#[derive(Default)]
pub struct JointRuns(Vec<[Index; 3]>);

impl JointRuns {
    /// Empty unless the runs are long.
    pub fn new(roots: &List, leaves: &List) -> Self {
        if roots.is_run || leaves.is_run {
            return Self::default();
        }
        let mut runs: Vec<[Index; 3]> = Vec::new();
        for (&root, &leaf) in roots.indices.iter().zip(leaves.indices.iter()) {
            if let Some([first_root, first_leaf, len]) = runs.last_mut()
                && (root - *first_root, leaf - *first_leaf) == (*len, *len)
            {
                *len += 1;
            } else if runs.len() > roots.len() / LONG_RUN {
                return Self::default();
            } else {
                memory::push(&mut runs, [root, leaf, 1]);
            }
        }
        Self(runs)
    }

    fn repay(&self, bytes: usize) -> bool {
        !self.0.is_empty() && bytes >= LONG_RUN_BYTES * self.0.len()
    }
}

/// `0..count` in pieces for units of `size` bytes, or one by one if later ones may read what earlier ones write.
fn pieces(count: usize, size: usize, may_overlap: bool) -> (usize, impl Iterator<Item = Range<usize>>) {
    let len = if may_overlap {
        1
    } else if count * size <= PIECE_BYTES {
        count
    } else {
        PIECE_BYTES.div_ceil(size)
    };
    (len * size, (0..count).step_by(len).map(move |start| start..count.min(start + len)))
}

impl Worker<'_> {
    fn overlap(&self, a: Ends, b: Ends) -> bool {
        !are_apart(&footprint(self.unit, a.1, &a.0.bounds), &footprint(self.unit, b.1, &b.0.bounds))
    }

    /// Combines each entry of `from` into that of `to`, as if one by one.
    ///
    /// # Safety
    /// The lists are equally long, their units are valid, and any two are the same or disjoint.
    #[inline]
    pub unsafe fn transfer(
        &mut self,
        from: Ends,
        to: Ends,
        (runs, to_roots): (&JointRuns, bool),
        bounce: &mut Buffer,
    ) -> Result {
        let (count, may_overlap) = (from.0.len(), self.overlap(from, to));
        // SAFETY: by the contract. Whatever reorders has arrays that are apart.
        unsafe {
            if let Some(block) = self.as_block(from.0, from.1).filter(|_| !may_overlap) {
                return self.combine(to.0, 0..count, to.1, block);
            }
            if let Some(block) = self.as_block(to.0, to.1).filter(|_| !may_overlap && self.replaces()) {
                self.pack(from.0, 0..count, from.1, block);
                return Ok(());
            }
            let has_long_runs = !may_overlap && runs.repay(count * self.unit.size());
            if (has_long_runs && self.follow_runs(from.1, to.1, runs, to_roots)) || self.follow_both(from, to, from.1) {
                return Ok(());
            }
            let (bytes, pieces) = pieces(count, self.unit.size(), may_overlap);
            let bounce = bounce.reserve(bytes);
            for entries in pieces {
                self.pack(from.0, entries.clone(), from.1, bounce);
                self.combine(to.0, entries, to.1, bounce)?;
            }
        }
        Ok(())
    }

    /// The kernels, if they can take an array of units as the stream.
    fn direct_kernels(&self) -> Option<&'static Kernels> {
        match self.combine {
            Combine::Kernels(kernels) if self.unit.is_dense() => Some(kernels),
            _ => None,
        }
    }

    /// Moves each run as a block, or gives false with nothing done.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer), with arrays that are apart.
    unsafe fn follow_runs(&self, from: *mut u8, to: *mut u8, JointRuns(runs): &JointRuns, to_roots: bool) -> bool {
        let (size, Some(kernels)) = (self.unit.size(), self.direct_kernels()) else { return false };
        for run in runs {
            let [root, leaf, len] = run.map(|units| units as usize * size);
            let (written, read) = if to_roots { (root, leaf) } else { (leaf, root) };
            // SAFETY: by the contract.
            unsafe { kernels.block(to.wrapping_add(written), from.wrapping_add(read), len) };
        }
        true
    }

    /// Goes entry by entry through both lists, or gives false with nothing done. A fetch writes to `update`.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer).
    unsafe fn follow_both(&self, from: Ends, to: Ends, update: *mut u8) -> bool {
        let width = self.unit.size();
        let Some(kernel) = self.direct_kernels().and_then(|kernels| kernels.paired(width)) else { return false };
        let [in_data, in_packed] = [to, from].map(|(list, _)| list.indices.as_ptr());
        // SAFETY: by the contract.
        unsafe { kernel(to.0.len(), &Pairs { data: to.1, packed: from.1, out: update, in_data, in_packed, width }) };
        true
    }

    /// Fetches with each entry of `leaves` on that of `roots`, and stores the old root in `update`.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer).
    pub unsafe fn fetch(&mut self, leaves: Ends, roots: Ends, update: *mut u8, bounce: &mut Buffer) -> Result {
        let (size, updates) = (self.unit.size(), (leaves.0, update));
        let may_overlap = self.overlap(leaves, roots) || self.overlap(updates, roots) || self.overlap(leaves, updates);
        let has_long_runs = |list: &List| {
            list.is_run || list.plan.as_ref().is_some_and(|plan| plan.layout().runs() * LONG_RUN <= list.len())
        };
        // Two passes of vectors over long runs beat one of single entries. Where the root is also the
        // place for its old value, the order of those two writes matters.
        let is_direct =
            !self.overlap(updates, roots) && (may_overlap || !has_long_runs(leaves.0) || !has_long_runs(roots.0));
        // SAFETY: by the contract.
        if is_direct && unsafe { self.follow_both(leaves, roots, update) } {
            return Ok(());
        }
        let (bytes, pieces) = pieces(leaves.0.len(), size, may_overlap);
        let (block, bounce) = (self.as_block(leaves.0, update).filter(|_| !may_overlap), bounce.reserve(bytes));
        for entries in pieces {
            let stream = block.map_or(bounce, |block| block.wrapping_add(entries.start * size));
            // SAFETY: by the contract, and the stream is apart from the other arrays.
            unsafe {
                self.pack(leaves.0, entries.clone(), leaves.1, stream);
                self.combine(roots.0, entries.clone(), roots.1, stream)?;
                if block.is_none() {
                    self.insert(leaves.0, entries, update, stream);
                }
            }
        }
        Ok(())
    }
}
