//! Layouts made of parts of different shapes.

use std::sync::Arc;

use super::{FEW_RUNS, Layout, Shape, runs};
use crate::memory;

/// A part of at most this many runs dissolves into the runs of its neighbours.
const SMALL_PART: usize = 8;

impl Layout {
    /// The layout whose stream is those of `parts` in order.
    pub fn sequence(mut parts: Vec<Layout>) -> Self {
        parts.retain(|part| part.size > 0);
        if parts.len() == 1 {
            return parts.remove(0);
        }
        if parts.iter().map(|part| part.runs).sum::<usize>() <= FEW_RUNS {
            return Self::dissolved(&parts);
        }
        let is_small = |part: &Layout| part.runs <= SMALL_PART;
        let alike = |a: &Layout, b: &Layout| a.size == b.size && a.shape == b.shape;
        let mut groups = Vec::new();
        for group in parts.chunk_by(|a, b| (is_small(a) && is_small(b)) || alike(a, b)) {
            let layout = match group {
                [part] => part.clone(),
                [first, ..] if group.iter().all(|part| alike(part, first)) => {
                    let origins = memory::collect(group.iter().map(|part| part.origin));
                    Self::from_offsets(&origins, &first.clone().at(0))
                }
                _ => Self::dissolved(group),
            };
            memory::push(&mut groups, layout);
        }
        Self::joined(groups)
    }

    fn dissolved(parts: &[Layout]) -> Self {
        let mut merged = Vec::new();
        for part in parts {
            part.visit_runs(0, &mut |run| runs::append(&mut merged, run));
        }
        Self::from_maximal_runs(&merged)
    }

    /// A sequence of `parts` as they stand.
    pub(super) fn joined(mut parts: Vec<Layout>) -> Self {
        parts.retain(|part| part.size > 0);
        if parts.len() <= 1 {
            return parts.pop().unwrap_or_else(Self::empty);
        }
        parts.shrink_to_fit();
        let mut whole = Self::empty();
        whole.origin = parts[0].origin;
        for part in &mut parts {
            part.origin -= whole.origin;
            let joins = whole.size > 0 && whole.end == part.origin;
            whole.size += part.size;
            whole.runs += part.runs - usize::from(joins);
            whole.low = whole.low.min(part.bounds().start);
            whole.high = whole.high.max(part.bounds().end);
            whole.end = part.origin + part.end;
        }
        if whole.runs > 1 {
            whole.shape = Shape::Sequence(Arc::new(parts));
        }
        whole
    }
}
