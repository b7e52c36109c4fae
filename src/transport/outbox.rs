//! The sending end.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arena::Lease;
use super::mailbox::{Mailbox, SLOTS, slot_of};
use super::window::{Window, ensure_open};
use super::{LONGEST_SHARED, NO_OFFER, OFFER_AT, Offer, bulk_parts, wait_until};
use crate::error::Result;
use crate::kernel::{claim_line, lines};
use crate::memory::Buffer;
use crate::mpi::{Address, Comm, Request, Requests, Transfer};
use crate::report;

/// A slot is published in pieces of about this size, which a waiting receiver reads meanwhile.
const PIECE_BYTES: usize = 64 << 10;
/// A message up to this long has its cache lines claimed all at once.
const SHORT_BYTES: usize = 8 << 10;

pub struct Outbox {
    address: Address,
    /// The number of the last message.
    sent: u64,
    offer: Option<Box<Offer>>,
    shared: Option<Box<Shared>>,
}

/// `count` entries of `size` bytes, at least one byte in all.
pub struct Message {
    pub count: usize,
    pub size: usize,
    /// Where to put the entries for MPI.
    pub staging: *mut u8,
    /// Whether they are there already.
    pub is_staged: bool,
}

struct Shared {
    window: &'static Window,
    mailbox: Lease,
    /// The last message in each slot, and the room for its bytes.
    slots: [(u64, Option<Lease>); SLOTS],
    diverted: Vec<Diverted>,
    spare: Vec<Buffer>,
}

struct Diverted {
    number: u64,
    request: Request,
    buffer: Buffer,
}

/// The shared parts of destroyed outboxes, which their receivers may still be reading.
fn abandoned() -> MutexGuard<'static, Vec<Shared>> {
    static ABANDONED: Mutex<Vec<Shared>> = Mutex::new(Vec::new());
    ABANDONED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn reclaim_abandoned() {
    abandoned().retain_mut(|shared| {
        !(shared.reap().is_ok() && shared.diverted.is_empty() && shared.mailbox().receiver.is_closed.load(Acquire))
    });
}

/// Completes the last diverted messages, whose receivers need no more than MPI's progress.
pub(super) fn finish_abandoned(comm: Comm) -> Result {
    abandoned()
        .iter_mut()
        .try_for_each(|shared| wait_until(comm, || shared.reap().map(|()| shared.diverted.is_empty())))
}

impl Outbox {
    pub fn new(address: Address) -> Self {
        Self { address, sent: 0, offer: None, shared: None }
    }

    pub fn uses_shared_memory(&self) -> bool {
        self.shared.is_some()
    }

    /// Sends a message without waiting. `fill` writes a range of its entries to an address.
    ///
    /// The operation ends only when the `requests` are done, and a diverted message, whose number this
    /// returns, is [settled](Self::settle).
    ///
    /// # Safety
    /// The staging has room for the message, and is left alone until then.
    #[inline]
    pub unsafe fn send(
        &mut self,
        message: Message,
        requests: &mut Requests,
        mut fill: impl FnMut(Range<usize>, *mut u8) -> Result,
    ) -> Result<Option<u64>> {
        let bytes = message.count * message.size;
        let is_bulk = bytes > LONGEST_SHARED;
        self.sent += u64::from(!is_bulk);
        if let Some(shared) = self.shared.as_mut().filter(|_| !is_bulk) {
            if shared.publish(self.sent, &message, &mut fill)? {
                report::SHARED_MESSAGES.add(bytes);
                return Ok(None);
            }
            report::MPI_MESSAGES.add(bytes);
            shared.divert(self.address, self.sent, bytes, |to| fill(0..message.count, to))?;
            return Ok(Some(self.sent));
        }
        report::MPI_MESSAGES.add(bytes);
        if !message.is_staged {
            fill(0..message.count, message.staging)?;
        }
        // SAFETY: by the contract.
        unsafe {
            if is_bulk {
                for (address, start, len) in bulk_parts(self.address, bytes) {
                    requests.start(address.send(message.staging.add(start), len))?;
                }
                return Ok(None);
            }
            if self.sent == OFFER_AT {
                // The offer's box lives as long as the outbox, which outlives its operations.
                requests.start(self.make_offer(bytes)?)?;
            }
            requests.start(self.address.send(message.staging, bytes))?;
        }
        Ok(None)
    }

