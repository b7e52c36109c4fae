//! Where errors and panics become codes, and C's arguments become checked values.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::{Result, error};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the `body` of the exported function `sfpack_pool_<verb>`.
pub fn fence(verb: &str, body: impl FnOnce() -> Result) -> c_int {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| panic::set_hook(Box::new(|_| {})));
    let outcome = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(error!(Internal, "internal error: {}", text.unwrap_or("no message")))
    });
    let Err(error) = outcome else { return 0 };
    let message = CString::new(format!("sfpack_pool_{verb}: {error}")).unwrap_or_default();
    // A thread that is ending has nowhere to keep the message, but still gets the code.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    error.code as c_int
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn non_null<T>(pointer: *const T, name: &str) -> Result<*mut T> {
    if pointer.is_null() { Err(error!(Argument, "{name} is null")) } else { Ok(pointer.cast_mut()) }
}

pub fn non_negative(value: i64, name: &str) -> Result<usize> {
    usize::try_from(value).map_err(|_| error!(Argument, "{name} is negative: {value}"))
}

/// Frees the box that `*handle` points to, if any, and nulls it.
///
/// # Safety
/// `handle` is null or points to a handle that is null or a live box, which nobody uses again.
pub unsafe fn destroy<T>(handle: *mut *mut T, name: &str) -> Result {
    // SAFETY: by the contract.
    unsafe {
        let boxed = non_null(handle, name)?.replace(std::ptr::null_mut());
        if !boxed.is_null() {
            drop(Box::from_raw(boxed));
        }
    }
    Ok(())
}
