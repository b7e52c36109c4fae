//! Layouts from lists of positions of one item: index lists and displacement lists.

use std::ops::{BitOr, Range};

use super::period::Motif;
use super::{FEW_RUNS, Index, Layout, Run, Shape};
use crate::memory;

/// The fewest displacements worth a strided part of their own.
const SMALLEST_DISPLACEMENT_NEST: usize = 16;
/// The same for indices. A part must not outweigh the stretch of the list that it replaces.
const SMALLEST_INDEX_NEST: usize = 96;
/// From this mean length on, an index list is kept as its runs.
const LONG_INDEX_RUN: usize = 16;
/// Below this mean length, runs that must be written in order are kept as their indices.
const SHORT_ORDERED_RUN: usize = 12;
/// Up to this many indices are walked sooner than several small loops are started.
const SHORT_LIST: usize = 256;

/// An entry of a list of positions.
pub trait Position: Copy + Eq + Default + BitOr<Output = Self> {
    fn minus(self, other: Self) -> Self;
    fn widen(self) -> isize;
}

macro_rules! positions {
    ($($type:ty),*) => {$(
        impl Position for $type {
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            fn widen(self) -> isize {
                self as isize
            }
        }
    )*};
}
positions!(Index, isize);

/// Entries of a list that form a box: `(count, step)` for each dimension, innermost first.
pub(super) struct Nest {
    pub entries: Range<usize>,
    dimensions: Vec<(usize, isize)>,
}

impl Nest {
    /// The largest box at the start of `list[start..]`.
    ///
    /// For example, `0 1 2 10 11 12 20` grows from one entry to `(3, 1)`, then by `(2, 10)`.
    fn at<P: Position>(list: &[P], start: usize) -> Self {
        let list = &list[start..];
        let (mut dimensions, mut covered) = (Vec::new(), 1);
        while 2 * covered <= list.len() {
            let step = list[covered].minus(list[0]);
            let count = 1 + leading_differences(&list[covered..], list, step) / covered;
            if count == 1 {
                break;
            }
            dimensions.push((count, step.widen()));
            covered *= count;
        }
        Self { entries: start..start + covered, dimensions }
    }

    pub fn around(&self, item: Layout, scale: isize) -> Layout {
        let wrap = |item, &(count, step): &(usize, isize)| Layout::repeat(count, step * scale, item);
        self.dimensions.iter().fold(item, wrap)
    }
}

/// For how many leading entries `later[i] - earlier[i]` is `step`, with wrapping. `earlier` is no shorter.
#[inline(always)]
pub fn leading_differences<P: Position>(later: &[P], earlier: &[P], step: P) -> usize {
    /// Whole blocks are compared without an early exit, which lets the compiler use vectors.
    #[inline(always)]
    fn in_blocks<P: Position, const LEN: usize>(later: &[P], earlier: &[P], step: P) -> usize {
        let mut done = 0;
        for (a, b) in later.as_chunks::<LEN>().0.iter().zip(earlier.as_chunks::<LEN>().0) {
            let mut bits = P::default();
            for i in 0..LEN {
                bits = bits | a[i].minus(b[i]).minus(step);
            }
            if bits != P::default() {
                break;
            }
            done += LEN;
        }
        done
    }
    let mut done = in_blocks::<P, 32>(later, earlier, step);
    done += in_blocks::<P, 4>(&later[done..], &earlier[done..], step);
    done + in_blocks::<P, 1>(&later[done..], &earlier[done..], step)
}

/// The boxes in `list` that have `smallest` entries or more.
pub(super) fn find_nests<P: Position>(list: &[P], smallest: usize) -> Vec<Nest> {
    // A few tries in a row find the start of a box after a ragged edge. Then skipping ahead keeps
    // the search cheap on a list with no pattern.
    const TRIES: usize = 4;
    const SKIP: usize = 512;
    let (mut nests, mut next, mut misses) = (Vec::new(), 0, 0);
    while next + smallest <= list.len() {
        let nest = Nest::at(list, next);
        next = nest.entries.end;
        if nest.entries.len() >= smallest {
            memory::push(&mut nests, nest);
            misses = 0;
        } else {
            misses += 1;
            next += if misses % TRIES == 0 { SKIP } else { 0 };
        }
    }
    nests
}

