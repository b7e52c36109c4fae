//! The kernels of one action, by block width.
//!
//! A table starts complete, with the portable lane-by-lane mover, and is then overridden. How far
//! depends on how much the action is used, which keeps the number of compiled kernels down.

use super::Level;
use super::action::{Action, Gather};
use super::chunk::{B1, B2, B4, B8, B16, B32, B64};
use super::isa::{Isa, Portable};
use super::mover::{AnyWidth, Ends, Exact, Lanes, Long, Mover};
use super::walk::{Grid, IndexedKernel, ItemsKernel, PairedKernel, PiecesKernel, StridedKernel};
use super::window::{ShuffleKernel, WindowsKernel};
#[cfg(target_arch = "x86_64")]
use super::x86::{self, Avx2, Avx512};
use crate::layout::Index;

/// The narrowest width of each class of blocks.
const CLASS_STARTS: [usize; 16] = [1, 2, 3, 4, 5, 8, 9, 16, 17, 25, 32, 33, 49, 65, 81, 129];
/// The narrowest width of each class of pieces.
const PIECE_STARTS: [usize; PIECE_CLASSES] = [1, 2, 4, 8, 16, 32, 64, 128];
pub const PIECE_CLASSES: usize = 8;

pub fn piece_class(len: usize) -> usize {
    (len.ilog2() as usize).min(PIECE_CLASSES - 1)
}

/// The widths that share a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Class(u8);

impl Class {
    #[inline]
    pub fn of(width: usize) -> Self {
        const LAST_START: usize = CLASS_STARTS[CLASS_STARTS.len() - 1];
        static BY_WIDTH: [u8; LAST_START + 1] = {
            let (mut table, mut width, mut class) = ([0; LAST_START + 1], 1, 0);
            while width <= LAST_START {
                class += (width == CLASS_STARTS[class + 1]) as usize;
                table[width] = class as u8;
                width += 1;
            }
            table
        };
        Self(BY_WIDTH[width.min(LAST_START)])
    }

    #[inline(always)]
    fn slot(self) -> usize {
        usize::from(self.0) % CLASS_STARTS.len()
    }
}

#[derive(Clone)]
pub struct Kernels {
    strided: [StridedKernel; CLASS_STARTS.len()],
    indexed: [IndexedKernel; CLASS_STARTS.len()],
    /// Only for the actions that a rank applies to itself most: inserts and sums, with their fetches.
    paired: [Option<PairedKernel>; CLASS_STARTS.len()],
    pub pieces: Option<[PiecesKernel; PIECE_CLASSES]>,
    /// For pieces of any widths, in their order.
    pub mixed: Option<ItemsKernel>,
    pub shuffle: Option<ShuffleKernel>,
    pub windows: Option<WindowsKernel>,
    pub writes_data: bool,
    pub writes_packed: bool,
    /// Whether the side that is written is not read.
    pub copies: bool,
    /// Blocks must be multiples of this many bytes.
    pub lane: usize,
}

/// Stores `kernel` for each class that lies within `narrowest..=widest`.
fn install<K: Copy>(slots: &mut [K], starts: &[usize], narrowest: usize, widest: usize, kernel: K) {
    for (class, slot) in slots.iter_mut().enumerate() {
        let last = starts.get(class + 1).map_or(usize::MAX, |next| next - 1);
        if narrowest <= starts[class] && last <= widest {
            *slot = kernel;
        }
    }
}

/// Whether `M` serves some width that is whole lanes of its action.
const fn suits<M: Mover>() -> bool {
    M::GRAIN.is_multiple_of(size_of::<<M::Action as Action>::Lane>())
}

/// Whether, for the lanes of its action, `M` serves a width that no exact or shorter mover does.
const fn adds_widths<M: Mover>() -> bool {
    let lane = size_of::<<M::Action as Action>::Lane>();
    suits::<M>() && (M::WIDEST == M::NARROWEST || M::NARROWEST > lane)
}

/// Calls `$fill::<$isa, $action>` for each level above portable that `$level` allows.
macro_rules! with_wider_vectors {
    ($table:ident, $level:ident, $action:ty: $($isa:ident => $fill:ident),*) => {
        #[cfg(not(target_arch = "x86_64"))]
        let _ = $level;
        $(
            #[cfg(target_arch = "x86_64")]
            if $level >= Level::$isa {
                $table.$fill::<$isa, $action>();
            }
        )*
    };
}

