//! Operations whose packed side is scattered too.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::{Sides, Stream};
use crate::kernel::{Kernels, Operations};

/// Half of the smallest first-level cache.
const BOUNCE_BYTES: usize = 16384;

#[repr(align(64))]
struct Bounce(MaybeUninit<[u8; BOUNCE_BYTES]>);

/// `count` copies of a datatype at `base`.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub stream: &'a Stream,
    pub base: *mut u8,
    pub count: usize,
}

impl Typed<'_> {
    /// The address of the first byte, if all are consecutive.
    fn as_block(self) -> Option<*mut u8> {
        self.stream.is_contiguous(self.count).then(|| self.base.wrapping_offset(self.stream.layout().origin()))
    }

    /// # Safety
    /// As for [`Stream::run_range`].
    unsafe fn run(self, kernels: &Kernels, packed: *mut u8, range: Range<usize>) {
        // SAFETY: by the contract.
        unsafe { self.stream.run_range(kernels, Sides { data: self.base, packed }, self.count, range) }
    }
}

/// Applies `kernels`, which are among `operations`, to the first `len` bytes of two streams.
///
/// # Safety
/// Both streams are valid and have `len` bytes or more, which are whole lanes. They are disjoint, or
/// they are the same bytes in the same order.
pub unsafe fn transfer(operations: &Operations, kernels: &Kernels, data: Typed, packed: Typed, len: usize) {
    let insert = operations.insert();
    // SAFETY: by the contract, and each chunk is whole lanes that fit in the bounce buffer.
    unsafe {
        if data.base != packed.base || !std::ptr::eq(data.stream, packed.stream) {
            if let Some(block) = packed.as_block() {
                return data.run(kernels, block, 0..len);
            }
            if let Some(block) = data.as_block().filter(|_| std::ptr::eq(kernels, insert)) {
                return packed.run(&operations.pack, block, 0..len);
            }
        }
        let mut bounce = Bounce(MaybeUninit::uninit());
        let bounce = bounce.0.as_mut_ptr().cast();
        let chunk = BOUNCE_BYTES - BOUNCE_BYTES % kernels.lane;
        for range in (0..len).step_by(chunk).map(|start| start..len.min(start + chunk)) {
            if kernels.writes_data {
                packed.run(&operations.pack, bounce, range.clone());
            }
            data.run(kernels, bounce, range.clone());
            if kernels.writes_packed {
                packed.run(insert, bounce, range);
            }
        }
    }
}
