//! One datatype with its operations: the unit of index lists, and the plan of a datatype.

use super::columns::{Column, Columns};
use super::{IndexPlan, Sides, Stream, Typed, transfer, unplanned};
use crate::kernel::{Kernels, Level, Operations, Scalar};
use crate::layout::{Index, Layout};

pub struct Unit {
    pub operations: &'static Operations,
    stream: Stream,
    /// Where reductions find their lanes, if a lane has a hole inside.
    lanes: Option<Box<Stream>>,
    entries: Entries,
}

/// How to reach units that lie one extent apart on both sides.
enum Entries {
    /// The unit fills its extent.
    Dense(Column),
    Columns(Columns),
    Streamed,
}

impl Unit {
    /// `lanes` is the layout with each scalar as one run, where that differs from `layout`.
    pub fn new(layout: Layout, lanes: Option<Layout>, extent: isize, scalar: Scalar, level: Level) -> Self {
        let operations = Operations::of(scalar, level);
        let size = layout.size();
        let entries = if lanes.is_some() || extent < 0 {
            Entries::Streamed
        } else if size > 0 && layout == Layout::run(size) && extent == size as isize {
            Entries::Dense(Column::new(size, extent, size))
        } else {
            Columns::mirrored(&layout, extent as usize).map_or(Entries::Streamed, Entries::Columns)
        };
        let stream = |layout| Stream::new(layout, extent, operations.level);
        Self { operations, stream: stream(layout), lanes: lanes.map(|lanes| stream(lanes).into()), entries }
    }

    /// The stream for copies.
    #[inline(always)]
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The stream for `kernels`.
    #[inline(always)]
    pub fn stream_for(&self, kernels: &Kernels) -> &Stream {
        match &self.lanes {
            Some(lanes) if kernels.lane > 1 => lanes,
            _ => &self.stream,
        }
    }

    /// The packed bytes of one unit.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.stream.layout().size()
    }

    #[inline(always)]
    pub fn extent(&self) -> isize {
        self.stream.extent()
    }

    pub fn heap_size(&self) -> usize {
        let lanes = self.lanes.as_deref().map_or(0, |lanes| size_of::<Stream>() + lanes.heap_size());
        let columns = if let Entries::Columns(columns) = &self.entries { columns.heap_size() } else { 0 };
        size_of::<Self>() + self.stream.heap_size() + lanes + columns
    }

    /// Applies `kernels` to `data[indices[i]]` and `packed[i]`, as if for each `i` below `count` in turn.
    ///
    /// Null `indices` stand for 0, 1, 2 and so on.
    ///
    /// # Safety
    /// These units are valid, and any two are the same or disjoint. `kernels` are of this unit's
    /// operations. A `plan` was made from the `count` indices, and `count` is not 0.
    #[inline(always)]
    pub unsafe fn run(
        &self,
        kernels: &Kernels,
        sides: Sides,
        indices: *const Index,
        count: usize,
        plan: Option<&IndexPlan>,
    ) {
        // SAFETY: by the contract. Programs and long blocks reorder, so they only get disjoint arrays.
        unsafe {
            match &self.entries {
                Entries::Dense(column) => {
                    let (size, (data, packed)) = (self.size(), (sides.data.addr(), sides.packed.addr()));
                    if indices.is_null() && data.abs_diff(packed) >= count * size {
                        return kernels.block(sides.data, sides.packed, count * size);
                    }
                    let program = plan.and_then(|plan| plan.program(size, self.operations.level, sides));
                    match program {
                        Some(program) => program.run(kernels, sides),
                        None if indices.is_null() => column.run(kernels, sides, indices, count),
                        None => {
                            unplanned::run(column, size, kernels, sides, std::slice::from_raw_parts(indices, count))
                        }
                    }
                }
                Entries::Columns(columns) => columns.run(kernels, sides, indices, count),
                Entries::Streamed => self.run_streamed(kernels, sides, indices, count),
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_streamed(&self, kernels: &Kernels, sides: Sides, indices: *const Index, count: usize) {
        for i in 0..count {
            // SAFETY: by the contract.
            unsafe {
                let index = if indices.is_null() { i as isize } else { *indices.add(i) as isize };
                let unit = |stream, base: *mut u8, index: isize| Typed {
                    stream,
                    base: base.wrapping_offset(index.wrapping_mul(self.extent())),
                    count: 1,
                };
                let data = unit(self.stream_for(kernels), sides.data, index);
                transfer(self.operations, kernels, data, unit(&self.stream, sides.packed, i as isize), self.size());
            }
        }
    }
}
