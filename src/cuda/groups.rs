//! The entries of an index list, grouped by index, so that a kernel that writes needs no atomics.

use std::sync::Arc;

use super::context::PerContext;
use super::{Context, DeviceMemory};
use crate::error::Result;
use crate::layout::Index;
use crate::memory;
use crate::plan::IndexPlan;

/// As `Arguments` in `kernel.cu` describes them. The groups ascend, so neighbouring threads write neighbouring units.
pub struct Groups {
    pub count: usize,
    pub indices: DeviceMemory,
    pub firsts: DeviceMemory,
    pub members: DeviceMemory,
}

/// Holds `None` for a list in which no index repeats. The plan keeps the tables.
pub fn groups_of(context: &Context, plan: &IndexPlan) -> Result<Arc<Option<Groups>>> {
    let kept = plan.attachment(PerContext::<Option<Groups>>::new);
    kept.get(context, || {
        if plan.layout().is_disjoint() {
            return Ok(None);
        }
        let mut entries: Vec<(Index, Index)> = memory::with_capacity(plan.count());
        plan.layout().visit_runs(0, &mut |run| {
            (run.offset..run.end()).for_each(|index| entries.push((index as Index, entries.len() as Index)));
        });
        entries.sort_unstable();
        let (mut indices, mut firsts) = (Vec::new(), vec![0]);
        for group in entries.chunk_by(|a, b| a.0 == b.0) {
            let end = firsts[indices.len()] + group.len() as Index;
            memory::push(&mut indices, group[0].0);
            memory::push(&mut firsts, end);
        }
        if indices.len() == entries.len() {
            return Ok(None);
        }
        let members = memory::collect(entries.iter().map(|entry| entry.1));
        let [indices_there, firsts, members] =
            [&indices, &firsts, &members].map(|table| DeviceMemory::holding(context, table));
        Ok(Some(Groups { count: indices.len(), indices: indices_there?, firsts: firsts?, members: members? }))
    })
}
