//! The ways to visit blocks: by strides, by one or two index lists, and by a list of pieces.
//!
//! Each applies its mover to one block after another, so repeats give the plain loop's result.

use super::action::Action;
use super::mover::Mover;
use super::prefetch::prefetch_line;
use crate::layout::Index;
use crate::memory::LINE;

/// The width of the blocks of a strided or indexed walk, and the bytes between them.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub width: usize,
    /// From block to block. In an indexed walk, `data_step` scales the index.
    pub data_step: isize,
    pub packed_step: isize,
    /// From row to row of a strided walk.
    pub data_row: isize,
    pub packed_row: isize,
    /// The blocks in the whole list, where an indexed walk may get only a part of it.
    pub list_len: usize,
}

impl Grid {
    pub const EMPTY: Self = Self { width: 0, data_step: 0, packed_step: 0, data_row: 0, packed_row: 0, list_len: 0 };
}

/// A block with its own width and offsets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Piece {
    pub data: i32,
    pub packed: u16,
    pub len: u16,
}

/// Arrays of blocks of one width, with a list for each side.
#[derive(Clone, Copy)]
pub struct Pairs {
    pub data: *mut u8,
    pub packed: *mut u8,
    /// Takes what a fetch writes, and has the packed side's list.
    pub out: *mut u8,
    pub in_data: *const Index,
    pub in_packed: *const Index,
    pub width: usize,
}

/// Arguments: data, packed, blocks in a row, rows, grid.
pub type StridedKernel = unsafe fn(*mut u8, *mut u8, usize, usize, &Grid);
/// Arguments: data, packed, blocks, their indices, grid.
pub type IndexedKernel = unsafe fn(*mut u8, *mut u8, usize, *const Index, &Grid);
/// Arguments: blocks, and their places.
pub type PairedKernel = unsafe fn(usize, &Pairs);
/// Arguments: data, packed, pieces.
pub type PiecesKernel = unsafe fn(*mut u8, *mut u8, &[Piece]);
/// Arguments: data, packed, the pieces of one item, items, and a grid with the steps between them.
pub type ItemsKernel = unsafe fn(*mut u8, *mut u8, &[Piece], usize, &Grid);

/// Stops the compiler from unrolling or vectorising the enclosing loop. Its versions, guarded by
/// overlap tests, are several times the size and slower on short loops.
#[inline(always)]
pub fn keep_loop_as_written() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: no instructions.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// Hides where `pointer` comes from, which also [keeps the loop as written](keep_loop_as_written).
#[inline(always)]
fn opaque(pointer: *mut u8) -> *mut u8 {
    #[allow(unused_mut)]
    let mut address = pointer.expose_provenance();
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: no instructions.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) address, options(nomem, nostack, preserves_flags));
    }
    std::ptr::with_exposed_provenance_mut(address)
}

/// From this many bytes on, an indexed walk prefetches. Narrow blocks only gain once they have left the
/// last cache, since the CPU looks far enough ahead through them.
const fn prefetch_from<M: Mover>() -> usize {
    if M::WIDEST <= 8 { 1 << 22 } else { 1 << 19 }
}

/// How many blocks ahead it does so.
const AHEAD: usize = 24;

/// Asks for the first and the last line of a block.
#[inline(always)]
fn prefetch<M: Mover>(block: *const u8, width: usize) {
    prefetch_line(block);
    if M::WIDEST > 16 {
        prefetch_line(block.wrapping_add(width - 1));
    }
}

/// Calls `visit` on `0..count`, four to a loop iteration where the mover is only a few instructions.
/// If the blocks are `far`, it calls `prefetch` on later ones instead of unrolling.
#[inline(always)]
fn for_each_block<M: Mover>(count: usize, far: bool, prefetch: impl Fn(usize), visit: impl Fn(usize)) {
    let mut i = 0;
    while far && i + AHEAD < count {
        prefetch(i + AHEAD);
        visit(i);
        i += 1;
        keep_loop_as_written();
    }
    if M::WIDEST <= 32 {
        while i + 4 <= count {
            visit(i);
            visit(i + 1);
            visit(i + 2);
            visit(i + 3);
            i += 4;
            keep_loop_as_written();
        }
    }
    while i < count {
        visit(i);
        i += 1;
        keep_loop_as_written();
    }
}

