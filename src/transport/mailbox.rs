//! What two ranks share for one direction of traffic. Messages are numbered from 1.
//!
//! Each word has one writer. A `Release` store publishes everything that it vouches for, and its reader
//! loads it with `Acquire`, so the protocol holds on weakly ordered CPUs.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// Ranks that exchange in both directions are never more than one message apart.
pub const SLOTS: usize = 2;

/// All zeros is an empty mailbox. Each part has its own pair of cache lines, since CPUs fetch pairs.
#[repr(C)]
pub struct Mailbox {
    pub slots: [Slot; SLOTS],
    pub sender: Sender,
    pub receiver: Receiver,
}

#[repr(C, align(128))]
pub struct Slot {
    /// The message that the other fields describe.
    pub number: AtomicU64,
    /// Where its bytes are, from the start of the sender's arena.
    pub offset: AtomicUsize,
    pub bytes: AtomicUsize,
    /// How many of them have been written.
    pub ready: AtomicUsize,
}

#[repr(C, align(128))]
pub struct Sender {
    /// The last message that went by MPI instead.
    pub diverted: AtomicU64,
}

#[repr(C, align(128))]
pub struct Receiver {
    /// The first message that may use a slot, or 0.
    pub accepted_from: AtomicU64,
    /// The last message whose operation has begun.
    pub begun: AtomicU64,
    /// The last message that has been read from each slot.
    pub released: [AtomicU64; SLOTS],
    /// Whether the receiver is done with the mailbox.
    pub is_closed: AtomicBool,
}

pub fn slot_of(number: u64) -> usize {
    number as usize % SLOTS
}
