//! A layout, run by run.

use std::ops::ControlFlow;

use super::{Layout, Run, Shape, runs};

impl Layout {
    /// Calls `visit` on each run in stream order. Runs that touch may come separately.
    pub fn visit_runs(&self, base: isize, visit: &mut impl FnMut(Run)) {
        let _ = self.visit_runs_from(0, base, &mut |run| {
            visit(run);
            ControlFlow::Continue(())
        });
    }

    /// The same from stream byte `start` on, until `visit` breaks.
    pub fn visit_runs_from(
        &self,
        start: usize,
        base: isize,
        visit: &mut impl FnMut(Run) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if start >= self.size {
            return ControlFlow::Continue(());
        }
        let offset = base + self.origin;
        let tail =
            |run: Run, skipped: usize| Run { offset: offset + run.offset + skipped as isize, len: run.len - skipped };
        match &self.shape {
            Shape::Run => visit(tail(Run { offset: 0, len: self.size }, start)),
            Shape::Repeat { count, stride, item } => {
                item.visit_copies(start, *count, |i| offset + i as isize * stride, visit)
            }
            Shape::Indexed { indices, scale, item } => {
                let place = |i: usize| offset + (indices[i] as isize - indices[0] as isize) * scale;
                item.visit_copies(start, indices.len(), place, visit)
            }
            Shape::Runs(list) => {
                list.iter_from(start).try_for_each(|(position, run)| visit(tail(run, start.saturating_sub(position))))
            }
            Shape::Sequence(parts) => {
                let mut skipped = start;
                parts.iter().try_for_each(|part| {
                    let flow = part.visit_runs_from(skipped, offset, visit);
                    skipped = skipped.saturating_sub(part.size);
                    flow
                })
            }
        }
    }

    /// Visits `count` copies, each at its `place`, from byte `start` of their stream on.
    fn visit_copies(
        &self,
        start: usize,
        count: usize,
        place: impl Fn(usize) -> isize,
        visit: &mut impl FnMut(Run) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let first = start / self.size;
        self.visit_runs_from(start % self.size, place(first), visit)?;
        (first + 1..count).try_for_each(|i| match self.shape {
            Shape::Run => visit(Run { offset: place(i), len: self.size }),
            _ => self.visit_runs_from(0, place(i), visit),
        })
    }

    /// The maximal runs in stream order.
    pub fn to_runs(&self) -> Vec<Run> {
        if let Shape::Indexed { indices, scale, item } = &self.shape
            && item.is_run()
        {
            let base = self.origin - indices[0] as isize * scale;
            let offsets = indices.iter().map(|&index| base + index as isize * scale);
            return runs::merge(offsets.map(|offset| Run { offset, len: item.size }), self.runs);
        }
        let mut runs = crate::memory::with_capacity(self.runs);
        self.visit_runs(0, &mut |run| runs::append(&mut runs, run));
        runs
    }
}
