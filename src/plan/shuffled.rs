//! Running tiny strided items several at a time, through one vector.

use super::Sides;
use super::program::block_cost;
use crate::kernel::{Kernels, Level, Shuffle, Window, WindowRules};
use crate::layout::{Layout, Run};

/// A shuffle must replace this many plain moves.
const FEWEST_MOVES: usize = 3;
const CALL_CYCLES: usize = 24;

pub(super) struct Shuffled {
    shuffle: Shuffle,
    /// The offset of the first window.
    start: isize,
    items_per_window: usize,
    /// The last items, whose windows would reach past the data or the stream.
    reserved_items: usize,
    /// Fewer do not repay a second kernel call for the rest.
    fewest_items: usize,
}

impl Shuffled {
    pub fn new(item: &Layout, stride: isize, level: Level) -> Option<Self> {
        let rules = WindowRules::of(level)?;
        let (width, distance) = (rules.shuffle_width, stride.unsigned_abs());
        let reads_long_gap = !rules.masked && distance > Window::WIDTH;
        if item.size() == 0 || item.span().max(item.size()) > width || distance == 0 || reads_long_gap {
            return None;
        }
        let items = (1 + (width - item.span()) / distance).min(width / item.size());
        let group = Layout::repeat(items, stride, item.clone());
        let runs = group.to_runs();
        let moves: usize = runs.iter().map(|run| block_cost(run.len)).sum();
        if moves < FEWEST_MOVES || !Run::are_disjoint(&runs) {
            return None;
        }

        // An unmasked window overhangs towards the items that follow.
        let start =
            if stride < 0 && !rules.masked { group.bounds().end - width as isize } else { group.bounds().start };
        let mut shuffle = Shuffle {
            gather: [0; Window::WIDTH],
            scatter: [0; Window::WIDTH],
            mask: 0,
            data_step: stride * items as isize,
            packed_step: group.size(),
        };
        for (position, offset) in runs.iter().flat_map(|run| run.offset..run.end()).enumerate() {
            let place = (offset - start) as usize;
            (shuffle.gather[position], shuffle.scatter[place]) = (place as u8, position as u8);
            shuffle.mask |= 1 << place;
        }
        let reserved_items = if rules.masked { 0 } else { width.div_ceil(distance.min(item.size())) };
        let fewest_items = reserved_items + items * CALL_CYCLES.div_ceil(moves - 1);
        Some(Self { shuffle, start, items_per_window: items, reserved_items, fewest_items })
    }

    #[inline(always)]
    pub fn repays(&self, count: usize) -> bool {
        count >= self.fewest_items
    }

    /// Runs the first of `count` items, and returns how many. The caller must then run the rest.
    ///
    /// # Safety
    /// Each item meets the contract of [`Program::run`](super::Program::run).
    #[inline]
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, count: usize) -> usize {
        // A load stalls if its window overlaps that of a recent store, whatever the masks.
        let stalls = self.shuffle.data_step.unsigned_abs() < Window::WIDTH
            || (kernels.writes_packed && self.shuffle.packed_step < Window::WIDTH);
        let Some(kernel) = kernels.shuffle.filter(|_| kernels.copies || !stalls) else { return 0 };
        let windows = count.saturating_sub(self.reserved_items) / self.items_per_window;
        // SAFETY: by the contract, and the reserved items cover what an unmasked window overhangs.
        unsafe { kernel(sides.data.wrapping_offset(self.start), sides.packed, windows, &self.shuffle) };
        windows * self.items_per_window
    }
}
