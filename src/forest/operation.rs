//! One exchange, from its Begin to its End.

use std::ops::Range;
use std::sync::Arc;

use super::side::{List, Side};
use super::worker::{Combine, Worker, are_apart, footprint};
use super::{Call, Kind, Manner, Peer};
use crate::error::Result;
use crate::memory::{Buffer, LINE};
use crate::mpi::{Comm, Datatype, MPI_Datatype, MPI_Op, Requests};
use crate::plan::Unit;
use crate::transport::{Inbox, Message, Outbox, Receipt, wait_until};

/// A fetch sends its leaves like a reduce, and its replies on a lane of their own.
const FORWARD: usize = 0;
const REPLY: usize = 1;
pub const LANES: usize = 2;

/// Kept between exchanges, so that a repeated one allocates nothing.
pub struct Operation {
    pub call: Call,
    pub datatype: Arc<Datatype>,
    pub unit: Arc<Unit>,
    pub combine: Combine,
    /// Whether a fetch has sent its replies.
    pub is_served: bool,
    pub memory: Memory,
}

#[derive(Default)]
pub struct Memory {
    staging: Buffer,
    pub scratch: Buffer,
    receipts: [Vec<Receipt>; LANES],
    receives: Requests,
    sends: Requests,
    /// The peer, lane and number of each diverted message.
    diverted: Vec<(usize, usize, u64)>,
}

/// The parts of a forest that an operation uses.
pub struct Route<'a> {
    pub comm: Comm,
    pub manner: Manner,
    pub from: &'a Side,
    pub to: &'a Side,
    pub peers: &'a mut [Peer],
}

impl Route<'_> {
    /// Whether the manner lets MPI use the array of `side` in place.
    #[inline]
    fn lends(&self, side: &Side, kind: Kind) -> bool {
        self.manner == Manner::Own || (kind != Kind::Fetch && side.is_one_remote_run())
    }
}

impl Operation {
    /// Takes the op and the unit's handle of a PETSc End. What may have been received in place stays replaced.
    #[inline]
    pub fn adopt_op(&mut self, route: Route, op: MPI_Op, handle: MPI_Datatype) -> Result {
        let is_settled = match self.combine {
            Combine::Kernels(kernels) => {
                op == self.call.op || (kernels.copies && route.lends(route.to, self.call.kind))
            }
            Combine::User { .. } => false,
        };
        if !is_settled {
            self.combine = Combine::new(&self.unit, handle, op, self.call.kind == Kind::Fetch, route.manner)?;
        }
        Ok(())
    }

    /// Expects and sends all messages but the replies of a fetch, and writes nothing to the arrays.
    ///
    /// # Safety
    /// The call's arrays hold the route's units until the operation has ended.
    #[inline]
    pub unsafe fn start(&mut self, route: Route, entries: usize) -> Result {
        let Memory { staging, scratch, receipts, receives, sends, diverted } = &mut self.memory;
        let (call, worker) = (self.call, Worker { unit: &self.unit, combine: self.combine, scratch });
        let (size, fetches) = (worker.unit.size(), call.kind == Kind::Fetch);
        let lists = route.from.lists.len() + route.to.lists.len();
        // Every message is staged on its own cache lines.
        let mut free = staging.reserve((entries * size + lists * LINE) << usize::from(fetches));
        let mut stage = |list: &List| {
            let start = free;
            free = free.wrapping_add((list.len() * size).next_multiple_of(LINE));
            start
        };

        // MPI may use a list in place only where nothing else reads or writes it meanwhile.
        let span = |base, indices: &Range<isize>| footprint(worker.unit, base, indices);
        let (read, written) = (span(call.from, &route.from.bounds), span(call.to, &route.to.bounds));
        let updated = if fetches { span(call.update, &route.from.bounds) } else { 0..0 };
        let [lends_from, lends_to] = [route.from, route.to].map(|side| route.lends(side, call.kind));
        let in_place = |list: &List, base, others: [&Range<usize>; 2]| {
            worker
                .as_block(list, base)
                .filter(|_| others.iter().all(|other| are_apart(&span(base, &list.bounds), other)))
        };

        // SAFETY: by the contract. Each message has a place of its own.
        unsafe {
            for (peer, list) in route.to.remote() {
                let landing = (lends_to && list.is_alone && worker.replaces())
                    .then(|| in_place(list, call.to, [&read, &updated]));
                let landing = landing.flatten().unwrap_or_else(|| stage(list));
                receipts[FORWARD].push(route.peers[peer].inboxes[FORWARD].expect(
                    landing,
                    list.len() * size,
                    receives,
                )?);
            }
            for (peer, list) in route.from.remote() {
                if fetches {
                    let landing =
                        in_place(list, call.update, [&read, &written]).filter(|_| lends_from && list.is_alone);
                    let (inbox, bytes) = (&mut route.peers[peer].inboxes[REPLY], list.len() * size);
                    receipts[REPLY].push(inbox.expect(landing.unwrap_or_else(|| stage(list)), bytes, receives)?);
                }
                let block = in_place(list, call.from, [&written, &updated]).filter(|_| lends_from);
                let staging = block.unwrap_or_else(|| stage(list));
                let message = Message { count: list.len(), size, staging, is_staged: block.is_some() };
                let number = route.peers[peer].outboxes[FORWARD].send(message, sends, |entries, packed| {
                    worker.pack(list, entries, call.from, packed);
                    Ok(())
                })?;
                diverted.extend(number.map(|number| (peer, FORWARD, number)));
            }
        }
        Ok(())
    }

