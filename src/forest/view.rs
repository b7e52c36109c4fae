//! A forest in words.

use std::fmt::{self, Display, Formatter};

use super::Forest;

impl Display for Forest {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (graph, comm) = (&self.graph, self.comm);
        let (roots, leaves) = (graph.root_count, graph.leaves.edges());
        writeln!(out, "rank {} of {}: {roots} roots, {leaves} leaves, {} uses", comm.rank, comm.size, self.uses)?;
        for (side, what) in [(&graph.roots, "roots for"), (&graph.leaves, "leaves on")] {
            for list in &side.lists {
                write!(out, "  {} {what} rank {}", list.len(), list.rank)?;
                match &list.plan {
                    Some(plan) => write!(out, ": {}", plan.layout().describe("unit")),
                    None if list.is_run => write!(out, ": consecutive from {}", list.bounds.start),
                    None => write!(out, ": by index until use {}", self.manner.planning_use()),
                }?;
                let transport = match list.peer.map(|peer| &self.peers[peer]) {
                    None => "direct",
                    Some(peer) if peer.inboxes[0].uses_shared_memory() || peer.outboxes[0].uses_shared_memory() => {
                        "shared memory"
                    }
                    Some(_) => "messages",
                };
                writeln!(out, "; {transport}")?;
            }
        }
        Ok(())
    }
}
