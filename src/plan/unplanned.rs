//! An index list without a plan, whose runs and rows are found on the way.

use super::Sides;
use super::columns::Column;
use crate::kernel::{Class, Grid, Kernels, vectorised};
use crate::layout::{Index, leading_differences};
use crate::memory::LINE;

/// After two misses in a row, the list is next probed this many entries on.
const PROBE: usize = 32;
/// Rows with fewer entries than this in all do not repay their search and their kernel call.
const FEWEST_ENTRIES: usize = 96;
/// Unless each has this many bytes, and they have a quarter of those entries.
const LONG_ROW_BYTES: usize = 512;

#[inline(always)]
fn fewest_entries(row_bytes: usize) -> usize {
    if row_bytes >= LONG_ROW_BYTES { FEWEST_ENTRIES / 4 } else { FEWEST_ENTRIES }
}

/// Runs of `len` consecutive indices, each `step` from the one before.
struct Rows {
    len: usize,
    count: usize,
    step: Index,
}

impl Rows {
    /// Those at the start of two or more `indices`. A list without any costs a few comparisons.
    #[inline(always)]
    fn at(indices: &[Index], size: usize) -> Self {
        let from = |earlier: usize, later: usize| indices.get(later).map(|later| later.wrapping_sub(indices[earlier]));
        let mut len = 1 + (1..8).take_while(|&i| from(i - 1, i) == Some(1)).count();
        if len == 8 {
            len += leading_differences(&indices[len..], &indices[len - 1..], 1);
        }
        let step = from(0, len).unwrap_or(0);
        // Single units that lie far apart do better in the indexed walk, which prefetches.
        let is_dense = len > 1 || (step.unsigned_abs() as usize).saturating_mul(size) <= LINE;
        let goes_on =
            is_dense && from(len - 1, 2 * len - 1) == Some(step) && (len > 8 || from(2 * len, 3 * len) == Some(step));
        let count = 1 + if goes_on { leading_differences(&indices[len..], indices, step) / len } else { 0 };
        Self { len, count, step }
    }

    /// Whether they may run as blocks: no index has wrapped, and the data is apart from the packed units.
    #[inline(always)]
    fn are_safe(&self, first: Index, size: usize, sides: Sides) -> bool {
        let (first, reach) = (first as i128, (self.count - 1) as i128 * self.step as i128);
        let (low, high) = (first + reach.min(0), first + reach.max(0) + self.len as i128 - 1);
        let address = |index: i128| sides.data.addr().wrapping_add((index as usize).wrapping_mul(size));
        let packed = sides.packed.addr()..sides.packed.addr() + self.len * self.count * size;
        low >= Index::MIN.into()
            && high <= Index::MAX.into()
            && (address(high + 1) <= packed.start || packed.end <= address(low))
    }
}

/// Runs the dense units of `size` bytes at `indices`, for which `column` is made.
///
/// # Safety
/// The units are valid, and any two are the same or disjoint.
#[inline(always)]
pub(super) unsafe fn run(column: &Column, size: usize, kernels: &Kernels, sides: Sides, indices: &[Index]) {
    // SAFETY: by the contract.
    unsafe {
        if indices.len() < fewest_entries(indices.len().saturating_mul(size)) {
            column.run(kernels, sides, indices.as_ptr(), indices.len());
        } else {
            search(column, size, kernels, sides, indices);
        }
    }
}

/// # Safety
/// As for [`run`].
#[inline(never)]
unsafe fn search(column: &Column, size: usize, kernels: &Kernels, sides: Sides, indices: &[Index]) {
    // SAFETY: by the contract.
    let one_by_one = |from: usize, to: usize| unsafe {
        if from < to {
            column.run(kernels, sides.offset(0, from * size), indices[from..].as_ptr(), to - from);
        }
    };
    vectorised(
        #[inline(always)]
        || {
            let (mut done, mut next, mut misses) = (0, 0, 0);
            while next + 1 < indices.len() {
                let (rows, first, sides) =
                    (Rows::at(&indices[next..], size), indices[next], sides.offset(0, next * size));
                let (entries, width) = (rows.len * rows.count, rows.len * size);
                if entries >= fewest_entries(width) && rows.are_safe(first, size, sides) {
                    one_by_one(done, next);
                    let (data_step, packed_step) = ((rows.step as isize).wrapping_mul(size as isize), width as isize);
                    let (grid, sides) = (
                        Grid { width, data_step, packed_step, ..Grid::EMPTY },
                        sides.offset((first as isize).wrapping_mul(size as isize), 0),
                    );
                    // SAFETY: these are units of the list, in its order, and the two sides are apart.
                    unsafe { kernels.strided(Class::of(width), &grid, sides.data, sides.packed, rows.count, 1) };
                    (done, misses) = (next + entries, 0);
                } else {
                    // A probe may land within a row. Probing ever more rarely keeps it nearly free on an irregular list.
                    misses += 1;
                    next += if misses % 2 == 0 || rows.len == 1 { PROBE << misses.min(40) } else { 0 };
                }
                next += entries;
            }
            one_by_one(done, indices.len());
        },
    );
}
