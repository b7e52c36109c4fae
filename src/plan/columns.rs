//! Running small items field by field.
//!
//! A loop over `{8 bytes, gap, 3 bytes}` would choose a kernel for every block. Instead, a tile of
//! items that fits in the first cache has all its 8-byte blocks moved, and then all its 3-byte ones.

use super::Sides;
use super::copies::LONG_ROW;
use crate::kernel::{Class, Grid, Kernels};
use crate::layout::{Index, Layout, MAX_BYTES, Run};
use crate::memory::LINE;

/// An item with more runs than this is a loop of its own.
const MOST_RUNS: usize = 64;
/// The cache bytes that a tile may occupy.
const TILE_BYTES: usize = 8192;

/// Blocks of one width, at the same place in every item.
pub(super) struct Column {
    data: isize,
    packed: isize,
    /// The blocks in each item, which the grid's rows reach.
    rows: usize,
    /// Whether the grid is turned, so that the inner loop stays within an item.
    is_item_major: bool,
    class: Class,
    pub grid: Grid,
}

impl Column {
    pub fn new(width: usize, data_step: isize, packed_step: usize) -> Self {
        let grid = Grid { width, data_step, packed_step: packed_step as isize, ..Grid::EMPTY };
        Self { data: 0, packed: 0, rows: 1, is_item_major: false, class: Class::of(width), grid }
    }

    pub fn in_list_of(self, list_len: usize) -> Self {
        Self { grid: Grid { list_len, ..self.grid }, ..self }
    }

    /// Takes in `next`, if it continues the rows.
    fn absorb(&mut self, next: &Self) -> bool {
        let distance = (next.data - self.data, next.packed - self.packed);
        if next.grid.width != self.grid.width {
            return false;
        }
        if self.rows == 1 {
            (self.grid.data_row, self.grid.packed_row) = distance;
        }
        let rows = self.rows as isize;
        let continues = distance == (rows * self.grid.data_row, rows * self.grid.packed_row);
        self.rows += usize::from(continues);
        continues
    }

    fn turn(&mut self) {
        let grid = &mut self.grid;
        std::mem::swap(&mut grid.data_step, &mut grid.data_row);
        std::mem::swap(&mut grid.packed_step, &mut grid.packed_row);
        self.is_item_major = true;
    }

    /// Runs `count` items, at `indices` or, if that is null, one step apart.
    ///
    /// # Safety
    /// Each block is valid and whole lanes. With indices, the column has one row.
    #[inline(always)]
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, indices: *const Index, count: usize) {
        let (data, packed) = (sides.data.wrapping_offset(self.data), sides.packed.wrapping_offset(self.packed));
        // SAFETY: by the contract.
        unsafe {
            if self.is_item_major {
                kernels.strided(self.class, &self.grid, data, packed, self.rows, count);
            } else if indices.is_null() {
                kernels.strided(self.class, &self.grid, data, packed, count, self.rows);
            } else {
                kernels.indexed(self.class, &self.grid, data, packed, count, indices);
            }
        }
    }
}

pub(super) struct Columns {
    columns: Vec<Column>,
    tile: usize,
    /// From item to item.
    data_step: isize,
    packed_step: usize,
    /// Whether the order of writes within a tile is free.
    disjoint: bool,
}

impl Columns {
    /// For copies of `item` at `stride`.
    pub fn strided(item: &Layout, stride: isize) -> Option<Self> {
        let mut columns = Self::dense(item, stride)?;
        columns.columns.dedup_by(|next, column| column.absorb(next));
        columns.columns.iter_mut().filter(|column| column.rows >= LONG_ROW).for_each(Column::turn);
        Some(columns.checked_for_overlap(item, stride))
    }

    /// For copies of `item` at any indices times `scale`.
    pub fn of_unit(item: &Layout, scale: isize) -> Option<Self> {
        Self::dense(item, scale)
            .map(|columns| Self { disjoint: item.span() as isize <= scale && item.is_disjoint(), ..columns })
    }

    /// The same, for copies that form `whole`.
    pub fn listed(item: &Layout, scale: isize, whole: &Layout) -> Option<Self> {
        Self::of_unit(item, scale).map(|columns| Self { disjoint: columns.disjoint || whole.is_disjoint(), ..columns })
    }

    /// For units that have the same holes on both sides, if each lies within its own `extent`.
    pub fn mirrored(unit: &Layout, extent: usize) -> Option<Self> {
        let column =
            |run: Run| Column { data: run.offset, packed: run.offset, ..Column::new(run.len, extent as isize, extent) };
        let columns = Self::from_runs(unit, column)?;
        (unit.span() <= extent && unit.is_disjoint()).then_some(Self { disjoint: true, ..columns })
    }

    /// For rows of `count` blocks on `grid`, if neighbouring rows share cache lines and blocks do not.
    pub fn transposed(row: &Layout, grid: &Grid, count: usize) -> Option<Self> {
        // More streams than this evict each other when their distance is a power of two.
        const ROWS_AT_ONCE: usize = 8;
        (grid.data_row.unsigned_abs() < LINE && grid.data_step.unsigned_abs() > LINE).then(|| {
            let mut column = Column::new(grid.width, grid.data_row, row.size());
            (column.rows, column.grid.data_row, column.grid.packed_row) = (count, grid.data_step, grid.packed_step);
            Self::new(vec![column], ROWS_AT_ONCE).checked_for_overlap(row, grid.data_row)
        })
    }

    fn dense(item: &Layout, step: isize) -> Option<Self> {
        let mut position = 0;
        Self::from_runs(item, |run| {
            let packed = position;
            position += run.len as isize;
            Column { data: run.offset, packed, ..Column::new(run.len, step, item.size()) }
        })
    }

    fn from_runs(item: &Layout, column: impl FnMut(Run) -> Column) -> Option<Self> {
        (item.runs() <= MOST_RUNS).then(|| {
            let footprint = item.span().min(item.size() + item.runs() * LINE).max(1);
            Self::new(item.to_runs().into_iter().map(column).collect(), (TILE_BYTES / footprint).clamp(4, 128) & !3)
        })
    }

    fn new(columns: Vec<Column>, tile: usize) -> Self {
        let Grid { data_step, packed_step, .. } = columns.first().map_or(Grid::EMPTY, |column| column.grid);
        Self { columns, tile, data_step, packed_step: packed_step as usize, disjoint: false }
    }

    fn checked_for_overlap(self, item: &Layout, stride: isize) -> Self {
        let fits = stride.unsigned_abs().max(item.size()) <= MAX_BYTES / self.tile;
        Self { disjoint: fits && Layout::repeat(self.tile, stride, item.clone()).is_disjoint(), ..self }
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    #[inline(always)]
    pub fn serves(&self, kernels: &Kernels) -> bool {
        self.disjoint || !kernels.writes_data
    }

    /// Runs `count` items, at `indices` or, if that is null, one step apart.
    ///
    /// # Safety
    /// The columns [serve](Self::serves) the kernels, and each meets the contract of [`Column::run`].
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, indices: *const Index, count: usize) {
        let mut done = 0;
        while done < count {
            let len = self.tile.min(count - done);
            let packed = done * self.packed_step;
            let (sides, indices) = match indices.is_null() {
                true => (sides.offset(done as isize * self.data_step, packed), indices),
                false => (sides.offset(0, packed), indices.wrapping_add(done)),
            };
            for column in &self.columns {
                // SAFETY: by the contract.
                unsafe { column.run(kernels, sides, indices, len) };
            }
            done += len;
        }
    }

    pub fn heap_size(&self) -> usize {
        self.columns.capacity() * size_of::<Column>()
    }
}