impl Kernels {
    /// Runs the strided walk.
    ///
    /// # Safety
    /// `class` is that of the grid's width, and the contract of [`strided`](super::walk::strided) holds.
    #[inline(always)]
    pub unsafe fn strided(&self, class: Class, grid: &Grid, data: *mut u8, packed: *mut u8, count: usize, rows: usize) {
        // SAFETY: by the contract; a table only holds kernels that this CPU runs.
        unsafe { self.strided[class.slot()](data, packed, count, rows, grid) }
    }

    /// Runs the indexed walk.
    ///
    /// # Safety
    /// `class` is that of the grid's width, and the contract of [`indexed`](super::walk::indexed) holds.
    #[inline(always)]
    pub unsafe fn indexed(
        &self,
        class: Class,
        grid: &Grid,
        data: *mut u8,
        packed: *mut u8,
        count: usize,
        indices: *const Index,
    ) {
        // SAFETY: by the contract; a table only holds kernels that this CPU runs.
        unsafe { self.indexed[class.slot()](data, packed, count, indices, grid) }
    }

    /// The [paired](super::walk::paired) walk for blocks of `width` bytes, if there is one.
    #[inline(always)]
    pub fn paired(&self, width: usize) -> Option<PairedKernel> {
        self.paired[Class::of(width).slot()]
    }

    /// Acts on one block.
    ///
    /// # Safety
    /// `width` is one or more whole lanes, valid on both sides, which are the same or disjoint.
    #[inline(always)]
    pub unsafe fn block(&self, data: *mut u8, packed: *mut u8, width: usize) {
        // SAFETY: by the contract.
        unsafe { self.strided(Class::of(width), &Grid { width, ..Grid::EMPTY }, data, packed, 1, 1) }
    }

    /// The table with only `M`, which serves every width.
    pub(super) fn from_mover<M: Mover>() -> Self {
        Self {
            strided: [Portable::strided::<M>(); CLASS_STARTS.len()],
            indexed: [Portable::indexed::<M>(); CLASS_STARTS.len()],
            paired: [None; CLASS_STARTS.len()],
            pieces: None,
            mixed: None,
            shuffle: None,
            windows: None,
            writes_data: M::Action::WRITES_DATA,
            writes_packed: M::Action::WRITES_PACKED,
            copies: M::Action::COPIES,
            lane: M::GRAIN,
        }
    }

    /// For rare actions, and those that vectors do not help.
    pub(super) fn scalar<A: Action>() -> Self {
        Self::from_mover::<Lanes<A>>()
    }

    /// For occasional actions that this level's vectors lack.
    pub(super) fn single<A: Action>() -> Self {
        let mut table = Self::scalar::<A>();
        table.cover::<Portable, Exact<A, A::Lane>>();
        table
    }

    /// For occasional actions on small lanes: vectors for long blocks.
    pub(super) fn narrow<A: Action>(level: Level) -> Self {
        let mut table = Self::scalar::<A>();
        table.fill_long::<Portable, A>();
        with_wider_vectors!(table, level, A: Avx2 => fill_long);
        table
    }

    /// For occasional actions: vectors, in a few classes.
    pub(super) fn vector<A: Action>(level: Level) -> Self {
        let mut table = Self::narrow::<A>(level);
        table.cover::<Portable, Ends<A, B8, B8>>();
        table.cover::<Portable, Ends<A, B16, B16>>();
        table.cover::<Portable, Exact<A, A::Lane>>();
        table.fill_half_line::<Portable, A>();
        with_wider_vectors!(table, level, A: Avx2 => fill_half_line);
        table
    }

