//! Loops over copies of one item.

use std::ops::Range;
use std::sync::Arc;

use super::columns::{Column, Columns};
use super::shuffled::Shuffled;
use super::whole::Whole;
use super::{Program, Sides};
use crate::kernel::{Class, Grid, Kernels, Level};
use crate::layout::{Index, Layout, Shape};

/// From this many blocks on, a row is long enough to be the inner loop.
pub(super) const LONG_ROW: usize = 3;
/// So is any row of blocks this wide, which memory serves best in order.
const WIDE_BLOCK: usize = 64;
/// Fewer items than this do not repay a kernel call for each column.
const FEWEST_FOR_COLUMNS: usize = 5;
/// A transpose of this size stays in the first cache in any order.
const CACHED_BYTES: usize = 4096;

pub(super) enum Places {
    Stride(isize),
    /// Item `i` is at `(indices[i] - indices[0]) * scale`.
    List {
        indices: Arc<Vec<Index>>,
        scale: isize,
    },
}

pub(super) struct Copies {
    places: Places,
    item: Arc<Program>,
    method: Method,
    shuffled: Option<Box<Shuffled>>,
}

enum Method {
    /// The items are blocks that touch.
    Contiguous,
    /// The items are blocks.
    Blocks(Column),
    /// Each item is a row of this many blocks. Many rows of a transpose go by its columns.
    Rows(Class, Grid, usize, Option<Box<Columns>>),
    Columns(Columns),
    Each,
}

impl Copies {
    /// Any number of copies of `layout`, which has origin 0 and the program `item`.
    pub fn strided(stride: isize, layout: &Layout, item: Arc<Program>, level: Level) -> Self {
        let size = layout.size();
        let method = match layout.shape() {
            Shape::Run if stride == size as isize => Method::Contiguous,
            Shape::Run => Method::Blocks(Column::new(size, stride, size)),
            Shape::Repeat { count, stride: step, item: block }
                if block.is_run() && (*count >= LONG_ROW || block.size() >= WIDE_BLOCK) =>
            {
                let width = block.size();
                let (packed_step, packed_row) = (width as isize, size as isize);
                let grid = Grid { width, data_step: *step, packed_step, data_row: stride, packed_row, list_len: 0 };
                Method::Rows(Class::of(width), grid, *count, Columns::transposed(layout, &grid, *count).map(Box::new))
            }
            _ => Columns::strided(layout, stride).map_or(Method::Each, Method::Columns),
        };
        let shuffled = Shuffled::new(layout, stride, level).map(Box::new);
        Self { places: Places::Stride(stride), item, method, shuffled }
    }

    /// The copies of `layout` that form `whole`.
    pub fn listed(places: Places, whole: &Layout, layout: &Layout, item: Arc<Program>) -> Self {
        let (Places::List { scale, .. } | Places::Stride(scale)) = places;
        let method = match layout.shape() {
            Shape::Run => Method::Blocks(
                Column::new(layout.size(), scale, layout.size()).in_list_of(whole.size() / layout.size()),
            ),
            _ => Columns::listed(layout, scale, whole).map_or(Method::Each, Method::Columns),
        };
        Self { places, item, method, shuffled: None }
    }

