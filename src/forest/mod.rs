//! Star forests: each leaf refers to one root on some rank, and data moves along those edges.
//!
//! The order of every write is fixed: a rank's own edges apply in Begin, and the others in End by
//! ascending rank, each list in its order. So results depend on neither timing nor transport.

mod context;
mod exchange;
mod graph;
mod handshake;
mod local;
mod operation;
mod side;
mod view;
mod worker;

use std::ffi::c_int;

use context::{Claim, Context};
pub use exchange::{Call, Kind};
pub use graph::{Graph, Leaves, Lists, Remotes};
use local::JointRuns;
use operation::{LANES, Operation};
pub use side::Side;

use crate::error::{Result, ensure, guarded};
use crate::layout::Index;
use crate::memory::{self, Buffer};
use crate::mpi::{Address, Comm};
use crate::report;
use crate::transport::{self, Inbox, Outbox};

/// The consecutive tags that a forest takes.
pub const TAGS: c_int = LANES as c_int * transport::TAGS;

/// Whose rules a forest keeps, where ours and PetscSF's differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Own,
    /// A program must not be able to tell the forest from PETSc's:
    /// - MPI uses an array in place only where PETSc would let it.
    /// - An End may have another op than its Begin, which then applies to the edges of other ranks.
    /// - A predefined op that the unit lacks goes to `MPI_Reduce_local`.
    Petsc,
}

impl Manner {
    /// Lists are planned in this use of a forest. Planning costs about ten uses, which most of the forests
    /// that PETSc makes while it sets a solver up would never repay.
    fn planning_use(self) -> u64 {
        if self == Self::Own { 8 } else { 32 }
    }
}

#[expect(clippy::vec_box, reason = "a large operation changes lists at every Begin and End")]
pub struct Forest {
    comm: Comm,
    manner: Manner,
    pub graph: Graph,
    /// The roots as gather and scatter see them.
    spread_roots: Option<Side>,
    /// For our own edges with the roots, and with the spread roots.
    joint_runs: [JointRuns; 2],
    /// The other ranks that we have edges with, in ascending order.
    peers: Vec<Peer>,
    /// The entries of all lists for those.
    remote_entries: usize,
    uses: u64,
    /// Oldest first.
    pending: Vec<Box<Operation>>,
    spare: Vec<Box<Operation>>,
    bounce: Buffer,
    /// Whether an exchange failed half-way. MPI may then still use its memory, which is never freed.
    is_broken: bool,
    /// Dropped last, since the peers use its communicator.
    claim: Option<Claim>,
}

struct Peer {
    rank: c_int,
    inboxes: [Inbox; LANES],
    outboxes: [Outbox; LANES],
}

impl Peer {
    /// `first` has the first of the forest's tags.
    fn new(first: Address) -> Self {
        let lanes = std::array::from_fn(|lane| Address { tag: first.tag + lane as c_int * transport::TAGS, ..first });
        Self { rank: first.rank, inboxes: lanes.map(Inbox::new), outboxes: lanes.map(Outbox::new) }
    }
}

impl Forest {
    /// Collective. If `leaves` or the graph is bad on any rank, every rank gets an error.
    pub fn discover(comm: Comm, is_global: bool, leaves: Result<Leaves>) -> Result<Box<Self>> {
        transport::ensure_open()?;
        let context = Context::of(comm)?;
        let graph = Graph::discover(context.comm, is_global, leaves)?;
        let forest = guarded(|| Ok(Self::unconnected(context.comm, graph?, Manner::Own)));
        let (mut forest, claim) = context.conclude(forest)?;
        forest.connect(claim.first);
        forest.claim = Some(claim);
        Ok(forest)
    }

    /// Uses the [`TAGS`] tags from `tag` on, of the caller's own `comm`.
    pub fn with_tags(comm: Comm, tag: c_int, graph: Graph, manner: Manner) -> Result<Box<Self>> {
        let last = comm.largest_tag() - (TAGS - 1);
        ensure!((0..=last).contains(&tag), OutOfRange, "tag is {tag}, but must be from 0 to {last}");
        let mut forest = Self::unconnected(comm, graph, manner);
        forest.connect(tag);
        Ok(forest)
    }

    /// Takes all the memory, so that nothing fails once the ranks have agreed.
    fn unconnected(comm: Comm, mut graph: Graph, manner: Manner) -> Box<Self> {
        let Graph { roots, leaves, .. } = &mut graph;
        let mut remote = memory::with_capacity(roots.lists.len() + leaves.lists.len());
        remote.extend(roots.lists.iter_mut().chain(&mut leaves.lists).filter(|list| list.rank != comm.rank));
        remote.sort_unstable_by_key(|list| list.rank);
        let (mut peers, remote_entries) = (Vec::new(), remote.iter().map(|list| list.len()).sum());
        for lists in remote.chunk_by_mut(|a, b| a.rank == b.rank) {
            lists.iter_mut().for_each(|list| list.peer = Some(peers.len()));
            memory::push(&mut peers, Peer::new(Address { comm, rank: lists[0].rank, tag: 0 }));
        }
        memory::boxed(Self {
            comm,
            manner,
            graph,
            spread_roots: None,
            joint_runs: Default::default(),
            peers,
            remote_entries,
            uses: 0,
            pending: Vec::new(),
            spare: Vec::new(),
            bounce: Buffer::default(),
            is_broken: false,
            claim: None,
        })
    }

    fn connect(&mut self, tag: c_int) {
        for peer in &mut self.peers {
            *peer = Peer::new(Address { comm: self.comm, rank: peer.rank, tag });
        }
        report::FORESTS.add(0);
    }

    /// Gives each edge of the root side, in list order, another root.
    pub fn replace_roots(&mut self, root_count: usize, indices: &[Index]) -> Result {
        let (edges, mut indices) = (self.graph.roots.edges(), indices.iter().copied());
        ensure!(indices.len() == edges, Size, "there are {} indices, but the roots have {edges} edges", indices.len());
        self.set_roots(root_count, self.graph.roots.with_indices(|_| indices.next().unwrap_or_default()))
    }

    /// The same from ready lists, which the forest borrows.
    pub fn remap_roots(&mut self, lists: Lists<'static>) -> Result {
        self.set_roots(self.graph.root_count, self.graph.roots.remapped(self.comm, lists)?)
    }

    fn set_roots(&mut self, root_count: usize, roots: Side) -> Result {
        self.ensure_idle()?;
        self.graph.replace_roots(root_count, roots)?;
        (self.spread_roots, self.joint_runs) = Default::default();
        self.plan();
        Ok(())
    }

    /// Succeeds if the forest may be changed or dropped.
    pub fn ensure_idle(&self) -> Result {
        let pending = self.pending.len();
        ensure!(pending == 0 || self.is_broken, WrongState, "the forest has {pending} operations that have not ended");
        Ok(())
    }
}

impl Drop for Forest {
    fn drop(&mut self) {
        if self.is_broken {
            std::mem::forget((std::mem::take(&mut self.pending), std::mem::take(&mut self.peers)));
        }
    }
}
