//! Whether a layout names a byte twice. Only if it does not may writes be reordered.

use super::{Layout, Run, Shape};
use crate::memory;

/// Up to this many runs, a doubtful case is settled by sorting them all.
const SORTABLE_RUNS: usize = 4096;

impl Run {
    /// Whether no two of `runs` share a byte.
    pub fn are_disjoint(runs: &[Run]) -> bool {
        let ascending = |runs: &[Run]| runs.is_sorted_by(|a, b| a.end() <= b.offset);
        ascending(runs) || {
            let mut sorted = memory::collect(runs.iter().copied());
            sorted.sort_unstable_by_key(|run| run.offset);
            ascending(&sorted)
        }
    }
}

impl Layout {
    /// True only if no byte occurs twice. The time follows the description, so a layout whose
    /// large parts interleave irregularly may give false without an overlap.
    pub fn is_disjoint(&self) -> bool {
        self.size <= self.span()
            && (self.is_disjoint_by_spans() || (self.runs <= SORTABLE_RUNS && Run::are_disjoint(&self.to_runs())))
    }

    fn is_disjoint_by_spans(&self) -> bool {
        match &self.shape {
            Shape::Run => true,
            Shape::Repeat { .. } => {
                // Loops commute, so a transpose is disjoint if it nests in order of stride.
                let (mut loops, mut core) = (Vec::new(), self);
                while let Shape::Repeat { count, stride, item } = &core.shape {
                    loops.push((stride.unsigned_abs(), *count));
                    core = item;
                }
                loops.sort_unstable();
                let widen = |span: usize, &(stride, count): &(usize, usize)| {
                    (stride >= span).then(|| span + stride * (count - 1))
                };
                loops.iter().try_fold(core.span(), widen).is_some() && core.is_disjoint()
            }
            Shape::Indexed { indices, scale, item } => {
                let span = |&index| Run { offset: index as isize * scale, len: item.span() };
                item.is_disjoint() && Run::are_disjoint(&memory::collect(indices.iter().map(span)))
            }
            Shape::Runs(_) => Run::are_disjoint(&self.to_runs()),
            Shape::Sequence(parts) => {
                let span = |part: &Layout| Run { offset: part.bounds().start, len: part.span() };
                Run::are_disjoint(&memory::collect(parts.iter().map(span))) && parts.iter().all(Layout::is_disjoint)
            }
        }
    }
}
