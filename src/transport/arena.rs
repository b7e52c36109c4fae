//! Leases on this process's part of the shared window.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Leases never share a pair of cache lines.
const ALIGNMENT: usize = 128;

pub struct Arena {
    base: *mut u8,
    state: Mutex<State>,
}

// SAFETY: the pointer only names memory, which is divided under the lock.
unsafe impl Send for Arena {}
// SAFETY: as above.
unsafe impl Sync for Arena {}

struct State {
    /// The length of each free stretch, by its offset.
    free: BTreeMap<usize, usize>,
    /// The bytes from the start that have memory behind them.
    backed: usize,
}

/// Returns to its arena when dropped.
pub struct Lease {
    arena: &'static Arena,
    pub offset: usize,
    pub bytes: usize,
}

impl Arena {
    /// # Safety
    /// The `bytes` at `base` are aligned, and are the arena's alone for as long as it leases.
    pub unsafe fn new(base: *mut u8, bytes: usize) -> Self {
        Self { base, state: Mutex::new(State { free: BTreeMap::from([(0, bytes)]), backed: 0 }) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn lease(&'static self, bytes: usize) -> Option<Lease> {
        let (bytes, mut state) = (bytes.next_multiple_of(ALIGNMENT), self.state());
        let (&offset, &room) = state.free.iter().find(|&(_, &room)| room >= bytes)?;
        while state.backed < offset + bytes {
            state.backed += self.back(state.backed, offset + bytes)?;
        }
        state.free.remove(&offset);
        if room > bytes {
            state.free.insert(offset + bytes, room - bytes);
        }
        Some(Lease { arena: self, offset, bytes })
    }

    /// Has the kernel zero some of the unused bytes `from..to`. A store of our own would end in SIGBUS
    /// if the file system behind the window were full; this way it is only an error.
    fn back(&self, from: usize, to: usize) -> Option<usize> {
        let zeros = File::open("/dev/zero").ok()?;
        // SAFETY: the bytes are in the arena, and have never been leased.
        let written = unsafe { libc::read(zeros.as_raw_fd(), self.base.add(from).cast(), to - from) };
        usize::try_from(written).ok().filter(|&written| written > 0)
    }
}

impl Lease {
    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.arena.base.wrapping_add(self.offset)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let free = &mut self.arena.state().free;
        let bytes = self.bytes + free.remove(&(self.offset + self.bytes)).unwrap_or(0);
        match free.range_mut(..self.offset).next_back() {
            Some((before, room)) if before + *room == self.offset => *room += bytes,
            _ => drop(free.insert(self.offset, bytes)),
        }
    }
}
