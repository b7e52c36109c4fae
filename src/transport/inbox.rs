//! The receiving end.

use std::ffi::c_int;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::mailbox::{Mailbox, Slot, slot_of};
use super::window::{Window, ensure_open};
use super::{LONGEST_SHARED, NO_OFFER, OFFER_AT, Offer, bulk_parts, wait_until};
use crate::error::{Result, error};
use crate::mpi::{Address, Comm, Request, Requests, ensure_length};

pub struct Inbox {
    address: Address,
    /// The number of the last message whose operation has begun.
    begun: u64,
    offer: Option<(Box<Offer>, Request)>,
    shared: Option<Shared>,
}

struct Shared {
    mailbox: &'static Mailbox,
    /// The start of the sender's arena.
    arena: *mut u8,
    /// The messages that have begun and not been opened, oldest first.
    awaited: Vec<Awaited>,
}

struct Awaited {
    number: u64,
    landing: *mut u8,
    bytes: usize,
    /// Set once the message is known to be diverted.
    request: Option<Request>,
}

/// An expected message.
pub struct Receipt {
    /// 0 for bulk.
    number: u64,
    /// Where it lands if it comes by MPI.
    pub landing: *mut u8,
    /// Its receives among the operation's requests; none if it may come through the mailbox.
    posted: Range<usize>,
}

/// A message that has at least started to arrive.
pub struct Arrival {
    pub address: *mut u8,
    comm: Comm,
    /// The slot that it is in, and its number.
    slot: Option<(&'static Mailbox, u64)>,
}

impl Inbox {
    pub fn new(address: Address) -> Self {
        Self { address, begun: 0, offer: None, shared: None }
    }

    pub fn uses_shared_memory(&self) -> bool {
        self.shared.is_some()
    }

    /// Expects the next message, of one or more `bytes`.
    ///
    /// # Safety
    /// `landing` has room for them, and is left alone until the message has been [opened](Self::open).
    #[inline]
    pub unsafe fn expect(&mut self, landing: *mut u8, bytes: usize, requests: &mut Requests) -> Result<Receipt> {
        let first = requests.active();
        // SAFETY: by the contract. The offer's box is kept until its request is done.
        unsafe {
            if bytes > LONGEST_SHARED {
                for (address, start, len) in bulk_parts(self.address, bytes) {
                    requests.start(address.receive(landing.add(start), len))?;
                }
                return Ok(Receipt { number: 0, landing, posted: first..requests.active() });
            }
            self.begun += 1;
            if let Some(shared) = &mut self.shared {
                shared.awaited.push(Awaited { number: self.begun, landing, bytes, request: None });
                shared.mailbox.receiver.begun.store(self.begun, Release);
            } else {
                if self.begun == OFFER_AT {
                    let mut offer = Box::new(NO_OFFER);
                    let request = self.address.receive(offer.as_mut_ptr().cast(), size_of::<Offer>()).start()?;
                    self.offer = Some((offer, request));
                }
                requests.start(self.address.receive(landing, bytes))?;
            }
        }
        Ok(Receipt { number: self.begun, landing, posted: first..requests.active() })
    }

    /// Waits for the start of a message. `requests` are those that were given to [`expect`](Self::expect).
    #[inline]
    pub fn open(&mut self, receipt: &Receipt, requests: &mut Requests) -> Result<Arrival> {
        let comm = self.address.comm;
        if let Some(shared) = self.shared.as_mut().filter(|_| receipt.posted.is_empty()) {
            return shared.open(self.address, receipt.number);
        }
        for which in receipt.posted.clone() {
            wait_until(comm, || requests.is_done(which))?;
        }
        if self.offer.is_some() && receipt.number >= OFFER_AT {
            self.take_offer()?;
        }
        Ok(Arrival { address: receipt.landing, comm, slot: None })
    }

    #[cold]
    fn take_offer(&mut self) -> Result {
        let Some((offer, request)) = &mut self.offer else { return Ok(()) };
        wait_until(self.address.comm, || request.is_done())?;
        let [rank, offset] = **offer;
        self.offer = None;
        if [rank, offset] != NO_OFFER {
            let window = Window::get().ok_or_else(|| error!(Internal, "a rank offers memory that we do not share"))?;
            let arena = window.arena_of(rank as c_int);
            // Pairs with the sender's fence between zeroing the mailbox and offering it.
            std::sync::atomic::fence(Acquire);
            // SAFETY: the sender keeps a mailbox there until we close it.
            let mailbox: &Mailbox = unsafe { &*arena.add(offset as usize).cast() };
            mailbox.receiver.begun.store(self.begun, Relaxed);
            mailbox.receiver.accepted_from.store(self.begun + 1, Release);
            self.shared = Some(Shared { mailbox, arena, awaited: Vec::new() });
        }
        Ok(())
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        if let Some(shared) = self.shared.as_ref().filter(|_| ensure_open().is_ok()) {
            shared.mailbox.receiver.is_closed.store(true, Release);
        }
    }
}

impl Shared {
    fn slot_holding(&self, number: u64) -> Option<&'static Slot> {
        Some(&self.mailbox.slots[slot_of(number)]).filter(|slot| slot.number.load(Acquire) == number)
    }

    #[inline]
    fn open(&mut self, from: Address, number: u64) -> Result<Arrival> {
        let at = self.awaited.iter().position(|message| message.number == number).expect("a message is opened once");
        let is_sent = || self.slot_holding(number).is_some() || self.mailbox.sender.diverted.load(Acquire) >= number;
        wait_until(from.comm, || Ok(is_sent()))?;
        // A later message may have been the diverted one, so the slot is looked at afterwards.
        let Some(slot) = self.slot_holding(number) else { return self.open_diverted(from, at) };
        ensure_length(slot.bytes.load(Relaxed), self.awaited.remove(at).bytes, from.rank)?;
        let address = self.arena.wrapping_add(slot.offset.load(Relaxed));
        Ok(Arrival { address, comm: from.comm, slot: Some((self.mailbox, number)) })
    }

    fn open_diverted(&mut self, from: Address, at: usize) -> Result<Arrival> {
        // MPI matches receives in order, so those of earlier messages come first.
        for earlier in 0..=at {
            let Awaited { number, landing, bytes, ref request } = self.awaited[earlier];
            if request.is_none() && self.slot_holding(number).is_none() {
                // SAFETY: by the contract of `expect`.
                self.awaited[earlier].request = Some(unsafe { from.receive(landing, bytes).start() }?);
            }
        }
        let request = self.awaited[at].request.as_mut().expect("the message is diverted");
        wait_until(from.comm, || request.is_done())?;
        Ok(Arrival { address: self.awaited.remove(at).landing, comm: from.comm, slot: None })
    }
}

impl Arrival {
    /// Waits for the first `bytes`, and returns how many are there, or more than the message has.
    #[inline]
    pub fn wait_for(&self, bytes: usize) -> Result<usize> {
        let mut ready = usize::MAX;
        if let Some((mailbox, number)) = self.slot {
            wait_until(self.comm, || {
                ready = mailbox.slots[slot_of(number)].ready.load(Acquire);
                Ok(ready >= bytes)
            })?;
        }
        Ok(ready)
    }

    /// Lets the sender reuse the memory, once the whole message has been read.
    #[inline]
    pub fn release(self) {
        if let Some((mailbox, number)) = self.slot {
            mailbox.receiver.released[slot_of(number)].store(number, Release);
        }
    }
}
