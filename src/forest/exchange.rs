//! Beginning and ending operations on a forest.

use std::sync::Arc;

use super::local::JointRuns;
use super::operation::{Memory, Operation, Route};
use super::side::Side;
use super::worker::{Combine, Worker, ensure_on_host, ensure_reachable};
use super::{Forest, Graph, Manner};
use crate::error::{Result, ensure, error};
use crate::layout::MAX_BYTES;
use crate::mpi::{Datatype, MPI_Datatype, MPI_Op};
use crate::{memory, report, transport};

/// With this many spare operations, a new kind or unit takes the memory of the one that has rested longest.
const MOST_SPARE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Broadcast,
    Reduce,
    Fetch,
    Gather,
    Scatter,
}

/// The arguments that an End shares with its Begin, but for the unit.
#[derive(Clone, Copy)]
pub struct Call {
    pub kind: Kind,
    pub from: *mut u8,
    pub to: *mut u8,
    /// Where a fetch stores the old roots.
    pub update: *mut u8,
    pub op: MPI_Op,
}

impl Kind {
    fn starts_at_roots(self) -> bool {
        matches!(self, Self::Broadcast | Self::Scatter)
    }

    fn spreads(self) -> bool {
        matches!(self, Self::Gather | Self::Scatter)
    }

    /// The side that sends, and the side that receives.
    #[inline]
    fn sides<'a>(self, graph: &'a Graph, spread_roots: &'a Option<Side>) -> (&'a Side, &'a Side) {
        let roots = spread_roots.as_ref().filter(|_| self.spreads()).unwrap_or(&graph.roots);
        if self.starts_at_roots() { (roots, &graph.leaves) } else { (&graph.leaves, roots) }
    }
}

/// Borrows only the fields that the route needs.
macro_rules! route {
    ($forest:ident, $kind:expr) => {{
        let (from, to) = $kind.sides(&$forest.graph, &$forest.spread_roots);
        Route { comm: $forest.comm, manner: $forest.manner, from, to, peers: &mut $forest.peers }
    }};
}

impl Forest {
    /// Never waits for another rank.
    ///
    /// # Safety
    /// Until the End, the arrays hold their side's units, any two of which are the same or disjoint.
    pub unsafe fn begin(&mut self, call: Call, handle: MPI_Datatype) -> Result {
        self.ensure_usable()?;
        let operation = Datatype::with(handle, |datatype| self.prepare(call, datatype, handle))?;
        let is_empty = operation.unit.size() == 0;
        self.pending.push(operation);
        // SAFETY: by the contract.
        if is_empty { Ok(()) } else { self.or_break(|forest| unsafe { forest.start_newest() }) }
    }

    /// Ends the oldest operation with these arguments.
    ///
    /// # Safety
    /// The arrays are still as its Begin required.
    pub unsafe fn end(&mut self, call: Call, handle: MPI_Datatype) -> Result {
        self.ensure_usable()?;
        let key =
            |call: &Call| (call.kind, call.from, call.to, call.update, (self.manner == Manner::Own).then_some(call.op));
        let at = Datatype::with(handle, |datatype| {
            Ok(self
                .pending
                .iter()
                .position(|pending| key(&pending.call) == key(&call) && pending.datatype.equals(datatype)))
        })?;
        let at =
            at.ok_or_else(|| error!(WrongState, "no operation has begun with this unit, these arrays and this op"))?;
        if self.manner == Manner::Petsc {
            self.pending[at].adopt_op(route!(self, call.kind), call.op, handle)?;
        }
        // SAFETY: by the contract.
        self.or_break(|forest| unsafe { forest.finish(at) })?;
        let ended = self.pending.remove(at);
        self.spare.push(ended);
        Ok(())
    }

    #[inline]
    fn ensure_usable(&self) -> Result {
        ensure!(!self.is_broken, WrongState, "an earlier operation on the forest failed, so it can only be destroyed");
        transport::ensure_open()
    }

    /// Runs a step after which the ranks agree only if it succeeds.
    #[inline]
    fn or_break(&mut self, step: impl FnOnce(&mut Self) -> Result) -> Result {
        self.is_broken = true;
        step(self).inspect(|()| self.is_broken = false)
    }

