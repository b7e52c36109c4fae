//! A dense ascending list, as one bit mask for each 64 bytes of data.

use std::ops::Range;

use super::Sides;
use crate::kernel::{Kernels, Level, Window, WindowRules};
use crate::layout::{Layout, Run};
use crate::memory;

/// The cycles that a window takes.
const COST: usize = 3;

pub(super) struct Windows {
    /// Ends with an entry that only marks the end of the stream that the others hold.
    windows: Vec<Window>,
    /// The offset that [`Window::data`] counts from.
    base: isize,
    /// The stream bytes that a kernel may write past a window's own.
    overhang: usize,
    /// Has a bit set for each bit of any window's stream position.
    position_bits: usize,
}

impl Windows {
    /// How many windows take fewer cycles than `cost`, if so few could hold `layout`.
    pub fn most_within(cost: usize, layout: &Layout, level: Level) -> Option<usize> {
        let most = cost / COST;
        let fits = layout.span().max(layout.size()) <= u32::MAX as usize;
        (WindowRules::of(level).is_some() && fits && layout.size() / Window::WIDTH < most).then_some(most)
    }

    pub fn new(runs: &[Run], most: usize, level: Level) -> Option<Self> {
        let rules = WindowRules::of(level)?;
        let base = runs.iter().map(|run| run.offset).min()?;
        if !rules.masked && !Self::allows_overhang(runs, rules.mask_grain) {
            return None;
        }
        let grain_shift = rules.mask_grain.ilog2();
        let mut windows: Vec<Window> = Vec::new();
        // The open window holds `start..start + WIDTH`, and is filled up to `filled`.
        let (mut start, mut filled, mut position) = (0, usize::MAX, 0);
        for run in runs {
            let (mut from, end) = ((run.offset - base) as usize, (run.end() - base) as usize);
            while from < end {
                if from < filled || from >= start + Window::WIDTH {
                    if windows.len() == most {
                        return None;
                    }
                    start = from;
                    memory::push(&mut windows, Window { data: start as u32, packed: position as u32, mask: 0 });
                }
                filled = end.min(start + Window::WIDTH);
                let bits = u64::MAX >> (64 - ((filled - from) >> grain_shift));
                windows.last_mut()?.mask |= bits << ((from - start) >> grain_shift);
                position += filled - from;
                from = filled;
            }
        }
        memory::push(&mut windows, Window { data: 0, packed: position as u32, mask: 0 });
        windows.shrink_to_fit();
        let position_bits = windows.iter().fold(0, |bits, window| bits | window.packed as usize);
        Some(Self { windows, base, overhang: if rules.masked { 0 } else { Window::WIDTH }, position_bits })
    }

    /// Whether whole windows may be read: the runs ascend in whole grains, with only short gaps.
    fn allows_overhang(runs: &[Run], grain: usize) -> bool {
        let is_whole = |run: &Run| (run.offset as usize | run.len).is_multiple_of(grain);
        let is_near = |pair: &[Run]| (0..=4 * Window::WIDTH as isize).contains(&(pair[1].offset - pair[0].end()));
        runs.iter().all(is_whole) && runs.windows(2).all(is_near)
    }

    #[inline]
    pub fn serves(&self, kernels: &Kernels) -> bool {
        // Only lanes of a power of two have window kernels.
        kernels.windows.is_some() && self.position_bits & (kernels.lane - 1) == 0
    }

    /// Runs the windows within `range`, and leaves what remains at either end to `plain`.
    ///
    /// # Safety
    /// The windows [serve](Self::serves) the kernels, and the contract of
    /// [`Program::run_range`](super::Program::run_range) holds.
    #[inline]
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, range: Range<usize>, plain: impl Fn(Range<usize>)) {
        let position = |i: usize| self.windows[i].packed as usize;
        let (marker, end) = (self.windows.len() - 1, range.end.saturating_sub(self.overhang));
        let first = match range.start {
            0 => 0,
            start => self.windows.partition_point(|window| (window.packed as usize) < start),
        };
        let last = match end == position(marker) {
            true => marker,
            false => self.windows.partition_point(|window| window.packed as usize <= end) - 1,
        };
        let (Some(kernel), true) = (kernels.windows, first < last) else { return plain(range) };
        if range.start < position(first) {
            plain(range.start..position(first));
        }
        // SAFETY: by the contract. At least `overhang` bytes of the range follow these windows, both
        // in the stream and, since they ascend, in the data.
        unsafe { kernel(sides.data.wrapping_offset(self.base), sides.packed, &self.windows[first..last]) };
        if position(last) < range.end {
            plain(position(last)..range.end);
        }
    }

    pub fn heap_size(&self) -> usize {
        size_of_val(self.windows.as_slice())
    }
}