/// Block `i` of row `r` is at `r * row + i * step` on each side.
///
/// # Safety
/// Every block meets the contract of [`Mover::block`]. If the sides overlap, their steps are equal.
#[inline(always)]
pub unsafe fn strided<M: Mover>(data: *mut u8, packed: *mut u8, count: usize, rows: usize, grid: Grid) {
    let size = M::NARROWEST as isize;
    // SAFETY: the same contract, and the same grid.
    unsafe {
        if M::NARROWEST > 32
            && count >= 2 * AHEAD
            && grid.width >= LINE
            && grid.data_step.unsigned_abs() >= FAR_STEP
            && count * rows * grid.width >= prefetch_from::<M>()
        {
            strided_far::<M>(data, packed, count, rows, grid);
        } else if M::WIDEST == M::NARROWEST && M::WIDEST <= 16 && grid.packed_step == size && grid.data_step != size {
            strided_loop::<M, true>(data, packed, count, rows, Grid { packed_step: size, ..grid });
        } else {
            strided_loop::<M, false>(data, packed, count, rows, grid);
        }
    }
}

/// The CPU's own prefetching is late for wide blocks that are this far apart.
const FAR_STEP: usize = 4 * LINE;

/// # Safety
/// As for [`strided`].
#[inline(always)]
unsafe fn strided_far<M: Mover>(data: *mut u8, packed: *mut u8, count: usize, rows: usize, grid: Grid) {
    for row in 0..rows as isize {
        let (mut data, mut packed) =
            (data.wrapping_offset(row * grid.data_row), packed.wrapping_offset(row * grid.packed_row));
        for _ in 0..count {
            prefetch::<M>(data.wrapping_offset(grid.data_step.wrapping_mul(AHEAD as isize)), grid.width);
            // SAFETY: by the contract.
            unsafe { M::block(data, packed, grid.width) };
            (data, packed) = (opaque(data.wrapping_offset(grid.data_step)), packed.wrapping_offset(grid.packed_step));
        }
    }
}

/// # Safety
/// As for [`strided`]. If `GATHERS`, the blocks are adjacent in the stream only.
#[inline(always)]
unsafe fn strided_loop<M: Mover, const GATHERS: bool>(
    mut data: *mut u8,
    mut packed: *mut u8,
    count: usize,
    rows: usize,
    grid: Grid,
) {
    let skip = |row: isize, step: isize| row.wrapping_sub(step.wrapping_mul(count as isize));
    let (data_skip, packed_skip) = (skip(grid.data_row, grid.data_step), skip(grid.packed_row, grid.packed_step));
    // Only two pointers move, so that a short row costs little more than its blocks.
    macro_rules! blocks {
        ($len:literal) => {{
            // SAFETY: by the contract.
            unsafe {
                if !(GATHERS && $len == 4 && M::four(data, grid.data_step, packed)) {
                    for i in 0..$len {
                        let packed = packed.wrapping_offset(i * grid.packed_step);
                        M::block(data.wrapping_offset(i * grid.data_step), packed, grid.width);
                    }
                }
            }
            data = opaque(data.wrapping_offset(grid.data_step.wrapping_mul($len)));
            packed = opaque(packed.wrapping_offset(grid.packed_step.wrapping_mul($len)));
        }};
    }
    for _ in 0..rows {
        if M::WIDEST <= 48 {
            for _ in 0..count / 4 {
                blocks!(4);
            }
            if count & 2 != 0 {
                blocks!(2);
            }
            if count & 1 != 0 {
                blocks!(1);
            }
        } else {
            for _ in 0..count {
                blocks!(1);
            }
        }
        (data, packed) = (data.wrapping_offset(data_skip), packed.wrapping_offset(packed_skip));
    }
}

