//! The memory that all cases share.

use fastrand::Rng;

const PAGE: usize = 4096;

/// Random bytes, at a fixed place within a page.
pub struct Buffer {
    storage: Vec<u8>,
    skew: usize,
}

impl Buffer {
    /// The first `length` bytes. They move only if the buffer has never been this long.
    pub fn first(&mut self, length: usize) -> &mut [u8] {
        if self.storage.len() < length + 2 * PAGE {
            self.storage = Vec::new();
            self.storage = vec![0; length + length / 4 + 2 * PAGE];
            Rng::with_seed(self.skew as u64).fill(&mut self.storage);
            // A zero that was never copied would look right in a cleared result.
            self.storage.iter_mut().for_each(|byte| *byte = (*byte).max(1));
        }
        let start = self.storage.as_ptr().align_offset(PAGE) + self.skew;
        &mut self.storage[start..][..length]
    }
}

pub struct Buffers {
    /// The data that is packed or sent.
    pub source: Buffer,
    /// The data that is unpacked or received into.
    pub target: Buffer,
    /// The stream that is unpacked.
    pub stream: Buffer,
    /// What is packed into.
    pub packed: Buffer,
    /// What a packed message is received into.
    pub received: Buffer,
    /// The result that every contender must give.
    pub expected: Buffer,
}

impl Buffers {
    /// Each starts on a cache line of its own within a page: at equal offsets, loads would wait for unrelated stores.
    pub fn new() -> Self {
        let [source, target, stream, packed, received, expected] =
            [0, 1, 2, 3, 4, 5].map(|at| Buffer { storage: Vec::new(), skew: 640 * at });
        Self { source, target, stream, packed, received, expected }
    }
}
