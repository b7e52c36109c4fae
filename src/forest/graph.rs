//! From the ways to give a graph to its two-sided lists.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::c_int;

use super::handshake::{Referrers, exchange};
use super::side::{List, Side};
use crate::error::{Result, ensure, error, guarded};
use crate::layout::Index;
use crate::memory;
use crate::mpi::Comm;

/// One rank's part of a star forest.
pub struct Graph {
    pub root_count: usize,
    /// For each rank with leaves on our roots, those roots.
    pub roots: Side,
    /// For each rank that owns roots of our leaves, those leaves. Entry `k` pairs with entry `k` there.
    pub leaves: Side,
}

/// The roots that a rank's leaves refer to.
pub enum Remotes<'a> {
    Pairs {
        ranks: &'a [c_int],
        indices: &'a [Index],
    },
    /// Indices into all ranks' roots in rank order.
    Global(&'a [Index]),
}

/// What one rank knows by itself.
pub struct Leaves<'a> {
    pub root_count: usize,
    /// Where each leaf is in its array, unless they are 0, 1, 2 and so on.
    pub positions: Option<&'a [Index]>,
    pub remotes: Remotes<'a>,
}

/// Ready lists: `ranks[r]` has `indices[offsets[r]..offsets[r + 1]]`.
pub struct Lists<'a> {
    pub ranks: &'a [c_int],
    pub offsets: &'a [Index],
    pub indices: &'a [Index],
}

type Keep<'a> = fn(&'a [Index]) -> Cow<'static, [Index]>;

/// The leaves whose roots one rank owns, and those roots.
pub(super) struct Edges {
    pub rank: c_int,
    leaves: Vec<Index>,
    pub roots: Vec<Index>,
}

impl Graph {
    /// Collective, also for a rank whose `leaves` are an error. Only that rank, or the owner of a missing
    /// root, gets one.
    pub(super) fn discover(comm: Comm, is_global: bool, leaves: Result<Leaves>) -> Result<Result<Self>> {
        let root_count = leaves.as_ref().map_or(0, |leaves| leaves.root_count);
        let size = if leaves.is_ok() { root_count as i64 } else { -1 };
        let sizes = if is_global { comm.gather_all(size)? } else { Vec::new() };
        // Without every size, good global indices could look like this rank's mistake.
        let edges = guarded(|| {
            leaves.and_then(|leaves| if sizes.contains(&-1) { Ok(Vec::new()) } else { leaves.by_owner(comm, sizes) })
        });
        match guarded(|| exchange(comm, edges.as_deref().unwrap_or_default())) {
            Ok(referrers) => Ok(guarded(|| Self::from_edges(comm, root_count, edges?, referrers?))),
            Err(error) => {
                // MPI may still be sending them.
                std::mem::forget(edges);
                Err(error)
            }
        }
    }

    fn from_edges(comm: Comm, root_count: usize, mut edges: Vec<Edges>, mut referrers: Referrers) -> Result<Self> {
        if let Some(own) = edges.iter_mut().find(|edges| edges.rank == comm.rank) {
            memory::push(&mut referrers, (own.rank, std::mem::take(&mut own.roots)));
        }
        let roots = memory::collect(referrers.into_iter().map(|(rank, roots)| List::new(rank, roots)));
        let leaves = memory::collect(edges.into_iter().map(|edges| List::new(edges.rank, edges.leaves)));
        Self::new(root_count, Side::new(roots), Side::new(leaves))
    }

    /// `keep` copies or borrows the indices of one list.
    pub fn from_lists<'a>(
        comm: Comm,
        root_count: usize,
        roots: Lists<'a>,
        leaves: Lists<'a>,
        keep: Keep<'a>,
    ) -> Result<Self> {
        let graph = Self::new(root_count, roots.to_side(comm, "root", keep)?, leaves.to_side(comm, "leaf", keep)?)?;
        let [roots, leaves] = [&graph.roots, &graph.leaves].map(|side| side.list_for(comm.rank).map_or(0, List::len));
        ensure!(roots == leaves, Size, "the lists for this rank itself have {roots} roots but {leaves} leaves");
        Ok(graph)
    }

    pub(super) fn replace_roots(&mut self, root_count: usize, roots: Side) -> Result {
        ensure_roots(&roots, root_count)?;
        (self.root_count, self.roots) = (root_count, roots);
        Ok(())
    }

    fn new(root_count: usize, roots: Side, leaves: Side) -> Result<Self> {
        ensure_roots(&roots, root_count)?;
        ensure!(leaves.bounds.start >= 0, OutOfRange, "a leaf has the negative position {}", leaves.bounds.start);
        Ok(Self { root_count, roots, leaves })
    }
}

