//! One datatype with its operations: the unit of index lists, and the plan of a datatype.

use std::ops::Range;
use std::sync::OnceLock;

use super::columns::{Column, Columns};
use super::{IndexPlan, Sides, Stream, Typed, transfer, unplanned};
use crate::error::{Error, Result, error};
use crate::kernel::{Kernels, Level, Op, Operations, Scalar};
use crate::layout::{Index, Layout};

pub struct Unit {
    pub operations: &'static Operations,
    stream: Stream,
    /// Where reductions find their lanes, if a lane has a hole inside.
    lanes: Option<Box<Stream>>,
    entries: Entries,
    /// From units at indices to their stream, for a unit that is not dense. Made on first use.
    to_stream: OnceLock<Option<Columns>>,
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
        Self {
            operations,
            stream: stream(layout),
            lanes: lanes.map(|lanes| stream(lanes).into()),
            entries,
            to_stream: OnceLock::new(),
        }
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

    /// The offsets that the units at one or more `indices` of an array lie within.
    #[inline(always)]
    pub fn reach(&self, indices: &Range<isize>) -> Range<i128> {
        let (first, last, bytes) = (indices.start, indices.end - 1, self.stream.layout().bounds());
        let (lowest, highest) = if self.extent() < 0 { (last, first) } else { (first, last) };
        let offset = |index: isize, byte: isize| index as i128 * self.extent() as i128 + byte as i128;
        offset(lowest, bytes.start)..offset(highest, bytes.end)
    }

    /// Whether an array of units is its own stream.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        matches!(self.entries, Entries::Dense(_))
    }

    /// Whether the unit holds absolute addresses, so that its base may be null, as `MPI_BOTTOM` is.
    #[inline]
    pub fn is_absolute(&self) -> bool {
        // No object lies closer to the null pointer.
        self.stream.layout().bounds().start >= 4096
    }

    /// The kernels that unpack or `fetch` with `op`.
    #[inline(always)]
    pub fn kernels(&self, op: Op, fetch: bool) -> Result<&'static Kernels> {
        #[cold]
        fn lacks(scalar: Scalar, op: Op) -> Error {
            match scalar {
                Scalar::Opaque => {
                    error!(Unsupported, "the datatype has no {}: it is not built from one numeric type", op.mpi_name())
                }
                _ => error!(Unsupported, "the datatype has no {}: its elements do not take that op", op.mpi_name()),
            }
        }
        match self.operations.get(op, fetch) {
            Some(kernels) => Ok(kernels),
            // A rank whose share is empty makes the same calls as the others.
            None if self.size() == 0 => Ok(self.operations.insert()),
            None => Err(lacks(self.operations.scalar, op)),
        }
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

    /// Applies `kernels` to some `entries` of a list, in turn, and to their stream at `sides.packed`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), with one or more bytes in a stream that is apart from the units.
    #[inline]
    pub unsafe fn run_listed(
        &self,
        kernels: &Kernels,
        sides: Sides,
        list: &[Index],
        plan: Option<&IndexPlan>,
        entries: Range<usize>,
    ) {
        let (size, indices) = (self.size(), &list[entries.clone()]);
        // SAFETY: by the contract.
        unsafe {
            if let Entries::Dense(column) = &self.entries {
                return match plan.and_then(|plan| plan.program_for(size, self.operations.level)) {
                    Some(program) if indices.len() == list.len() => program.run(kernels, sides),
                    Some(program) => {
                        let bytes = entries.start * size..entries.end * size;
                        program.run_range(kernels, sides.rewound(bytes.start), bytes);
                    }
                    None => unplanned::run(column, size, kernels, sides, indices),
                };
            }
            let stream = self.stream_for(kernels);
            let columns = self.to_stream.get_or_init(|| Columns::of_unit(self.stream.layout(), self.extent()));
            match columns.as_ref().filter(|columns| columns.serves(kernels) && std::ptr::eq(stream, &self.stream)) {
                Some(columns) => columns.run(kernels, sides, indices.as_ptr(), indices.len()),
                None => {
                    for (i, &index) in indices.iter().enumerate() {
                        stream.run(kernels, sides.offset(index as isize * self.extent(), i * size), 1);
                    }
                }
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