    /// Offers a mailbox if the peer is in our window, and there is room for messages of `bytes`.
    #[cold]
    fn make_offer(&mut self, bytes: usize) -> Result<Transfer> {
        let Address { comm, rank, .. } = self.address;
        if let Some(window) = Window::get()
            && comm.shares(rank, window.comm)?
        {
            reclaim_abandoned();
            self.shared = Shared::new(window, bytes).map(Box::new);
        }
        let place = |shared: &Shared| [shared.window.comm.rank.into(), shared.mailbox.offset as i64];
        let offer = self.offer.insert(Box::new(self.shared.as_deref().map_or(NO_OFFER, place)));
        Ok(self.address.send(offer.as_ptr().cast(), size_of::<Offer>()))
    }

    /// Waits until the diverted message `number` has left, or its receiver has begun. That bounds the
    /// buffers of a sender that runs ahead.
    pub fn settle(&mut self, number: u64) -> Result {
        let Some(shared) = &mut self.shared else { return Ok(()) };
        wait_until(self.address.comm, || {
            shared.reap()?;
            let has_left = shared.diverted.iter().all(|message| message.number != number);
            Ok(has_left || shared.mailbox().receiver.begun.load(Acquire) >= number)
        })
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        if let Some(mut shared) = self.shared.take().filter(|_| ensure_open().is_ok()) {
            shared.spare = Vec::new();
            abandoned().push(*shared);
            reclaim_abandoned();
        }
    }
}

impl Shared {
    fn new(window: &'static Window, bytes: usize) -> Option<Self> {
        let mailbox = window.arena.lease(size_of::<Mailbox>())?;
        let slots = [(); SLOTS].map(|()| (0, window.arena.lease(bytes)));
        // SAFETY: the lease is ours, and nobody else knows of it yet.
        unsafe { mailbox.address().write_bytes(0, size_of::<Mailbox>()) };
        std::sync::atomic::fence(Release);
        let has_room = slots.iter().all(|(_, room)| room.is_some());
        has_room.then(|| Self { window, mailbox, slots, diverted: Vec::new(), spare: Vec::new() })
    }

    #[inline(always)]
    fn mailbox(&self) -> &'static Mailbox {
        // SAFETY: the lease holds a mailbox, which is all atomics. No caller keeps it beyond `self`.
        unsafe { &*self.mailbox.address().cast() }
    }

    /// Writes the message into its slot, unless that is unread or has no room.
    #[inline]
    fn publish(
        &mut self,
        number: u64,
        &Message { count, size, .. }: &Message,
        fill: &mut impl FnMut(Range<usize>, *mut u8) -> Result,
    ) -> Result<bool> {
        let (mailbox, which, bytes) = (self.mailbox(), slot_of(number), count * size);
        let (slot, (last, room)) = (&mailbox.slots[which], &mut self.slots[which]);
        let is_accepted = (1..=number).contains(&mailbox.receiver.accepted_from.load(Acquire));
        if !is_accepted || mailbox.receiver.released[which].load(Acquire) != *last {
            return Ok(false);
        }
        if room.as_ref().is_none_or(|room| room.bytes < bytes) {
            *room = None;
            *room = self.window.arena.lease(bytes);
        }
        let Some(room) = room else { return Ok(false) };

        let piece = if bytes <= PIECE_BYTES { count } else { PIECE_BYTES.div_ceil(size).min(count) };
        if bytes <= SHORT_BYTES {
            // The lines come back from the receiver's core side by side, where stores would wait for each in turn.
            lines(room.address(), bytes).for_each(claim_line);
        }
        fill(0..piece, room.address())?;
        slot.offset.store(room.offset, Relaxed);
        slot.bytes.store(bytes, Relaxed);
        slot.ready.store(piece * size, Relaxed);
        slot.number.store(number, Release);
        *last = number;
        let mut done = piece;
        while done < count {
            let end = count.min(done + piece);
            fill(done..end, room.address().wrapping_add(done * size))?;
            slot.ready.store(end * size, Release);
            done = end;
        }
        if !self.diverted.is_empty() {
            self.reap()?;
        }
        Ok(true)
    }

    fn divert(&mut self, to: Address, number: u64, bytes: usize, fill: impl FnOnce(*mut u8) -> Result) -> Result {
        self.reap()?;
        let mut buffer = self.spare.pop().unwrap_or_default();
        let staging = buffer.reserve(bytes);
        fill(staging)?;
        // SAFETY: the buffer is kept until the request is done.
        let request = unsafe { to.send(staging, bytes).start() }?;
        self.diverted.push(Diverted { number, request, buffer });
        self.mailbox().sender.diverted.store(number, Release);
        Ok(())
    }

    /// Takes back the buffers of the oldest diverted messages that have left.
    fn reap(&mut self) -> Result {
        while self.diverted.first_mut().map_or(Ok(false), |oldest| oldest.request.is_done())? {
            self.spare.push(self.diverted.remove(0).buffer);
        }
        Ok(())
    }
}
