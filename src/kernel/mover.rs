//! Applying an action to one block of bytes, in as few register-sized chunks as its width allows.

use std::marker::PhantomData;

use super::action::{Action, Pair};
use super::chunk::{B4, B8, B16, B32, B64, as_one_vector};
use super::walk::keep_loop_as_written;

pub trait Mover {
    type Action: Action;
    /// The widths served.
    const NARROWEST: usize;
    const WIDEST: usize;
    /// The narrowest chunk used. The mover only suits actions whose lanes fit in it.
    const GRAIN: usize;

    /// # Safety
    /// `width` is a served width and whole lanes. Both pointers are valid for that many bytes, and
    /// the two blocks are the same or disjoint.
    #[inline(always)]
    unsafe fn block(data: *mut u8, packed: *mut u8, width: usize) {
        // SAFETY: by the contract.
        unsafe { Self::block_into(data, packed, packed, width) }
    }

    /// The same, but what the action writes to the packed side goes to `out`.
    ///
    /// # Safety
    /// As for [`block`](Self::block), for all three.
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, width: usize);

    /// Acts on four blocks that are `step` apart in the data and adjacent in the stream, if it has a
    /// better way than one by one.
    ///
    /// # Safety
    /// Each meets the contract of [`block`](Self::block), and the two sides share no byte.
    #[inline(always)]
    unsafe fn four(_data: *mut u8, _step: isize, _packed: *mut u8) -> bool {
        false
    }
}

/// The new contents of one chunk on both sides, not yet stored.
struct Pending<A, Chunk> {
    at: usize,
    values: (Chunk, Chunk),
    action: PhantomData<A>,
}

impl<A: Action, Chunk: Copy> Pending<A, Chunk> {
    /// # Safety
    /// Both pointers are readable for a chunk at offset `at`.
    #[inline(always)]
    unsafe fn compute(data: *mut u8, packed: *mut u8, at: usize) -> Self {
        // SAFETY: by the contract. The compiler drops a load whose value goes unused.
        let (u, p) =
            unsafe { (data.add(at).cast::<Chunk>().read_unaligned(), packed.add(at).cast::<Chunk>().read_unaligned()) };
        Self { at, values: A::apply(u, p), action: PhantomData }
    }

    /// # Safety
    /// The sides that the action writes are writable for this chunk.
    #[inline(always)]
    unsafe fn store(self, data: *mut u8, packed: *mut u8) {
        // SAFETY: by the contract.
        unsafe {
            if A::WRITES_DATA {
                data.add(self.at).cast::<Chunk>().write_unaligned(self.values.0);
            }
            if A::WRITES_PACKED {
                packed.add(self.at).cast::<Chunk>().write_unaligned(self.values.1);
            }
        }
    }
}

/// A block that is exactly one chunk.
pub struct Exact<A, Chunk>(PhantomData<(A, Chunk)>);

impl<A: Action, Chunk: Copy> Mover for Exact<A, Chunk> {
    type Action = A;
    const NARROWEST: usize = size_of::<Chunk>();
    const WIDEST: usize = size_of::<Chunk>();
    const GRAIN: usize = size_of::<Chunk>();

    #[inline(always)]
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, _: usize) {
        // SAFETY: the chunk is the block.
        unsafe { Pending::<A, Chunk>::compute(data, packed, 0).store(data, out) }
    }

    /// Stores limit a pack of small chunks, so they are joined first.
    #[inline(always)]
    unsafe fn four(data: *mut u8, step: isize, packed: *mut u8) -> bool {
        let joins = const { A::COPIES && A::WRITES_PACKED && matches!(size_of::<Chunk>(), 4 | 8) };
        if joins {
            // SAFETY: by the contract; the four chunks are one or two vectors.
            unsafe {
                let chunks = [0, 1, 2, 3].map(|i| data.wrapping_offset(i * step).cast::<Chunk>().read_unaligned());
                for i in 0..size_of_val(&chunks) / size_of::<B16>() {
                    let vector = (&raw const chunks).cast::<B16>().add(i).read_unaligned();
                    packed.cast::<B16>().add(i).write_unaligned(as_one_vector(vector));
                }
            }
        }
        joins
    }
}

/// A block covered by one chunk at each end.
///
/// For example, seven doubles are doubles 0..4 and 3..7. Both chunks are computed before either is
/// stored, so double 3 gets the same result twice, and odd widths cost no more than even ones.
pub struct Ends<A, Head, Tail>(PhantomData<(A, Head, Tail)>);

impl<A: Action, Head: Copy, Tail: Copy> Mover for Ends<A, Head, Tail> {
    type Action = A;
    const NARROWEST: usize = size_of::<Head>();
    const WIDEST: usize = size_of::<Head>() + size_of::<Tail>();
    const GRAIN: usize = size_of::<Tail>();

    #[inline(always)]
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, width: usize) {
        // SAFETY: the block is at least as wide as either chunk.
        unsafe {
            let head = Pending::<A, Head>::compute(data, packed, 0);
            let tail = Pending::<A, Tail>::compute(data, packed, width - size_of::<Tail>());
            head.store(data, out);
            tail.store(data, out);
        }
    }
}