    /// Makes every check, and finds an operation for the call.
    #[inline]
    fn prepare(&mut self, call: Call, datatype: &Arc<Datatype>, handle: MPI_Datatype) -> Result<Box<Operation>> {
        let unit = datatype.unit()?;
        let combine = Combine::new(unit, handle, call.op, call.kind == Kind::Fetch, self.manner)?;
        if call.kind.spreads() && self.spread_roots.is_none() {
            self.graph.roots.ensure_countable()?;
            self.spread_roots = Some(self.graph.roots.spread());
            self.plan();
        }
        let (from, to) = call.kind.sides(&self.graph, &self.spread_roots);
        let [from_name, to_name] = if call.kind.starts_at_roots() { ["roots", "leaves"] } else { ["leaves", "roots"] };
        if unit.size() > 0 {
            ensure_reachable(unit, from, call.from, from_name)?;
            ensure_reachable(unit, to, call.to, to_name)?;
            if call.kind == Kind::Fetch {
                ensure_reachable(unit, from, call.update, "fetched")?;
            }
            // Asking takes longer than a small exchange can spare each time.
            let arrays = |call: &Call| [call.from, call.to, call.update];
            if !self.spare.iter().any(|spare| arrays(&spare.call) == arrays(&call)) {
                ensure_on_host(
                    unit,
                    [(from, call.from, from_name), (to, call.to, to_name), (from, call.update, "fetched")],
                )?;
            }
        }
        ensure!(
            self.remote_entries.saturating_mul(unit.size()) <= MAX_BYTES,
            Overflow,
            "the messages would exceed 2^60 bytes"
        );
        self.uses += 1;
        if self.uses == self.manner.planning_use() {
            self.plan();
        }

        if let Some(at) =
            self.spare.iter().rposition(|spare| spare.call.kind == call.kind && Arc::ptr_eq(&spare.datatype, datatype))
        {
            let mut operation = self.spare.remove(at);
            (operation.call, operation.combine, operation.is_served) = (call, combine, false);
            return Ok(operation);
        }
        let memory = if self.spare.len() < MOST_SPARE { Memory::default() } else { self.spare.remove(0).memory };
        Ok(memory::boxed(Operation {
            call,
            datatype: datatype.clone(),
            unit: unit.clone(),
            combine,
            is_served: false,
            memory,
        }))
    }

    #[cold]
    pub(super) fn plan(&mut self) {
        if self.uses < self.manner.planning_use() {
            return;
        }
        let Graph { roots, leaves, .. } = &mut self.graph;
        leaves.plan();
        for (roots, runs) in [Some(roots), self.spread_roots.as_mut()].into_iter().flatten().zip(&mut self.joint_runs) {
            roots.plan();
            if let (Some(roots), Some(leaves)) = (roots.list_for(self.comm.rank), leaves.list_for(self.comm.rank)) {
                *runs = JointRuns::new(roots, leaves);
            }
        }
    }

    /// # Safety
    /// As for [`begin`](Self::begin).
    #[inline]
    unsafe fn start_newest(&mut self) -> Result {
        let operation = self.pending.last_mut().expect("it was just added");
        let Call { kind, from, to, update, .. } = operation.call;
        let route = route!(self, kind);
        let own = route.from.list_for(self.comm.rank).zip(route.to.list_for(self.comm.rank));
        report::EXCHANGES.add(own.map_or(0, |(list, _)| list.len().wrapping_mul(operation.unit.size())));
        // SAFETY: by the contract. All that other ranks need has been read before our own edges write.
        unsafe {
            if self.remote_entries > 0 {
                operation.start(route, self.remote_entries)?;
            }
            let Some((from_list, to_list)) = own else { return Ok(()) };
            let mut worker =
                Worker { unit: &operation.unit, combine: operation.combine, scratch: &mut operation.memory.scratch };
            let runs = &self.joint_runs[usize::from(kind.spreads())];
            match kind {
                Kind::Fetch => worker.fetch((from_list, from), (to_list, to), update, &mut self.bounce),
                _ => {
                    worker.transfer((from_list, from), (to_list, to), (runs, !kind.starts_at_roots()), &mut self.bounce)
                }
            }
        }
    }

    /// # Safety
    /// As for [`end`](Self::end).
    #[inline]
    unsafe fn finish(&mut self, at: usize) -> Result {
        let kind = self.pending[at].call.kind;
        // SAFETY: by the contract, which holds for every pending operation.
        unsafe {
            // Replies leave in the order of the Begins, whichever fetch each rank ends first.
            for earlier in self.pending[..=at].iter_mut().filter(|_| kind == Kind::Fetch) {
                if earlier.call.kind == kind && !earlier.is_served {
                    earlier.serve(route!(self, kind))?;
                }
            }
            self.pending[at].finish(route!(self, kind))
        }
    }
}
