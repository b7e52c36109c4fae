//! Errors, and allocation that gives one where Rust would abort.

/// The header's `SFPACK_POOL_` codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    WrongElement = 1,
    TouchedGap = 2,
    Argument = 3,
    Limit = 4,
    Memory = 5,
    Mpi = 6,
    Internal = 7,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// With [`Code::WrongElement`], which one.
    pub element: Option<usize>,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error { code: $crate::Code::$code, message: format!($($message)+), element: None }
    };
}

macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}
pub(crate) use {ensure, error};

/// Collects `items`, of which there are at most `len`.
pub fn collect<T>(len: usize, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    let bytes = len * size_of::<T>();
    list.try_reserve_exact(len).map_err(|_| error!(Memory, "out of memory: could not allocate {bytes} bytes"))?;
    list.extend(items);
    Ok(list)
}
