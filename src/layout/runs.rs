//! Layouts from lists of runs.

use std::sync::Arc;

use super::period::Motif;
use super::{Layout, Shape};
use crate::memory;

/// A stretch of this many runs of one length is worth a part of its own.
const EQUAL_STRETCH: usize = 16;

/// Consecutive bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub offset: isize,
    pub len: usize,
}

impl Run {
    pub fn end(self) -> isize {
        self.offset + self.len as isize
    }

    pub fn shifted(self, by: isize) -> Self {
        Self { offset: self.offset + by, len: self.len }
    }
}

impl From<Run> for Layout {
    fn from(run: Run) -> Self {
        Self::run(run.len).at(run.offset)
    }
}

/// Adds `run` to a list of maximal runs.
#[inline]
pub(super) fn append(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        _ if run.len == 0 => {}
        Some(last) if last.end() == run.offset => last.len += run.len,
        _ => memory::push(runs, run),
    }
}

/// The `count` maximal runs that the non-empty `pieces` form.
///
/// Whether two entries of a mesh touch is a coin toss, so this loop does not branch on it.
pub(super) fn merge(pieces: impl Iterator<Item = Run>, count: usize) -> Vec<Run> {
    let mut runs = memory::collect(std::iter::repeat_n(Run { offset: 0, len: 0 }, count));
    let (mut current, mut start, mut end) = (usize::MAX, 0, isize::MIN);
    for piece in pieces {
        let starts_run = piece.offset != end;
        current = current.wrapping_add(usize::from(starts_run));
        start = std::hint::select_unpredictable(starts_run, piece.offset, start);
        end = piece.end();
        runs[current] = Run { offset: start, len: (end - start) as usize };
    }
    runs
}

/// A list of runs that can be searched by stream position and shared between scales.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunList {
    /// Each run's offset and stream position, then one entry for the end of the stream.
    marks: Arc<Vec<(isize, usize)>>,
    scale: usize,
}

impl RunList {
    fn new(runs: &[Run]) -> Self {
        let mut marks = memory::with_capacity(runs.len() + 1);
        let mut position = 0;
        for run in runs {
            marks.push((run.offset - runs[0].offset, position));
            position += run.len;
        }
        marks.push((0, position));
        Self { marks: marks.into(), scale: 1 }
    }

    pub(super) fn scaled(&self, factor: usize) -> Self {
        Self { marks: self.marks.clone(), scale: self.scale * factor }
    }

    pub(super) fn heap_size(&self) -> usize {
        size_of_val(self.marks.as_slice())
    }

    pub fn iter(&self) -> impl Iterator<Item = Run> {
        self.iter_from(0).map(|(_, run)| run)
    }

    /// The runs, each with its stream position, from the one that holds stream byte `position`.
    pub fn iter_from(&self, position: usize) -> impl Iterator<Item = (usize, Run)> {
        let scale = self.scale;
        let first = match position {
            0 => 0,
            _ => self.marks.partition_point(|mark| mark.1 * scale <= position) - 1,
        };
        self.marks[first..].windows(2).map(move |pair| {
            let [(offset, start), (_, end)] = [pair[0], pair[1]];
            (start * scale, Run { offset: offset * scale as isize, len: (end - start) * scale })
        })
    }
}

impl Layout {
    /// The layout whose stream is these runs in order. They may be empty, touch or overlap.
    pub fn from_runs(runs: impl IntoIterator<Item = Run>) -> Self {
        let mut merged = Vec::new();
        runs.into_iter().for_each(|run| append(&mut merged, run));
        Self::from_maximal_runs(&merged)
    }

    pub(super) fn from_maximal_runs(runs: &[Run]) -> Self {
        match runs {
            [] => return Self::empty(),
            [run] => return (*run).into(),
            _ => {}
        }
        if runs.iter().all(|run| run.len == runs[0].len) {
            let offsets = memory::collect(runs.iter().map(|run| run.offset));
            return Self::placed(&offsets, &Self::run(runs[0].len));
        }
        if let Some(motif) = Motif::find(runs.len(), |i| runs[i].offset, |i| runs[i].len) {
            let stride = runs[motif.start + motif.len].offset - runs[motif.start].offset;
            let item = Self::from_maximal_runs(&runs[motif.start..][..motif.len]);
            return Self::joined(vec![
                Self::from_maximal_runs(&runs[..motif.start]),
                Self::looped(motif.count, stride, item),
                Self::from_maximal_runs(&runs[motif.end()..]),
            ]);
        }
        Self::split_at_regular_stretches(runs)
    }

    /// Gives a part of its own to each stretch of equal runs that forms a strided nest.
    fn split_at_regular_stretches(runs: &[Run]) -> Self {
        let mut parts = Vec::new();
        let (mut irregular_from, mut next) = (0, 0);
        for stretch in runs.chunk_by(|a, b| a.len == b.len) {
            let start = next;
            next += stretch.len();
            if stretch.len() < EQUAL_STRETCH {
                continue;
            }
            let offsets = memory::collect(stretch.iter().map(|run| run.offset));
            for nest in super::offsets::find_nests(&offsets, EQUAL_STRETCH) {
                let before = &runs[irregular_from..start + nest.entries.start];
                irregular_from = start + nest.entries.end;
                memory::push(&mut parts, Self::irregular(before));
                let offset = offsets[nest.entries.start];
                memory::push(&mut parts, nest.around(Self::run(stretch[0].len), 1).at(offset));
            }
        }
        memory::push(&mut parts, Self::irregular(&runs[irregular_from..]));
        Self::joined(parts)
    }

    /// Runs with no pattern. Blocks of one size that only touch by chance stay blocks, since a
    /// kernel of one width is the fastest.
    fn irregular(runs: &[Run]) -> Self {
        let block = runs.iter().map(|run| run.len).min().unwrap_or(0);
        let size: usize = runs.iter().map(|run| run.len).sum();
        if runs.len() >= EQUAL_STRETCH
            && size / block <= 2 * runs.len()
            && runs.iter().all(|run| run.len == block || run.len % block == 0)
        {
            let mut offsets = memory::with_capacity(size / block);
            runs.iter().for_each(|run| offsets.extend((run.offset..run.end()).step_by(block)));
            if let Some(layout) = Self::indexed_by_offsets(&offsets, &Self::run(block)) {
                return layout;
            }
        }
        Self::listed(runs)
    }

    /// Maximal runs as they stand.
    pub(super) fn listed(runs: &[Run]) -> Self {
        let (first, last) = match runs {
            [] => return Self::empty(),
            [run] => return (*run).into(),
            [first, .., last] => (first, last),
        };
        let origin = first.offset;
        Self {
            origin,
            size: runs.iter().map(|run| run.len).sum(),
            runs: runs.len(),
            low: runs.iter().fold(origin, |low, run| low.min(run.offset)) - origin,
            high: runs.iter().fold(origin, |high, run| high.max(run.end())) - origin,
            end: last.end() - origin,
            shape: Shape::Runs(RunList::new(runs)),
        }
    }
}
