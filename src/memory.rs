//! Allocation that fails with an error where Rust's own would abort the host.
//!
//! Every vector whose length follows the caller's input grows through this module.

/// The payload that unwinds to the C boundary, which turns it into an error code.
#[derive(Debug)]
pub struct OutOfMemory {
    pub bytes: usize,
}

/// Makes room for `additional` more elements, or unwinds with [`OutOfMemory`].
pub fn reserve<T>(vector: &mut Vec<T>, additional: usize) {
    if vector.try_reserve(additional).is_err() {
        let bytes = vector.len().saturating_add(additional).saturating_mul(size_of::<T>());
        std::panic::resume_unwind(Box::new(OutOfMemory { bytes }));
    }
}

pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut vector = Vec::new();
    reserve(&mut vector, capacity);
    vector
}

#[inline]
pub fn push<T>(vector: &mut Vec<T>, value: T) {
    if vector.len() == vector.capacity() {
        reserve(vector, 1);
    }
    vector.push(value);
}

pub fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut vector = with_capacity(values.len());
    vector.extend(values);
    vector
}

/// The bytes of a cache line.
pub const LINE: usize = 64;

/// Scratch bytes that start on a cache line.
#[derive(Default)]
pub struct Buffer(Vec<Line>);

#[repr(align(64))]
struct Line(#[expect(dead_code, reason = "only reached through pointers")] [u8; LINE]);

impl Buffer {
    /// The address of at least `bytes` bytes. Growing does not keep the contents.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> *mut u8 {
        let lines = bytes.div_ceil(size_of::<Line>());
        if self.0.capacity() < lines {
            self.0 = with_capacity(lines);
        }
        self.0.as_mut_ptr().cast()
    }
}
