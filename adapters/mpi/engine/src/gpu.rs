//! Keeps device memory away from the CPU's kernels.

use std::ops::Range;

use sfpack::cuda::pointers::{Memory, Runtime};

use crate::report::Reason;

/// Succeeds if the `offsets` from `base` are the host's memory.
#[inline(always)]
pub fn ensure_host(runtime: Runtime, base: *mut u8, offsets: impl FnOnce() -> Range<i128>) -> Result<(), Reason> {
    match runtime {
        Runtime::NONE => Ok(()),
        Runtime::OPAQUE => Err(Reason::UnknownGpu),
        runtime => ask(runtime, base, offsets()),
    }
}

#[inline(never)]
fn ask(runtime: Runtime, base: *mut u8, offsets: Range<i128>) -> Result<(), Reason> {
    let is_host = |offset: i128| {
        matches!(runtime.memory_at(base.wrapping_offset(offset as isize)), Memory::Host | Memory::Pinned)
    };
    // Absolute addresses may lie in any number of allocations.
    if !base.is_null() && is_host(offsets.start) && is_host(offsets.end - 1) { Ok(()) } else { Err(Reason::Device) }
}
