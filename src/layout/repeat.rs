//! Layouts that repeat at a constant stride.

use super::{FEW_RUNS, Layout, Shape};
use crate::memory;

/// Any number of copies of a layout, restated in the longest runs and the fewest loops.
///
/// `n` copies are `head`, then `n * multiplier` items `stride` apart. When there is a head, the
/// last item gives way to `tail`, which is as much shorter as the head is long.
pub struct Periodic {
    pub head: Layout,
    pub item: Layout,
    pub tail: Layout,
    pub multiplier: usize,
    pub stride: isize,
}

impl Layout {
    /// `count` copies of `item`, `stride` apart.
    pub fn repeat(count: usize, stride: isize, item: Layout) -> Self {
        if count == 0 || item.size == 0 {
            return Self::empty();
        }
        if count == 1 {
            return item;
        }
        let Periodic { head, item, tail, multiplier, stride } = item.periodic(stride, FEW_RUNS);
        let items = count * multiplier;
        if head.size == 0 {
            return Self::looped(items, stride, item);
        }
        let tail = tail.shifted((items - 1) as isize * stride);
        Self::joined(vec![head, Self::looped(items - 1, stride, item), tail])
    }

    /// Restates copies of `self` that lie `stride` apart.
    ///
    /// For example, copies of `{0..4, 8..44}` at stride 44 run into each other. They become the
    /// head `{0..4}`, items `{8..48}`, and the tail `{8..44}`: one run per copy instead of two. That
    /// is done for up to `most_runs` runs.
    pub fn periodic(&self, stride: isize, most_runs: usize) -> Periodic {
        let mut head = Self::empty();
        let mut item = self.clone();
        if self.joins_copy_at(stride) && (2..=most_runs).contains(&self.runs) {
            let mut runs = self.to_runs();
            let first = runs.remove(0);
            runs[self.runs - 2].len += first.len;
            head = first.into();
            item = Self::from_runs(runs);
        }

        let (mut multiplier, mut stride) = (1, stride);
        while let Shape::Repeat { count, stride: inner_stride, item: inner } = &item.shape
            && inner_stride.checked_mul(*count as isize) == Some(stride)
        {
            (multiplier, stride) = (multiplier * count, *inner_stride);
            item = Layout::clone(inner).at(item.origin);
        }

        let mut tail = Self::empty();
        if head.size > 0 {
            let mut runs = item.to_runs();
            runs[item.runs - 1].len -= head.size;
            tail = Self::from_runs(runs);
        }
        Periodic { head, item, tail, multiplier, stride }
    }

    /// A loop over `item` as it stands.
    pub(super) fn looped(count: usize, stride: isize, item: Layout) -> Self {
        if count == 1 {
            return item;
        }
        let joins = item.joins_copy_at(stride);
        if joins && item.is_run() {
            return Self::run(count * item.size).at(item.origin);
        }
        let last = (count - 1) as isize * stride;
        Self {
            origin: item.origin,
            size: count * item.size,
            runs: count * item.runs - if joins { count - 1 } else { 0 },
            low: item.low + last.min(0),
            high: item.high + last.max(0),
            end: item.end + last,
            shape: Shape::Repeat { count, stride, item: memory::shared(item.at(0)) },
        }
    }
}
