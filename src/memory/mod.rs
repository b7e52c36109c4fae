//! Allocation that fails with an error where Rust's own would abort the host.
//!
//! When `malloc` fails, Rust's own allocations are served from a small [reserve]. Those of this module refuse the reserve,
//! and unwind to a [`guarded`](crate::error::guarded) call. So all memory whose amount follows the caller's input comes through here, and the
//! rest, such as an error's message, fits in the reserve.

mod reserve;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// The payload that unwinds.
pub struct OutOfMemory {
    pub bytes: usize,
}

#[inline(always)]
fn unwind_if(has_failed: bool, bytes: usize) {
    if has_failed {
        std::panic::resume_unwind(Box::new(OutOfMemory { bytes }));
    }
}

pub fn boxed<T>(value: T) -> Box<T> {
    let boxed = Box::new(value);
    unwind_if(reserve::holds(&raw const *boxed), size_of::<T>());
    boxed
}

pub fn shared<T>(value: T) -> Arc<T> {
    let shared = Arc::new(value);
    unwind_if(reserve::holds(Arc::as_ptr(&shared)), size_of::<T>());
    shared
}

/// Makes room for `additional` more elements.
pub fn reserve<T>(vector: &mut Vec<T>, additional: usize) {
    let has_failed = vector.try_reserve(additional).is_err() || reserve::holds(vector.as_ptr());
    unwind_if(has_failed, vector.len().saturating_add(additional).saturating_mul(size_of::<T>()));
}

/// Makes room for one more entry.
pub fn reserve_entry<K: Eq + Hash, V>(map: &mut HashMap<K, V>) {
    unwind_if(map.try_reserve(1).is_err(), 2 * map.len() * size_of::<(K, V)>());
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