impl Side {
    /// The same edges with the indices of `lists`, which it borrows.
    pub(super) fn remapped(&self, comm: Comm, lists: Lists<'static>) -> Result<Self> {
        let mut side = lists.to_side(comm, "root", Cow::Borrowed)?;
        let shape = |list: &List| (list.rank, list.len());
        ensure!(side.lists.iter().map(shape).eq(self.lists.iter().map(shape)), Size, "the lists have changed shape");
        side.lists.iter_mut().zip(&self.lists).for_each(|(new, old)| new.peer = old.peer);
        Ok(side)
    }
}

fn ensure_roots(roots: &Side, root_count: usize) -> Result {
    for List { rank, bounds, .. } in &roots.lists {
        let stray = if bounds.start < 0 { bounds.start } else { bounds.end - 1 };
        let exists = bounds.start >= 0 && bounds.end as usize <= root_count;
        ensure!(exists, OutOfRange, "a leaf of rank {rank} refers to root {stray}, but there are {root_count} roots");
    }
    Ok(())
}

fn ensure_rank(comm: Comm, rank: c_int) -> Result {
    ensure!((0..comm.size).contains(&rank), OutOfRange, "there is no rank {rank} among {}", comm.size);
    Ok(())
}

impl Leaves<'_> {
    /// `sizes` are all ranks' numbers of roots, for global indices.
    fn by_owner(&self, comm: Comm, mut sizes: Vec<i64>) -> Result<Vec<Edges>> {
        match self.remotes {
            Remotes::Pairs { ranks, indices } => {
                self.group(comm, ranks.iter().zip(indices).map(|(&rank, &root)| Ok((rank, root))))
            }
            Remotes::Global(indices) => {
                let mut total = 0i64;
                for size in &mut sizes {
                    total = total.saturating_add(*size);
                    *size = total;
                }
                let (ends, mut rank, mut owned) = (sizes, 0, 0..0);
                self.group(
                    comm,
                    indices.iter().map(|&global| {
                        let global = global as isize as i64;
                        if !owned.contains(&global) {
                            ensure!(
                                (0..total).contains(&global),
                                OutOfRange,
                                "there is no global root {global} among {total}"
                            );
                            rank = ends.partition_point(|&end| end <= global);
                            owned = rank.checked_sub(1).map_or(0, |before| ends[before])..ends[rank];
                        }
                        Ok((rank as c_int, (global - owned.start) as Index))
                    }),
                )
            }
        }
    }

    fn group(&self, comm: Comm, remotes: impl Iterator<Item = Result<(c_int, Index)>>) -> Result<Vec<Edges>> {
        // In front of the map, for neighbours that alternate.
        let mut recent = [None; 64];
        let (mut groups, mut places) = (Vec::<Edges>::new(), HashMap::new());
        for (leaf, remote) in remotes.enumerate() {
            let (rank, root) = remote?;
            let place = match &mut recent[rank as usize % 64] {
                Some((known, place)) if *known == rank => *place,
                slot => {
                    ensure_rank(comm, rank)?;
                    memory::reserve_entry(&mut places);
                    let place = *places.entry(rank).or_insert(groups.len());
                    if place == groups.len() {
                        memory::push(&mut groups, Edges { rank, leaves: Vec::new(), roots: Vec::new() });
                    }
                    slot.insert((rank, place)).1
                }
            };
            memory::push(&mut groups[place].leaves, self.positions.map_or(leaf as Index, |positions| positions[leaf]));
            memory::push(&mut groups[place].roots, root);
        }
        let is_countable =
            groups.iter().all(|edges| edges.rank == comm.rank || c_int::try_from(edges.roots.len()).is_ok());
        ensure!(is_countable, Unsupported, "2^31 or more leaves refer to one other rank");
        Ok(groups)
    }
}

impl<'a> Lists<'a> {
    fn to_side(&self, comm: Comm, name: &str, keep: Keep<'a>) -> Result<Side> {
        let list = |(&rank, ends): (&c_int, &[Index])| -> Result<List> {
            ensure_rank(comm, rank)?;
            let indices = usize::try_from(ends[0]).ok().and_then(|start| self.indices.get(start..ends[1] as usize));
            let indices = indices.ok_or_else(|| {
                error!(OutOfRange, "the {name} offsets go from {} to {} at rank {rank}", ends[0], ends[1])
            })?;
            Ok(List::of(rank, keep(indices)))
        };
        let mut lists = memory::with_capacity(self.ranks.len());
        self.ranks
            .iter()
            .zip(self.offsets.windows(2))
            .try_for_each(|entry| list(entry).map(|list| lists.push(list)))?;
        let side = Side::new(lists);
        match side.lists.windows(2).find(|pair| pair[0].rank == pair[1].rank) {
            Some(pair) => Err(error!(Wrong, "rank {} has two {name} lists", pair[0].rank)),
            None => Ok(side),
        }
    }
}
