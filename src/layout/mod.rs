//! Where the bytes are: the normal form of index lists and datatypes.
//!
//! A layout is an ordered pattern of bytes. Read in order, they form its *stream*. The constructors
//! normalise, so that the form follows the bytes and not their spelling, and its size follows the
//! description and not the number of bytes.

mod describe;
mod offsets;
mod overlap;
mod period;
mod repeat;
mod runs;
mod sequence;
mod visit;

use std::sync::Arc;

pub use offsets::{extremes, leading_differences};
pub use repeat::Periodic;
pub use runs::{Run, RunList};

use crate::memory;

/// An entry of an index list: C's `PetscInt`.
#[cfg(not(feature = "int64"))]
pub type Index = i32;
/// An entry of an index list: C's `PetscInt`.
#[cfg(feature = "int64")]
pub type Index = i64;

/// Callers keep every size and offset within this, so that sums of a few cannot overflow.
pub const MAX_BYTES: usize = 1 << 60;

/// A layout of at most this many runs is normalised from its flat list of runs.
const FEW_RUNS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The offset of the stream's first byte. All other offsets here are relative to it.
    origin: isize,
    size: usize,
    runs: usize,
    low: isize,
    high: isize,
    /// One past the stream's last byte.
    end: isize,
    shape: Shape,
}

/// The structure of a layout, with the stream's first byte at offset 0. An `item` has origin 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Consecutive bytes.
    Run,
    /// Item `i` is at `i * stride`.
    Repeat { count: usize, stride: isize, item: Arc<Layout> },
    /// Item `i` is at `(indices[i] - indices[0]) * scale`.
    Indexed { indices: Arc<Vec<Index>>, scale: isize, item: Arc<Layout> },
    /// Runs of several lengths.
    Runs(RunList),
    /// Parts of several shapes, each at its own origin.
    Sequence(Arc<Vec<Layout>>),
}

impl Layout {
    /// `size` consecutive bytes from offset 0.
    pub fn run(size: usize) -> Self {
        let end = size as isize;
        Self { origin: 0, size, runs: size.min(1), low: 0, high: end, end, shape: Shape::Run }
    }

    pub fn empty() -> Self {
        Self::run(0)
    }

    pub fn shifted(self, offset: isize) -> Self {
        let origin = self.origin + offset;
        self.at(origin)
    }

    /// The same pattern with its first byte at `origin`.
    pub fn at(self, origin: isize) -> Self {
        Self { origin: if self.size == 0 { 0 } else { origin }, ..self }
    }

    /// The layout with every byte widened to `factor` bytes. Lists are shared, not copied.
    pub fn scaled(&self, factor: usize) -> Self {
        let by = factor as isize;
        let shape = match &self.shape {
            Shape::Run => Shape::Run,
            Shape::Repeat { count, stride, item } => {
                Shape::Repeat { count: *count, stride: stride * by, item: memory::shared(item.scaled(factor)) }
            }
            Shape::Indexed { indices, scale, item } => Shape::Indexed {
                indices: indices.clone(),
                scale: scale * by,
                item: memory::shared(item.scaled(factor)),
            },
            Shape::Runs(list) => Shape::Runs(list.scaled(factor)),
            Shape::Sequence(parts) => {
                Shape::Sequence(Arc::new(memory::collect(parts.iter().map(|part| part.scaled(factor)))))
            }
        };
        Self {
            origin: self.origin * by,
            size: self.size * factor,
            runs: self.runs,
            low: self.low * by,
            high: self.high * by,
            end: self.end * by,
            shape,
        }
    }

    pub fn origin(&self) -> isize {
        self.origin
    }

    /// The length of the stream.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The number of maximal runs of consecutive bytes.
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// The lowest offset, and one past the highest.
    pub fn bounds(&self) -> std::ops::Range<isize> {
        self.origin + self.low..self.origin + self.high
    }

    /// The distance between the bounds.
    pub fn span(&self) -> usize {
        (self.high - self.low) as usize
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn is_run(&self) -> bool {
        self.shape == Shape::Run
    }

    /// Whether a copy of the layout `distance` further on starts where this one ends.
    fn joins_copy_at(&self, distance: isize) -> bool {
        self.end == distance
    }

    /// The heap bytes that the layout holds.
    pub fn heap_size(&self) -> usize {
        let boxed = |layout: &Layout| size_of::<Layout>() + layout.heap_size();
        match &self.shape {
            Shape::Run => 0,
            Shape::Repeat { item, .. } => boxed(item),
            Shape::Indexed { indices, item, .. } => indices.capacity() * size_of::<Index>() + boxed(item),
            Shape::Runs(list) => list.heap_size(),
            Shape::Sequence(parts) => parts.iter().map(boxed).sum(),
        }
    }
}
