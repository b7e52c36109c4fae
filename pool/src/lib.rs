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