    /// One strided walk, if that is the way to run `count` items.
    pub fn as_one_call(&self, count: usize) -> Option<Whole> {
        let is_shuffled = self.shuffled.as_ref().is_some_and(|shuffled| shuffled.repays(count));
        match (&self.places, &self.method) {
            (Places::Stride(_), Method::Blocks(column)) if !is_shuffled => Some(Whole::strided(column.grid, count, 1)),
            (_, Method::Rows(_, grid, blocks, turned))
                if !is_shuffled && (turned.is_none() || self.stays_cached(count)) =>
            {
                Some(Whole::strided(*grid, *blocks, count))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn stays_cached(&self, count: usize) -> bool {
        count * self.item.size() <= CACHED_BYTES
    }

    /// About how many kernel calls `count` items take.
    pub fn calls(&self, count: usize) -> usize {
        match &self.method {
            Method::Columns(columns) if count >= FEWEST_FOR_COLUMNS => 1 + columns.len(),
            Method::Columns(_) | Method::Each => count.saturating_mul(self.item.calls()),
            _ => 1,
        }
    }

    /// The sides of item `i`.
    #[inline(always)]
    fn place(&self, sides: Sides, i: usize) -> Sides {
        let offset = match &self.places {
            Places::Stride(stride) => i as isize * stride,
            Places::List { indices, scale } => (indices[i] as isize - indices[0] as isize) * scale,
        };
        sides.offset(offset, i * self.item.size())
    }

    /// The sides and the indices from which a column's kernel finds item `i` and those after it.
    #[inline(always)]
    fn start(&self, sides: Sides, i: usize) -> (Sides, *const Index) {
        match &self.places {
            Places::Stride(_) => (self.place(sides, i), std::ptr::null()),
            Places::List { indices, scale } => {
                let index_zero = (indices[0] as isize).wrapping_mul(-scale);
                (sides.offset(index_zero, i * self.item.size()), indices[i..].as_ptr())
            }
        }
    }

    /// Runs whole `items`. `sides` are those of item 0.
    ///
    /// # Safety
    /// Each of the items meets the contract of [`Program::run`].
    #[inline]
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, mut items: Range<usize>) {
        // SAFETY: by the contract.
        unsafe {
            if let Some(shuffled) = self.shuffled.as_ref().filter(|shuffled| shuffled.repays(items.len())) {
                items.start += shuffled.run(kernels, self.place(sides, items.start), items.len());
            }
            if items.is_empty() {
                return;
            }
            let (first, indices) = self.start(sides, items.start);
            match &self.method {
                Method::Blocks(column) => column.run(kernels, first, indices, items.len()),
                Method::Contiguous => kernels.block(first.data, first.packed, items.len() * self.item.size()),
                Method::Rows(.., Some(turned)) if !self.stays_cached(items.len()) && turned.serves(kernels) => {
                    turned.run(kernels, first, indices, items.len());
                }
                Method::Rows(class, grid, count, _) => {
                    kernels.strided(*class, grid, first.data, first.packed, *count, items.len());
                }
                Method::Columns(columns) if items.len() >= FEWEST_FOR_COLUMNS && columns.serves(kernels) => {
                    columns.run(kernels, first, indices, items.len());
                }
                Method::Columns(_) | Method::Each => self.run_each(kernels, sides, items),
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_each(&self, kernels: &Kernels, sides: Sides, items: Range<usize>) {
        // SAFETY: by the contract.
        unsafe {
            if let (&Places::Stride(data_step), Some(pieces), Some(kernel)) =
                (&self.places, self.item.as_pieces(), kernels.mixed)
            {
                let (first, grid) = (
                    self.place(sides, items.start),
                    Grid { data_step, packed_step: self.item.size() as isize, ..Grid::EMPTY },
                );
                return kernel(first.data, first.packed, pieces, items.len(), &grid);
            }
            items.for_each(|i| self.item.run(kernels, self.place(sides, i)));
        }
    }

    /// Runs a `range` of stream bytes.
    ///
    /// # Safety
    /// As for [`Program::run_range`].
    pub unsafe fn run_range(&self, kernels: &Kernels, sides: Sides, range: Range<usize>) {
        let size = self.item.size();
        let (first, skipped) = (range.start / size, range.start % size);
        let (last, taken) = (range.end / size, range.end % size);
        // SAFETY: by the contract; the three parts make up the range.
        unsafe {
            let part = |i, bytes: Range<usize>| {
                if !bytes.is_empty() {
                    self.item.run_range(kernels, self.place(sides, i), bytes);
                }
            };
            if first == last {
                return part(first, skipped..taken);
            }
            if skipped > 0 {
                part(first, skipped..size);
            }
            self.run(kernels, sides, first + usize::from(skipped > 0)..last);
            part(last, 0..taken);
        }
    }

    pub fn heap_size(&self) -> usize {
        let columns = match &self.method {
            Method::Columns(columns) => columns.heap_size(),
            Method::Rows(.., Some(turned)) => size_of::<Columns>() + turned.heap_size(),
            _ => 0,
        };
        size_of::<Program>() + self.item.heap_size() + columns + self.shuffled.as_deref().map_or(0, size_of_val)
    }
}
