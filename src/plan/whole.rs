//! Running all of a program with one kernel call, which decides the speed of small ones.

use super::Sides;
use crate::kernel::{Class, Grid, Kernels, Piece};
use crate::layout::Layout;
use crate::memory;

/// The CPU can learn the widths of so many runs.
const MOST_MIXED_RUNS: usize = 64;
/// A kernel call costs as much as choosing the width for so many runs.
const RUNS_FOR_A_CALL: usize = 5;

pub(super) enum Whole {
    /// With the blocks in a row, and the rows.
    Strided(Class, Grid, usize, usize),
    /// Its runs, in order.
    Mixed(Vec<Piece>),
}

impl Whole {
    pub fn strided(grid: Grid, count: usize, rows: usize) -> Self {
        Self::Strided(Class::of(grid.width), grid, count, rows)
    }

    pub fn block(width: usize) -> Option<Self> {
        (width > 0).then(|| Self::strided(Grid { width, ..Grid::EMPTY }, 1, 1))
    }

    /// The runs of `layout`, if they beat the `calls` that it would take otherwise.
    pub fn mixed(layout: &Layout, calls: impl FnOnce() -> usize) -> Option<Self> {
        let fits = layout.size() <= u16::MAX.into() && layout.span() <= i32::MAX as usize;
        (fits && layout.runs() <= MOST_MIXED_RUNS && layout.runs() <= RUNS_FOR_A_CALL * calls()).then(|| {
            let mut end = 0;
            Self::Mixed(memory::collect(layout.to_runs().into_iter().map(|run| {
                end += run.len;
                Piece {
                    data: (run.offset - layout.origin()) as i32,
                    packed: (end - run.len) as u16,
                    len: run.len as u16,
                }
            })))
        })
    }

    /// Gives false, with nothing done, if `kernels` lack the walk.
    ///
    /// # Safety
    /// As for [`Program::run`](super::Program::run), with `data` at the stream's first byte.
    #[inline(always)]
    pub unsafe fn run(&self, kernels: &Kernels, Sides { data, packed }: Sides) -> bool {
        // SAFETY: by the contract.
        unsafe {
            match (self, kernels.mixed) {
                (Self::Strided(class, grid, count, rows), _) => {
                    kernels.strided(*class, grid, data, packed, *count, *rows)
                }
                (Self::Mixed(pieces), Some(kernel)) => kernel(data, packed, pieces, 1, &Grid::EMPTY),
                (Self::Mixed(_), None) => return false,
            }
        }
        true
    }

    pub fn heap_size(&self) -> usize {
        if let Self::Mixed(pieces) = self { size_of_val(pieces.as_slice()) } else { 0 }
    }
}
