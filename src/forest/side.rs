//! The roots or the leaves of one rank, as a list for each neighbour.

use std::borrow::Cow;
use std::ffi::c_int;
use std::ops::Range;

use crate::error::{Result, ensure, guarded};
use crate::kernel::vectorised;
use crate::layout::{Index, extremes};
use crate::memory;
use crate::plan::IndexPlan;

pub struct List {
    pub rank: c_int,
    /// Borrowed from PETSc by a forest that [stands in](super::Manner::Petsc) for one of its own.
    pub indices: Cow<'static, [Index]>,
    /// The lowest index, and one past the highest.
    pub bounds: Range<isize>,
    /// Whether the indices count up by one.
    pub is_run: bool,
    /// Whether no other list of the side has an index within the bounds.
    pub is_alone: bool,
    pub plan: Option<IndexPlan>,
    /// The place of `rank` among the forest's peers, unless it is this rank.
    pub peer: Option<usize>,
}

pub struct Side {
    /// By ascending rank. None is empty.
    pub lists: Vec<List>,
    pub bounds: Range<isize>,
}

impl List {
    pub fn new(rank: c_int, mut indices: Vec<Index>) -> Self {
        indices.shrink_to_fit();
        Self::of(rank, indices.into())
    }

    pub fn of(rank: c_int, indices: Cow<'static, [Index]>) -> Self {
        let (low, high) = vectorised(|| extremes(&indices));
        let bounds = low as isize..(high as isize).saturating_add(1);
        let rises = || indices.iter().zip(&indices[1..]).fold(true, |rises, (a, b)| rises & (a < b));
        let is_run = !indices.is_empty() && bounds.len() == indices.len() && vectorised(rises);
        Self { rank, indices, bounds, is_run, is_alone: false, plan: None, peer: None }
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }
}

impl Side {
    pub fn new(mut lists: Vec<List>) -> Self {
        lists.retain(|list| list.len() > 0);
        lists.sort_unstable_by_key(|list| list.bounds.start);
        let (start, mut end) = (lists.first().map_or(0, |list| list.bounds.start), 0);
        for i in 0..lists.len() {
            let ends_first = lists.get(i + 1).is_none_or(|next| lists[i].bounds.end <= next.bounds.start);
            lists[i].is_alone = end <= lists[i].bounds.start && ends_first;
            end = end.max(lists[i].bounds.end);
        }
        lists.sort_unstable_by_key(|list| list.rank);
        Self { lists, bounds: start..end }
    }

    pub fn list_for(&self, rank: c_int) -> Option<&List> {
        self.lists.binary_search_by_key(&rank, |list| list.rank).ok().map(|at| &self.lists[at])
    }

    /// The lists for other ranks, each with its peer.
    #[inline]
    pub fn remote(&self) -> impl Iterator<Item = (usize, &List)> {
        self.lists.iter().filter_map(|list| Some((list.peer?, list)))
    }

    /// Whether the lists for other ranks, one after the other, count up by one.
    #[inline]
    pub fn is_one_remote_run(&self) -> bool {
        let mut end = None;
        self.remote()
            .all(|(_, list)| list.is_run && end.replace(list.bounds.end).is_none_or(|end| end == list.bounds.start))
    }

    pub fn edges(&self) -> usize {
        self.lists.iter().map(List::len).sum()
    }

    pub fn ensure_countable(&self) -> Result {
        ensure!(Index::try_from(self.edges()).is_ok(), Overflow, "{} edges do not fit in a PetscInt", self.edges());
        Ok(())
    }

    /// Plans the lists. One that cannot be planned is followed as it is.
    pub fn plan(&mut self) {
        for list in self.lists.iter_mut().filter(|list| !list.is_run && list.plan.is_none()) {
            list.plan = guarded(|| IndexPlan::new(&list.indices, std::iter::once(list.len()))).ok();
        }
    }

    /// Counts each index's occurrences into `degrees`, which are zero.
    pub fn count(&self, degrees: &mut [Index]) {
        self.lists.iter().flat_map(|list| list.indices.iter()).for_each(|&index| degrees[index as usize] += 1);
    }

    /// The side in which each edge has an entry of its own: by root, then by rank, then in list order.
    pub fn spread(&self) -> Self {
        let mut next = memory::collect(std::iter::repeat_n(0, self.bounds.end as usize));
        self.count(&mut next);
        next.iter_mut().fold(0, |start, degree| start + std::mem::replace(degree, start));
        self.with_indices(|&root| {
            next[root as usize] += 1;
            next[root as usize] - 1
        })
    }

    /// The same edges, with each index changed in list order.
    pub fn with_indices(&self, mut change: impl FnMut(&Index) -> Index) -> Self {
        let changed = |list: &List| List {
            peer: list.peer,
            ..List::new(list.rank, memory::collect(list.indices.iter().map(&mut change)))
        };
        Self::new(memory::collect(self.lists.iter().map(changed)))
    }
}
