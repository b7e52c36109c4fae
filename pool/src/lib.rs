//! MPI datatypes of one signature in many layouts, for testing code that takes datatypes.
//!
//! A [`Pool`] is a signature, and an [`Object`] is one layout of it with a buffer. The pool is an oracle for sfpack, so
//! it shares no code with it, and works out every address from the arguments that it gives to MPI's constructors.

mod array;
mod basic;
pub mod capi;
mod datatype;
mod error;
mod mpi;
mod named;
mod object;
mod pool;
mod random;

pub use basic::Basic;
pub use error::{Code, Error, Result};
pub use named::layout_names;
pub use object::{Object, Values};
pub use pool::Pool;

/// The header refers to the symbol for its own MPI, so a mismatch fails to link.
#[unsafe(export_name = concat!("sfpack_pool_built_for_", env!("SFPACK_MPI_FAMILY")))]
static BUILT_FOR: std::ffi::c_char = 0;
