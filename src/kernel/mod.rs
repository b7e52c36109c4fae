//! The loops that move and combine bytes.
//!
//! A kernel is a [walk](walk) over addresses, a [mover](mover) for one block of some range of
//! widths, and an [action](action) on its bytes, compiled for one [level](Level). A [`Kernels`]
//! table holds those of one action, so a plan picks a column once and serves every operation.

mod action;
mod chunk;
mod isa;
mod level;
mod mover;
mod number;
mod operation;
mod prefetch;
mod scalar;
mod table;
mod walk;
mod window;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use level::{Level, vectorised};
pub use operation::{Op, Operations};
pub use prefetch::{claim_line, lines, prefetch_line};
pub use scalar::{Integer, Real, Scalar};
pub use table::{Class, Kernels, PIECE_CLASSES, piece_class};
pub use walk::{Grid, Pairs, Piece};
pub use window::{Shuffle, Window, WindowRules};