    /// For copies and sums: the best mover for every class.
    pub(super) fn tuned<A: Action>(level: Level) -> Self {
        let mut table = Self::scalar::<A>();
        table.pieces = Some([Portable::pieces::<Lanes<A>>(); PIECE_CLASSES]);
        table.cover_with_pieces::<Portable, Ends<A, B2, B2>>();
        table.cover_with_pieces::<Portable, Ends<A, B4, B4>>();
        table.cover_with_pieces::<Portable, Ends<A, B8, B8>>();
        table.cover_with_pieces::<Portable, Ends<A, B16, B16>>();
        table.cover_tuned::<Portable, Ends<A, B16, B8>>();
        table.cover_tuned::<Portable, Exact<A, B1>>();
        table.cover_tuned::<Portable, Exact<A, B2>>();
        table.cover_tuned::<Portable, Exact<A, B4>>();
        table.cover_tuned::<Portable, Exact<A, B8>>();
        table.cover_tuned::<Portable, Exact<A, B16>>();
        table.fill_from_32::<Portable, A>();
        with_wider_vectors!(table, level, A: Avx2 => fill_from_32, Avx512 => fill_from_64);
        #[cfg(target_arch = "x86_64")]
        if level == Level::Avx512 {
            table.shuffle = Some(x86::avx512_shuffle::<A>);
            // A fetch would load each window's stream from under the last one's store, and stall.
            if const { !(A::WRITES_DATA && A::WRITES_PACKED) } {
                table.windows = Some(x86::avx512_windows::<A>);
            }
        }
        table
    }

    /// For packing, which alone can use windows without masks.
    pub(super) fn packing(level: Level) -> Self {
        let table = Self::tuned::<Gather>(level);
        match level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => {
                Self { shuffle: Some(x86::avx2_gather_shuffle), windows: Some(x86::avx2_gather_windows), ..table }
            }
            _ => table,
        }
    }

    fn fill_long<I: Isa, A: Action>(&mut self) {
        self.cover::<I, Long<A, B64>>();
    }

    fn fill_half_line<I: Isa, A: Action>(&mut self) {
        self.cover::<I, Ends<A, B32, B32>>();
    }

    fn fill_from_32<I: Isa, A: Action>(&mut self) {
        self.cover_with_pieces::<I, Ends<A, B32, B32>>();
        self.cover_tuned::<I, Ends<A, B32, B16>>();
        self.cover_tuned::<I, Exact<A, B32>>();
        self.fill_from_64::<I, A>();
    }

    fn fill_from_64<I: Isa, A: Action>(&mut self) {
        self.cover_with_pieces::<I, Long<A, I::Register>>();
        if const { size_of::<I::Register>() > size_of::<B16>() } {
            self.cover_with_pieces::<I, Ends<A, B64, B64>>();
        }
        if const { size_of::<A::Lane>() <= 8 } {
            self.mixed = Some(I::items::<AnyWidth<A, I::Register>>());
        }
        self.cover_tuned::<I, Ends<A, B64, B16>>();
    }

    fn cover<I: Isa, M: Mover>(&mut self) {
        if const { adds_widths::<M>() } {
            install(&mut self.strided, &CLASS_STARTS, M::NARROWEST, M::WIDEST, I::strided::<M>());
            install(&mut self.indexed, &CLASS_STARTS, M::NARROWEST, M::WIDEST, I::indexed::<M>());
        }
    }

    fn cover_tuned<I: Isa, M: Mover>(&mut self) {
        self.cover::<I, M>();
        if const { adds_widths::<M>() && M::Action::WRITES_DATA } {
            install(&mut self.paired, &CLASS_STARTS, M::NARROWEST, M::WIDEST, Some(I::paired::<M>()));
        }
    }

    fn cover_with_pieces<I: Isa, M: Mover>(&mut self) {
        self.cover_tuned::<I, M>();
        if const { suits::<M>() } {
            let slots = self.pieces.as_mut().map_or(&mut [][..], |slots| slots);
            install(slots, &PIECE_STARTS, M::NARROWEST, M::WIDEST, I::pieces::<M>());
        }
    }

    /// The address of every kernel, for counting them.
    #[cfg(test)]
    pub(super) fn addresses(&self) -> impl Iterator<Item = usize> {
        let strided = self.strided.iter().map(|&kernel| kernel as usize);
        let indexed = self.indexed.iter().map(|&kernel| kernel as usize);
        let paired = self.paired.iter().flatten().map(|&kernel| kernel as usize);
        let pieces =
            self.pieces.iter().flatten().map(|&kernel| kernel as usize).chain(self.mixed.map(|kernel| kernel as usize));
        strided.chain(indexed).chain(paired).chain(pieces)
    }
}