/// Block `i` is at `indices[i] * data_step` of the data and `i * packed_step` of the packed side.
///
/// # Safety
/// `indices` has `count` entries, and every block meets the contract of [`Mover::block`].
#[inline(always)]
pub unsafe fn indexed<M: Mover>(data: *mut u8, packed: *mut u8, count: usize, indices: *const Index, grid: Grid) {
    let size = M::NARROWEST as isize;
    // SAFETY: the same contract, and the same grid.
    unsafe {
        if M::WIDEST == M::NARROWEST && M::WIDEST <= 16 && grid.data_step == size && grid.packed_step == size {
            // With constant steps, an address needs no multiplication.
            indexed_loop::<M>(data, packed, count, indices, Grid { data_step: size, packed_step: size, ..grid });
        } else {
            indexed_loop::<M>(data, packed, count, indices, grid);
        }
    }
}

/// # Safety
/// As for [`indexed`].
#[inline(always)]
unsafe fn indexed_loop<M: Mover>(data: *mut u8, packed: *mut u8, count: usize, indices: *const Index, grid: Grid) {
    // SAFETY: by the contract; only indices below `count` are read.
    unsafe {
        let place = |i: usize| data.wrapping_offset((*indices.add(i) as isize).wrapping_mul(grid.data_step));
        let is_far = count.max(grid.list_len) * grid.width >= prefetch_from::<M>();
        if M::WIDEST > 32 && M::Action::WRITES_DATA && !is_far && count > 1 {
            // Loads wait for the address of an earlier wide store, so that is found two blocks early.
            let (mut block, mut next) = (place(0), place(1));
            for i in 0..count {
                let later = place((i + 2).min(count - 1));
                M::block(block, packed.wrapping_offset(i as isize * grid.packed_step), grid.width);
                (block, next) = (next, later);
                keep_loop_as_written();
            }
            return;
        }
        for_each_block::<M>(
            count,
            is_far,
            #[inline(always)]
            |i| prefetch::<M>(place(i), grid.width),
            #[inline(always)]
            |i| M::block(place(i), packed.wrapping_offset(i as isize * grid.packed_step), grid.width),
        );
    }
}

/// Block `i` is at entry `i` of each side's list.
///
/// # Safety
/// Both lists have `count` entries, and every block meets the contract of [`Mover::block`].
#[inline(always)]
pub unsafe fn paired<M: Mover>(count: usize, Pairs { data, packed, out, in_data, in_packed, width }: Pairs) {
    let width = if M::WIDEST == M::NARROWEST { M::WIDEST } else { width };
    // SAFETY: by the contract; only indices below `count` are read.
    unsafe {
        let place =
            |base: *mut u8, list: *const Index, i: usize| base.wrapping_offset(*list.add(i) as isize * width as isize);
        for_each_block::<M>(
            count,
            count * width >= prefetch_from::<M>(),
            #[inline(always)]
            |i| {
                [place(data, in_data, i), place(packed, in_packed, i)]
                    .into_iter()
                    .for_each(|block| prefetch::<M>(block, width))
            },
            #[inline(always)]
            |i| M::block_into(place(data, in_data, i), place(packed, in_packed, i), place(out, in_packed, i), width),
        );
    }
}

/// # Safety
/// Every piece meets the contract of [`Mover::block`].
#[inline(always)]
pub unsafe fn pieces<M: Mover>(data: *mut u8, packed: *mut u8, pieces: &[Piece]) {
    for piece in pieces {
        let (data, packed) = (data.wrapping_offset(piece.data as isize), packed.wrapping_add(piece.packed.into()));
        // SAFETY: by the contract.
        unsafe { M::block(data, packed, piece.len.into()) };
        keep_loop_as_written();
    }
}

/// The `pieces` of each of one or more items in turn.
///
/// # Safety
/// As for [`pieces`], at each step.
#[inline(always)]
pub unsafe fn items<M: Mover>(mut data: *mut u8, mut packed: *mut u8, item: &[Piece], count: usize, grid: &Grid) {
    for _ in 0..count {
        // SAFETY: by the contract.
        unsafe { pieces::<M>(data, packed, item) };
        (data, packed) = (data.wrapping_offset(grid.data_step), packed.wrapping_offset(grid.packed_step));
    }
}
