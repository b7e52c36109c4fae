//! The walks, compiled for an instruction set.

use super::mover::Mover;
use super::walk::{IndexedKernel, ItemsKernel, PairedKernel, PiecesKernel, StridedKernel};

pub trait Isa {
    /// Its widest vector.
    type Register: Copy;

    fn strided<M: Mover>() -> StridedKernel;
    fn indexed<M: Mover>() -> IndexedKernel;
    fn paired<M: Mover>() -> PairedKernel;
    fn pieces<M: Mover>() -> PiecesKernel;
    fn items<M: Mover>() -> ItemsKernel;
}

/// Defines an [`Isa`] by inlining each walk into a function with the given attribute.
macro_rules! isa {
    ($name:ident, $register:ident, #[$attribute:meta]) => {
        pub struct $name;

        const _: () = {
            use $crate::kernel::mover::Mover;
            use $crate::kernel::walk::{self, Grid, Piece};

            #[$attribute]
            unsafe fn strided<M: Mover>(data: *mut u8, packed: *mut u8, count: usize, rows: usize, grid: &Grid) {
                // SAFETY: the caller keeps the walk's contract.
                unsafe { walk::strided::<M>(data, packed, count, rows, *grid) }
            }

            #[$attribute]
            unsafe fn indexed<M: Mover>(
                data: *mut u8,
                packed: *mut u8,
                count: usize,
                indices: *const $crate::layout::Index,
                grid: &Grid,
            ) {
                // SAFETY: the caller keeps the walk's contract.
                unsafe { walk::indexed::<M>(data, packed, count, indices, *grid) }
            }

            #[$attribute]
            unsafe fn paired<M: Mover>(count: usize, pairs: &walk::Pairs) {
                // SAFETY: the caller keeps the walk's contract.
                unsafe { walk::paired::<M>(count, *pairs) }
            }

            #[$attribute]
            unsafe fn pieces<M: Mover>(data: *mut u8, packed: *mut u8, pieces: &[Piece]) {
                // SAFETY: the caller keeps the walk's contract.
                unsafe { walk::pieces::<M>(data, packed, pieces) }
            }

            #[$attribute]
            unsafe fn items<M: Mover>(data: *mut u8, packed: *mut u8, pieces: &[Piece], count: usize, grid: &Grid) {
                // SAFETY: the caller keeps the walk's contract.
                unsafe { walk::items::<M>(data, packed, pieces, count, grid) }
            }

            impl $crate::kernel::isa::Isa for $name {
                type Register = $crate::kernel::chunk::$register;

                fn strided<M: Mover>() -> walk::StridedKernel {
                    strided::<M>
                }
                fn indexed<M: Mover>() -> walk::IndexedKernel {
                    indexed::<M>
                }
                fn paired<M: Mover>() -> walk::PairedKernel {
                    paired::<M>
                }
                fn pieces<M: Mover>() -> walk::PiecesKernel {
                    pieces::<M>
                }
                fn items<M: Mover>() -> walk::ItemsKernel {
                    items::<M>
                }
            }
        };
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use isa;

isa!(Portable, B16, #[inline(never)]);