    /// Applies the leaves of a fetch by ascending rank, and sends the old roots back.
    ///
    /// # Safety
    /// The operation was [started](Self::start) on this route, and has not been served.
    pub unsafe fn serve(&mut self, route: Route) -> Result {
        let Memory { scratch, receipts, receives, sends, diverted, .. } = &mut self.memory;
        let (roots, mut worker) = (self.call.to, Worker { unit: &self.unit, combine: self.combine, scratch });
        let size = worker.unit.size();
        for ((peer, list), receipt) in route.to.remote().zip(receipts[FORWARD].drain(..)) {
            let Peer { inboxes, outboxes, .. } = &mut route.peers[peer];
            let (arrival, outbox): (_, &mut Outbox) =
                (inboxes[FORWARD].open(&receipt, receives)?, &mut outboxes[REPLY]);
            let message = Message { count: list.len(), size, staging: receipt.landing, is_staged: false };
            // SAFETY: by the contract. A fetch lands in our own staging, which the reply then reuses.
            let number = unsafe {
                outbox.send(message, sends, |entries, reply| {
                    arrival.wait_for(entries.end * size)?;
                    let leaves = arrival.address.add(entries.start * size);
                    if leaves != reply {
                        reply.copy_from_nonoverlapping(leaves, entries.len() * size);
                    }
                    worker.combine(list, entries, roots, reply)
                })
            }?;
            arrival.release();
            diverted.extend(number.map(|number| (peer, REPLY, number)));
        }
        self.is_served = true;
        Ok(())
    }

    /// Applies what arrives by ascending rank, and waits until the sends no longer need our memory.
    ///
    /// # Safety
    /// The operation was [started](Self::start) on this route, and a fetch has been [served](Self::serve).
    #[inline]
    pub unsafe fn finish(&mut self, route: Route) -> Result {
        let Memory { scratch, receipts, receives, sends, diverted, .. } = &mut self.memory;
        let (lane, side, base, combine) = match self.call.kind {
            Kind::Fetch => (REPLY, route.from, self.call.update, Combine::Kernels(self.unit.operations.insert())),
            _ => (FORWARD, route.to, self.call.to, self.combine),
        };
        let mut worker = Worker { unit: &self.unit, combine, scratch };
        for ((peer, list), receipt) in side.remote().zip(receipts[lane].drain(..)) {
            // SAFETY: by the contract.
            unsafe { worker.receive(&mut route.peers[peer].inboxes[lane], &receipt, receives, list, base) }?;
        }
        receives.clear();
        for which in 0..sends.active() {
            wait_until(route.comm, || sends.is_done(which))?;
        }
        sends.clear();
        diverted.drain(..).try_for_each(|(peer, lane, number)| route.peers[peer].outboxes[lane].settle(number))
    }
}

impl Worker<'_> {
    /// Combines a message into `list`, piece by piece as it arrives.
    ///
    /// # Safety
    /// The array at `base` holds the list's units, for which the message was expected.
    #[inline]
    unsafe fn receive(
        &mut self,
        inbox: &mut Inbox,
        receipt: &Receipt,
        requests: &mut Requests,
        list: &List,
        base: *mut u8,
    ) -> Result {
        let (arrival, size) = (inbox.open(receipt, requests)?, self.unit.size());
        let mut done = if self.as_block(list, base) == Some(arrival.address) { list.len() } else { 0 };
        while done < list.len() {
            let ready = arrival.wait_for((done + 1) * size)?;
            let end = if ready >= list.len() * size { list.len() } else { ready / size };
            // SAFETY: by the contract, and these entries have arrived.
            unsafe { self.combine(list, done..end, base, arrival.address.add(done * size)) }?;
            done = end;
        }
        arrival.release();
        Ok(())
    }
}