/// The parts for a list that has these `nests`, with `irregular` making those between them.
fn around_nests<P: Position>(list: &[P], nests: &[Nest], item: &Layout, irregular: impl Fn(&[P]) -> Layout) -> Layout {
    let between = |entries: &[P]| if entries.is_empty() { Layout::empty() } else { irregular(entries) };
    let mut parts = memory::with_capacity(2 * nests.len() + 1);
    let mut done = 0;
    for nest in nests {
        parts.push(between(&list[done..nest.entries.start]));
        parts.push(nest.around(item.clone(), 1).shifted(list[nest.entries.start].widen()));
        done = nest.entries.end;
    }
    parts.push(between(&list[done..]));
    Layout::joined(parts)
}

/// The layout of a list that is one box, or one motif over and over.
fn wholly_regular<P: Position>(list: &[P], item: &Layout, irregular: impl Fn(&[P]) -> Layout) -> Option<Layout> {
    let nest = Nest::at(list, 0);
    if nest.entries.end == list.len() {
        return Some(nest.around(item.clone(), 1).shifted(list[0].widen()));
    }
    let motif = Motif::find(list.len(), |i| list[i].widen(), |_| 0)?;
    (motif.len * motif.count == list.len()).then(|| {
        let stride = list[motif.len].minus(list[0]).widen();
        Layout::repeat(motif.count, stride, irregular(&list[..motif.len]))
    })
}

impl Layout {
    /// The layout of a list of non-negative indices of one-byte units, to be [scaled](Self::scaled).
    ///
    /// `ranks` are the lengths of its consecutive stretches, in each of which a pattern may start.
    pub fn from_indices(indices: &[Index], ranks: impl Iterator<Item = usize>) -> Self {
        if indices.is_empty() {
            return Self::empty();
        }
        let unit = Self::run(1);
        let motif =
            |indices: &[Index]| Self::from_runs(indices.iter().map(|&index| Run { offset: index as isize, len: 1 }));
        let repays = |layout: &Self| {
            indices.len() > SHORT_LIST || layout.is_one_loop_nest() || layout.size >= LONG_INDEX_RUN * layout.runs
        };
        let regular = wholly_regular(indices, &unit, motif);
        if let Some(layout) = regular.filter(|layout| repays(layout) && !layout.takes_a_call_per_short_run()) {
            return layout;
        }
        let (mut nests, mut start) = (Vec::new(), 0);
        for len in ranks {
            let found = find_nests(&indices[start..start + len], SMALLEST_INDEX_NEST).into_iter();
            for mut nest in found.filter(|nest| !nest.around(unit.clone(), 1).takes_a_call_per_short_run()) {
                nest.entries = start + nest.entries.start..start + nest.entries.end;
                memory::push(&mut nests, nest);
            }
            start += len;
        }
        around_nests(indices, &nests, &unit, |indices| {
            let layout = Self::indexed(memory::collect(indices.iter().copied()), 1, &unit);
            match layout.size / layout.runs {
                LONG_INDEX_RUN.. => Self::listed(&layout.to_runs()),
                _ => layout,
            }
        })
    }

    /// Whether it is blocks in at most two loops, which one kernel call runs.
    fn is_one_loop_nest(&self) -> bool {
        fn inner(layout: &Layout) -> &Layout {
            if let Shape::Repeat { item, .. } = &layout.shape { item } else { layout }
        }
        inner(inner(self)).is_run()
    }

    /// Runs that meet, as in a periodic grid, must be written in order. Short ones then go faster by index.
    fn takes_a_call_per_short_run(&self) -> bool {
        self.size / self.runs < SHORT_ORDERED_RUN && !self.is_one_loop_nest() && !self.is_disjoint()
    }

