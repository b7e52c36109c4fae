//! Choosing kernels for a layout, once.
//!
//! A [`Program`] is a layout with its loops ordered and its kernels' classes chosen. It serves every
//! operation: the caller passes the [`Kernels`](crate::kernel::Kernels) of one. An [`IndexPlan`]
//! holds the programs of an index list, and a [`Stream`] those of any number of copies of a datatype.

mod columns;
mod copies;
mod index;
mod pieces;
mod program;
mod shuffled;
mod stream;
mod transfer;
mod unit;
mod unplanned;
mod whole;
mod windows;

pub use index::IndexPlan;
pub use program::Program;
pub use stream::Stream;
pub use transfer::{Typed, transfer};
pub use unit::Unit;

/// An address in the scattered data, and its partner in the packed stream.
///
/// Either may lie outside its allocation until a kernel adds an element's offset.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    pub data: *mut u8,
    pub packed: *mut u8,
}

impl Sides {
    #[inline(always)]
    pub fn offset(self, data: isize, packed: usize) -> Self {
        Self { data: self.data.wrapping_offset(data), packed: self.packed.wrapping_add(packed) }
    }

    /// The sides for a range of the stream, whose first byte `start` is at `self.packed`.
    #[inline(always)]
    pub fn rewound(self, start: usize) -> Self {
        Self { packed: self.packed.wrapping_sub(start), ..self }
    }
}
