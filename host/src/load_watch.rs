//! Notices, in a nanosecond or so, that the program has loaded another library.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null;

/// The public part of glibc's `struct link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic: *const c_void,
    next: *const LinkMap,
}

/// Asks `dladdr1` for one.
const RTLD_DL_LINKMAP: c_int = 2;

/// The dynamic linker appends to its list. While our own library is the last, nothing has come after it.
pub struct LoadWatch(*const LinkMap);

// SAFETY: the entry lives as long as this code, and is only read.
unsafe impl Send for LoadWatch {}
// SAFETY: as above.
unsafe impl Sync for LoadWatch {}

impl LoadWatch {
    #[expect(clippy::new_without_default, reason = "it asks the dynamic linker")]
    pub fn new() -> Self {
        let mut own = null::<LinkMap>();
        // SAFETY: the struct is plain pointers, and this flag stores one pointer.
        unsafe {
            libc::dladdr1(Self::new as *const c_void, &mut std::mem::zeroed(), (&raw mut own).cast(), RTLD_DL_LINKMAP)
        };
        Self(own)
    }

    /// A number that changes when a library is loaded.
    #[inline(always)]
    pub fn loads(&self) -> u64 {
        // SAFETY: the entry is live. A library that another thread is still loading has given us no pointer yet.
        let is_last = !self.0.is_null() && unsafe { (&raw const (*self.0).next).read_volatile() }.is_null();
        if is_last { 0 } else { count_loads() }
    }
}

fn count_loads() -> u64 {
    unsafe extern "C" fn read(object: *mut libc::dl_phdr_info, _: usize, loads: *mut c_void) -> c_int {
        // SAFETY: `loads` is the number below.
        unsafe { *loads.cast::<u64>() = (*object).dlpi_adds };
        1
    }
    let mut loads = 0u64;
    // SAFETY: `read` takes that number.
    unsafe { libc::dl_iterate_phdr(Some(read), (&raw mut loads).cast()) };
    loads
}
