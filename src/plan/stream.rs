//! Any number of copies of a datatype, one extent apart.

use std::ops::Range;
use std::sync::Arc;

use super::copies::Copies;
use super::{Program, Sides};
use crate::kernel::{Kernels, Level};
use crate::layout::{Layout, Periodic};

/// Saving one run among more does not repay three more programs.
const MOST_RUNS_TO_JOIN: usize = 16;

pub struct Stream {
    layout: Layout,
    extent: isize,
    /// One copy, moved to origin 0.
    single: Arc<Program>,
    /// The items of [`Periodic`], and the offset of the first.
    items: Copies,
    items_origin: isize,
    multiplier: usize,
    ends: Option<Box<Ends>>,
}

/// The head and the tail of [`Periodic`].
struct Ends {
    head: Program,
    tail: Program,
    stride: isize,
}

impl Stream {
    pub fn new(layout: Layout, extent: isize, level: Level) -> Self {
        let Periodic { head, item, tail, multiplier, stride } = layout.periodic(extent, MOST_RUNS_TO_JOIN);
        let single = Arc::new(Program::new(&layout.clone().at(0), level));
        let (items_origin, item) = (item.origin(), item.at(0));
        let is_whole = multiplier == 1 && head.size() == 0;
        let program = if is_whole { single.clone() } else { Program::new(&item, level).into() };
        let ends = (head.size() > 0)
            .then(|| Box::new(Ends { head: Program::new(&head, level), tail: Program::new(&tail, level), stride }));
        Self {
            layout,
            extent,
            single,
            items: Copies::strided(stride, &item, program, level),
            items_origin,
            multiplier,
            ends,
        }
    }

    /// The layout of one copy.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn extent(&self) -> isize {
        self.extent
    }

    /// Whether `count` copies are consecutive bytes.
    #[inline]
    pub fn is_contiguous(&self, count: usize) -> bool {
        self.layout.runs() <= 1 && (count <= 1 || self.extent == self.layout.size() as isize)
    }

    /// Applies `kernels` to `count` copies.
    ///
    /// # Safety
    /// Each copy meets the contract of [`Program::run`], and there is at least one byte.
    #[inline]
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, count: usize) {
        // SAFETY: by the contract.
        unsafe {
            if count == 1 {
                self.single.run(kernels, sides.offset(self.layout.origin(), 0));
            } else if self.ends.is_none() {
                self.items.run(kernels, sides.offset(self.items_origin, 0), 0..count * self.multiplier);
            } else {
                self.run_with_ends(kernels, sides, count);
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn run_with_ends(&self, kernels: &Kernels, sides: Sides, count: usize) {
        let Some(Ends { head, tail, stride }) = self.ends.as_deref() else { return };
        let items = count * self.multiplier - 1;
        // SAFETY: by the contract; the three parts make up the copies.
        unsafe {
            head.run(kernels, sides);
            self.items.run(kernels, sides.offset(self.items_origin, head.size()), 0..items);
            tail.run(kernels, sides.offset(items as isize * stride, count * self.layout.size() - tail.size()));
        }
    }

    /// Applies `kernels` to a `range` of the stream of `count` copies, which starts at `sides.packed`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), for a range of whole lanes within that stream.
    #[inline]
    pub unsafe fn run_range(&self, kernels: &Kernels, sides: Sides, count: usize, range: Range<usize>) {
        let (sides, size) = (sides.rewound(range.start), count * self.layout.size());
        // SAFETY: by the contract; each call gets a part of the range.
        unsafe {
            match self.ends.as_deref() {
                _ if range.is_empty() => {}
                _ if range.len() == size => self.run(kernels, sides, count),
                _ if count == 1 => self.single.run_range(kernels, sides.offset(self.layout.origin(), 0), range),
                None => self.items.run_range(kernels, sides.offset(self.items_origin, 0), range),
                Some(Ends { head, tail, stride }) => {
                    let (start, end) = (head.size(), size - tail.size());
                    let middle = range.start.clamp(start, end) - start..range.end.clamp(start, end) - start;
                    let last_item = (count * self.multiplier - 1) as isize * stride;
                    head.run_overlap(kernels, sides, 0, &range);
                    self.items.run_range(kernels, sides.offset(self.items_origin, start), middle);
                    tail.run_overlap(kernels, sides.offset(last_item, 0), end, &range);
                }
            }
        }
    }

    pub fn heap_size(&self) -> usize {
        let single = if Arc::strong_count(&self.single) == 1 { self.single.heap_size() } else { 0 };
        let ends =
            self.ends.as_deref().map_or(0, |ends| size_of::<Ends>() + ends.head.heap_size() + ends.tail.heap_size());
        self.layout.heap_size() + single + self.items.heap_size() + ends
    }
}