/// A block of a cache line or more: a loop of lines and then of registers, and overlapping first and last
/// registers as in [`Ends`].
pub struct Long<A, Register>(PhantomData<(A, Register)>);

/// From this width on, the C library's copy is faster than the loop. It may have wider registers than the portable level.
const fn library_copy<Register>() -> usize {
    if size_of::<Register>() > size_of::<B16>() { 2048 } else { ALIGNED_FROM }
}

/// From this width on, aligned stores repay the one more that they take.
const ALIGNED_FROM: usize = 256;

impl<A: Action, Register: Copy> Mover for Long<A, Register> {
    type Action = A;
    const NARROWEST: usize = size_of::<B64>();
    const WIDEST: usize = usize::MAX;
    const GRAIN: usize = size_of::<Register>();

    #[inline(always)]
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, width: usize) {
        // SAFETY: every chunk ends at or before the end of the last one, which is that of the block.
        unsafe {
            let mut at = Self::GRAIN;
            if width >= ALIGNED_FROM {
                if A::COPIES && width >= library_copy::<Register>() {
                    let (from, to) = if A::WRITES_DATA { (packed, data) } else { (data, out) };
                    return std::ptr::copy(from, to, width);
                }
                let written = if A::WRITES_DATA { data } else { out };
                at -= (written.addr() % Self::GRAIN) & !(size_of::<A::Lane>() - 1);
            }
            let first = Pending::<A, Register>::compute(data, packed, 0);
            let last = Pending::<A, Register>::compute(data, packed, width - Self::GRAIN);
            while at + size_of::<B64>() < width {
                Pending::<A, B64>::compute(data, packed, at).store(data, out);
                at += size_of::<B64>();
                keep_loop_as_written();
            }
            for _ in 1..size_of::<B64>() / Self::GRAIN {
                if at >= last.at {
                    break;
                }
                Pending::<A, Register>::compute(data, packed, at).store(data, out);
                at += Self::GRAIN;
            }
            first.store(data, out);
            last.store(data, out);
        }
    }
}

/// A block of any width, by tests that the CPU learns where a short list is run again and again. Lanes have up
/// to 8 bytes.
pub struct AnyWidth<A, Register>(PhantomData<(A, Register)>);

impl<A: Action, Register: Copy> Mover for AnyWidth<A, Register> {
    type Action = A;
    const NARROWEST: usize = 1;
    const WIDEST: usize = usize::MAX;
    const GRAIN: usize = size_of::<A::Lane>();

    #[inline(always)]
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, width: usize) {
        // SAFETY: each mover serves its widths, in chunks of whole lanes.
        unsafe {
            if width.wrapping_sub(8) <= 8 {
                Ends::<A, B8, B8>::block_into(data, packed, out, width);
            } else if width > 32 {
                if width > 64 {
                    Long::<A, Register>::block_into(data, packed, out, width);
                } else {
                    Ends::<A, B32, B32>::block_into(data, packed, out, width);
                }
            } else if width > 16 {
                Ends::<A, B16, B16>::block_into(data, packed, out, width);
            } else if width >= 4 && Self::GRAIN <= 4 {
                Ends::<A, B4, B4>::block_into(data, packed, out, width);
            } else {
                Lanes::<A>::block_into(data, packed, out, width);
            }
        }
    }
}

/// A block of any width, one lane at a time.
pub struct Lanes<A>(PhantomData<A>);

impl<A: Action> Mover for Lanes<A> {
    type Action = A;
    const NARROWEST: usize = 1;
    const WIDEST: usize = usize::MAX;
    const GRAIN: usize = size_of::<A::Lane>();

    #[inline(always)]
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, width: usize) {
        let mut at = 0;
        loop {
            // SAFETY: the block is one or more whole lanes.
            unsafe { Pending::<A, A::Lane>::compute(data, packed, at).store(data, out) };
            at += Self::GRAIN;
            if at >= width {
                break;
            }
            keep_loop_as_written();
        }
    }
}

/// `MPI_SHORT_INT`, the one scalar with a hole inside. A block counts six bytes for each pair, as
/// the stream does, but in the data the index lies two bytes further on.
pub struct ShortIntPairs<A>(PhantomData<A>);

impl<A: Action<Lane = Pair<i16, i32>>> Mover for ShortIntPairs<A> {
    type Action = A;
    const NARROWEST: usize = 1;
    const WIDEST: usize = usize::MAX;
    const GRAIN: usize = size_of::<A::Lane>();

    #[inline(always)]
    unsafe fn block_into(data: *mut u8, packed: *mut u8, out: *mut u8, width: usize) {
        for at in (0..width).step_by(Self::GRAIN) {
            // SAFETY: a padded pair starts at this offset of the data, and a dense one in the stream.
            unsafe {
                let (value, index) = (data.add(at).cast::<i16>(), data.add(at + 4).cast::<i32>());
                let mut dense = Pair { value: value.read_unaligned(), index: index.read_unaligned() };
                Exact::<A, A::Lane>::block_into((&raw mut dense).cast(), packed.add(at), out.add(at), Self::GRAIN);
                value.write_unaligned(dense.value);
                index.write_unaligned(dense.index);
            }
        }
    }
}