    /// A copy of `item` at each of the `offsets`.
    pub fn from_offsets(offsets: &[isize], item: &Layout) -> Self {
        if offsets.is_empty() || item.size == 0 {
            return Self::empty();
        }
        if item.is_run() || item.runs.saturating_mul(offsets.len()) <= FEW_RUNS {
            let runs = item.to_runs();
            let copy = |&offset| runs.iter().map(move |run| run.shifted(offset));
            return Self::from_runs(offsets.iter().flat_map(copy));
        }
        Self::placed(offsets, item)
    }

    /// Copies of `item`, which stays whole, at one or more `offsets`.
    pub(super) fn placed(offsets: &[isize], item: &Layout) -> Self {
        let irregular = |offsets: &[isize]| {
            Self::indexed_by_offsets(offsets, item).unwrap_or_else(|| {
                if item.is_run() {
                    let copy = |&offset| Run { offset: item.origin + offset, len: item.size };
                    return Self::listed(&memory::collect(offsets.iter().map(copy)));
                }
                let copy = |&offset| item.clone().shifted(offset);
                Self::joined(memory::collect(offsets.iter().map(copy)))
            })
        };
        wholly_regular(offsets, item, irregular)
            .unwrap_or_else(|| around_nests(offsets, &find_nests(offsets, SMALLEST_DISPLACEMENT_NEST), item, irregular))
    }

    /// Copies of `item` at `offsets`, unless they lie too far apart for an [`Index`].
    pub(super) fn indexed_by_offsets(offsets: &[isize], item: &Layout) -> Option<Self> {
        let distances = offsets.iter().map(|offset| offset - offsets[0]);
        let shift = distances.clone().fold(1 << 32, |bits, distance| bits | distance).trailing_zeros();
        let mut indices = memory::with_capacity(offsets.len());
        for distance in distances {
            indices.push(Index::try_from(distance >> shift).ok()?);
        }
        Some(Self::indexed(indices, 1 << shift, item).shifted(offsets[0]))
    }

    /// Copies of `item` at one or more `indices` times a positive `scale`, as they stand.
    fn indexed(indices: Vec<Index>, scale: isize, item: &Layout) -> Self {
        let first = indices[0];
        let origin = item.origin + first as isize * scale;
        if indices.len() == 1 {
            return item.clone().at(origin);
        }
        let offset = |index: Index| (index as isize - first as isize) * scale;
        let (low, high) = extremes(&indices);
        let joining_step = Index::try_from(item.end / scale).ok().filter(|_| item.end % scale == 0);
        let joins = joining_step.map_or(0, |step| count_steps(&indices, step));
        Self {
            origin,
            size: indices.len() * item.size,
            runs: indices.len() * item.runs - joins,
            low: item.low + offset(low),
            high: item.high + offset(high),
            end: item.end + offset(indices[indices.len() - 1]),
            shape: Shape::Indexed { indices: indices.into(), scale, item: item.clone().at(0).into() },
        }
    }
}

/// The lowest and the highest of one or more `indices`.
#[inline(always)]
pub fn extremes(indices: &[Index]) -> (Index, Index) {
    indices.iter().fold((Index::MAX, Index::MIN), |(low, high), &index| (low.min(index), high.max(index)))
}

/// How many neighbours in `indices` differ by exactly `step`.
fn count_steps(indices: &[Index], step: Index) -> usize {
    // Counters as wide as the indices vectorise best; the blocks keep them from overflowing.
    const BLOCK: usize = 1 << 20;
    let differs_by_step =
        |(&a, &b): (&Index, &Index)| Index::from((b.wrapping_sub(a) == step) & ((b >= a) == (step >= 0)));
    let blocks = indices.chunks(BLOCK).zip(indices[1..].chunks(BLOCK));
    blocks.map(|(a, b)| a.iter().zip(b).map(differs_by_step).sum::<Index>() as usize).sum()
}
