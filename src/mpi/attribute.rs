//! Values that live as long as a communicator, and work that runs when MPI ends.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use mpi_sys::MPI_Comm;

use super::call;
use crate::error::Result;

/// What MPI calls as an attribute dies. The third argument is its value.
pub type Farewell = unsafe extern "C" fn(MPI_Comm, c_int, *mut c_void, *mut c_void) -> c_int;

/// A key for attributes of communicators, which duplicates do not inherit. MPI must be running.
pub fn new_key(farewell: Farewell) -> Result<c_int> {
    let mut key = 0;
    // SAFETY: the callbacks have the types that MPI expects.
    unsafe { call!(MPI_Comm_create_keyval(Some(never_copy), Some(farewell), &mut key, null_mut())) }.map(|()| key)
}

/// Has `farewell` called, with a null value, first thing in `MPI_Finalize`. MPI must be running.
pub fn at_finalize(farewell: Farewell) -> Result {
    let mut key = new_key(farewell)?;
    // SAFETY: MPI keeps the key until its attribute is gone.
    unsafe {
        call!(MPI_Comm_set_attr(mpi_sys::RSMPI_COMM_SELF, key, null_mut()))?;
        call!(MPI_Comm_free_keyval(&mut key))
    }
}

/// # Safety
/// `copied` is writable.
pub(super) unsafe extern "C" fn never_copy<H>(
    _: H,
    _: c_int,
    _: *mut c_void,
    _: *mut c_void,
    _: *mut c_void,
    copied: *mut c_int,
) -> c_int {
    // SAFETY: by the contract.
    unsafe { copied.write(0) };
    0
}
