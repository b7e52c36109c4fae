//! Edges from a rank to itself, which take no message.

use std::ops::Range;

use super::side::List;
use super::worker::{Combine, Worker, are_apart, footprint};
use crate::error::Result;
use crate::kernel::Kernels;
use crate::memory::{self, Buffer};

/// Where units must pass through a buffer, they do so in pieces that stay in the first cache.
const PIECE_BYTES: usize = 8192;
/// From this mean length on, in entries and in bytes, each run is worth a kernel call.
const LONG_RUN: usize = 8;
const LONG_RUN_BYTES: usize = 128;

/// A list and its array.
pub type Ends<'a> = (&'a List, *mut u8);

/// The entries at which a run starts in either of two lists, and then their length.
#[derive(Default)]
pub struct JointRuns(Vec<usize>);

impl JointRuns {
    /// Empty unless the runs are long.
    pub fn new(a: &List, b: &List) -> Self {
        if a.is_run || b.is_run {
            return Self::default();
        }
        let breaks =
            |&i: &usize| i == 0 || i == a.len() || [a, b].iter().any(|list| list.indices[i] - list.indices[i - 1] != 1);
        let mut starts = Vec::new();
        for start in (0..=a.len()).filter(breaks) {
            if starts.len() > a.len() / LONG_RUN {
                return Self::default();
            }
            memory::push(&mut starts, start);
        }
        Self(starts)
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
    pub unsafe fn transfer(&mut self, from: Ends, to: Ends, runs: &JointRuns, bounce: &mut Buffer) -> Result {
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
            if let Combine::Kernels(kernels) = self.combine
                && self.unit.is_dense()
                && self.transfer_directly(kernels, from, to, Some(runs).filter(|_| !may_overlap))
            {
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

    /// Gives false, with nothing done, if `kernels` cannot follow two lists.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer), for a dense unit. With `runs`, the arrays are apart.
    unsafe fn transfer_directly(&self, kernels: &Kernels, from: Ends, to: Ends, runs: Option<&JointRuns>) -> bool {
        let (size, count) = (self.unit.size(), from.0.len());
        // SAFETY: by the contract.
        unsafe {
            if let Some(JointRuns(starts)) = runs.filter(|runs| runs.repay(count * size)) {
                for run in starts.windows(2) {
                    let [to, from] =
                        [to, from].map(|(list, base)| base.wrapping_add(list.indices[run[0]] as usize * size));
                    kernels.block(to, from, (run[1] - run[0]) * size);
                }
                return true;
            }
            let [in_to, in_from] = [to, from].map(|(list, _)| list.indices.as_ptr());
            kernels.paired(size).inspect(|kernel| kernel(to.1, from.1, count, in_to, in_from, size)).is_some()
        }
    }

    /// Fetches with each entry of `leaves` on that of `roots`, and stores the old root in `update`.
    ///
    /// # Safety
    /// As for [`transfer`](Self::transfer).
    pub unsafe fn fetch(&mut self, leaves: Ends, roots: Ends, update: *mut u8, bounce: &mut Buffer) -> Result {
        let (size, updates) = (self.unit.size(), (leaves.0, update));
        let may_overlap = self.overlap(leaves, roots) || self.overlap(updates, roots) || self.overlap(leaves, updates);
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
