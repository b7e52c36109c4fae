//! Ordered messages from one rank to another, by MPI or through shared memory.
//!
//! An [`Outbox`] and the peer's [`Inbox`] number their messages alike. The first few go by MPI. Then
//! the sender leases a [mailbox](mailbox) in its [arena](arena) and offers it in an ordinary message.
//! The receiver accepts by writing the number from which it no longer posts receives in advance.
//!
//! From then on the sender alone decides. It packs a message into a free slot, or else *diverts* it to
//! MPI and flags that. The receiver may only notice the flag when it ends the operation, so a diverted
//! message has its own buffer, and its sender waits no longer than until the receiver has begun.

mod arena;
mod inbox;
mod mailbox;
mod outbox;
mod patience;
mod window;

use std::ffi::c_int;

pub use inbox::{Inbox, Receipt};
pub use outbox::{Message, Outbox};
pub use patience::wait_until;
pub use window::{ensure_open, share_memory};

use crate::mpi::Address;

/// The tags that a pair of boxes takes: one for numbered messages, and the next for bulk.
pub const TAGS: c_int = 2;
/// The offer travels just ahead of this message, so that a forest used less often pays nothing.
const OFFER_AT: u64 = 8;
/// A longer message is *bulk*: it has no number, and always goes by MPI.
const LONGEST_SHARED: usize = 16 << 20;
/// Bulk is cut into parts that MPI can count.
const BULK_PART: usize = 1 << 30;

/// The sender's rank in the window and the offset of the mailbox, or [`NO_OFFER`].
type Offer = [i64; 2];
const NO_OFFER: Offer = [-1; 2];

/// The address, offset and length of each part of a bulk message.
fn bulk_parts(address: Address, bytes: usize) -> impl Iterator<Item = (Address, usize, usize)> {
    let address = Address { tag: address.tag + 1, ..address };
    (0..bytes).step_by(BULK_PART).map(move |start| (address, start, BULK_PART.min(bytes - start)))
}
