//! The one place where errors and panics become codes.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};

use super::types::PetscErrorCode;
use crate::error::{Error, Result, error, silence_panics};
use crate::memory::OutOfMemory;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the `body` of the exported `function`.
#[inline(always)]
pub fn fence(function: &str, body: impl FnOnce() -> Result) -> PetscErrorCode {
    silence_panics();
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => record(function, error),
        Err(payload) => record(function, from_panic(payload)),
    }
}

#[cold]
fn from_panic(payload: Box<dyn Any + Send>) -> Error {
    if let Some(OutOfMemory { bytes }) = payload.downcast_ref() {
        return error!(Memory, "out of memory: could not allocate {bytes} bytes");
    }
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    error!(Internal, "internal error: {}", text.unwrap_or("no message"))
}

#[cold]
fn record(function: &str, error: Error) -> PetscErrorCode {
    let message = CString::new(format!("{function}: {error}")).unwrap_or_default();
    // A thread that is ending has nowhere to keep the message, but still gets the code.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    error.code as PetscErrorCode
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
