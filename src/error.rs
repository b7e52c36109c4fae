//! Errors: one of PETSc's codes, and a message that names the cause.

use std::any::Any;
use std::fmt::Arguments;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use crate::memory::OutOfMemory;

/// The `PETSC_ERR_` codes that the library gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Memory = 55,
    Unsupported = 56,
    Order = 58,
    Size = 60,
    Wrong = 62,
    OutOfRange = 63,
    WrongState = 73,
    Incompatible = 75,
    Library = 76,
    Internal = 77,
    Overflow = 84,
    Null = 85,
    Gpu = 97,
    Mpi = 98,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub code: Code,
    pub message: String,
}

/// Boxed, so that success comes back in a register.
pub type Error = Box<Failure>;
pub type Result<T = ()> = std::result::Result<T, Error>;

impl Code {
    #[cold]
    #[inline(never)]
    pub fn because(self, message: Arguments) -> Error {
        Box::new(Failure { code: self, message: message.to_string() })
    }
}

/// Runs `body`, and turns a panic or a lack of memory into an error.
#[inline(always)]
pub fn guarded<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(from_panic(payload)))
}

#[cold]
fn from_panic(payload: Box<dyn Any + Send>) -> Error {
    if let Some(OutOfMemory { bytes }) = payload.downcast_ref() {
        return error!(Memory, "out of memory: could not allocate {bytes} bytes");
    }
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    error!(Internal, "internal error: {}", text.unwrap_or("no message"))
}

/// Keeps a panic from printing, unless `RUST_BACKTRACE` asks for that.
#[inline(always)]
pub fn silence_panics() {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        if std::env::var_os("RUST_BACKTRACE").is_none() {
            std::panic::set_hook(Box::new(|_| {}));
        }
    });
}

/// Makes an [`Error`] from a [`Code`] and a message.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Code::$code.because(format_args!($($message)+))
    };
}

/// Returns an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}
pub(crate) use {ensure, error};
