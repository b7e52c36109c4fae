//! The allocator: `malloc`, and behind it a reserve for when that fails.

use std::alloc::{GlobalAlloc, Layout, System};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use linked_list_allocator::Heap;

const BYTES: usize = 1 << 20;

/// Its pages take no memory until they are used.
static mut RESERVE: MaybeUninit<[u8; BYTES]> = MaybeUninit::uninit();

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

#[inline(always)]
pub fn holds<T>(block: *const T) -> bool {
    block.addr().wrapping_sub((&raw const RESERVE).addr()) < BYTES
}

#[cold]
fn heap() -> MutexGuard<'static, Heap> {
    static HEAP: Mutex<Heap> = Mutex::new(Heap::empty());
    let mut heap = HEAP.lock().unwrap_or_else(PoisonError::into_inner);
    if heap.size() == 0 {
        // SAFETY: this happens once, and nothing else uses those bytes.
        unsafe { heap.init((&raw mut RESERVE).cast(), BYTES) };
    }
    heap
}

/// Null if the reserve has no room either.
fn from_reserve(layout: Layout) -> *mut u8 {
    heap().allocate_first_fit(layout).map_or(null_mut(), NonNull::as_ptr)
}

// SAFETY: each block goes back to the heap that it came from.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        match unsafe { System.alloc(layout) } {
            block if block.is_null() => from_reserve(layout),
            block => block,
        }
    }

    /// `calloc` leaves the pages of a large block untouched.
    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract, and a block of the reserve has the layout's size.
        unsafe {
            let block = System.alloc_zeroed(layout);
            if !block.is_null() {
                return block;
            }
            let block = from_reserve(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the same contract.
        unsafe {
            if holds(block) {
                heap().deallocate(NonNull::new_unchecked(block), layout)
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the same contract. `free` does not ask for a size, so a block that cannot shrink may stay as it is.
        unsafe {
            if !holds(block) {
                let moved = System.realloc(block, layout, size);
                if !moved.is_null() || size <= layout.size() {
                    return if moved.is_null() { block } else { moved };
                }
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
