//! The one place where errors and panics become codes.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;

use super::types::PetscErrorCode;
use crate::error::{Error, Result, guarded, silence_panics};

const MESSAGE_BYTES: usize = 1024;

thread_local! {
    /// It has no destructor, since the C library ends the process if it lacks the memory to register one.
    static LAST_ERROR: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; _]) };
}

/// Runs the `body` of the exported `function`.
#[inline(always)]
pub fn fence(function: impl Display, body: impl FnOnce() -> Result) -> PetscErrorCode {
    silence_panics();
    guarded(body).map_or_else(|error| record(&function, error), |()| 0)
}

#[cold]
fn record(function: &dyn Display, error: Error) -> PetscErrorCode {
    let (message, mut kept) = (format!("{function}: {error}"), [0; MESSAGE_BYTES]);
    let len = message.len().min(MESSAGE_BYTES - 1);
    kept[..len].copy_from_slice(&message.as_bytes()[..len]);
    LAST_ERROR.set(kept);
    error.code as PetscErrorCode
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.with(|last| last.as_ptr().cast_const().cast())
}
