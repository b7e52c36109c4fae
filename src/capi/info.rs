//! About the library.

use std::ffi::c_char;

use super::fence;
use crate::kernel::Level;

/// The header refers to the symbol for its own MPI and index width, so a mismatch fails to link.
#[unsafe(export_name = symbol!("sfpack_built_for_", env!("SFPACK_MPI_FAMILY")))]
static BUILT_FOR: c_char = 0;

/// The message of this thread's last error, or "". It lasts until the thread's next error.
#[unsafe(export_name = symbol!("sfpack_last_error"))]
pub extern "C" fn sfpack_last_error() -> *const c_char {
    fence::last_error()
}

/// The library's version, such as "1.2.3".
#[unsafe(export_name = symbol!("sfpack_version"))]
pub extern "C" fn sfpack_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The kernels in use: "portable", "avx2" or "avx512". They are the CPU's best, capped by the
/// environment variable SFPACK_ISA. Null if that has any other value.
#[unsafe(export_name = symbol!("sfpack_isa"))]
pub extern "C" fn sfpack_isa() -> *const c_char {
    let mut name = std::ptr::null();
    fence::fence("sfpack_isa", || {
        name = Level::current()?.name().as_ptr();
        Ok(())
    });
    name
}
