//! The C ABI. Each export converts its arguments, calls the library and maps the error.
//!
//! The doc comments here become those of `include/sfpack.h`, whose preamble states the conventions.
//! They are every export's safety contract: a pointer is null or valid for its stated use, and a
//! handle is null or live.
#![allow(non_snake_case, non_camel_case_types, clippy::missing_safety_doc)]

/// The name under which a function is exported. The 64-bit build's differ, so that the two cannot be
/// mixed up.
#[cfg(not(feature = "int64"))]
macro_rules! symbol {
    ($($name:expr),+) => { concat!($($name),+) };
}
#[cfg(feature = "int64")]
macro_rules! symbol {
    ($($name:expr),+) => { concat!($($name),+, "_int64") };
}

mod arguments;
pub mod cache;
pub mod compare;
mod fence;
pub mod forest;
pub mod forest_moves;
mod fortran;
mod fortran_arrays;
mod fortran_forest;
mod fortran_kernels;
pub mod info;
pub mod kernels;
pub mod link;
mod petsc_forest;
#[cfg(not(feature = "int64"))]
mod petsc_names;
pub mod plan;
pub mod type_device;
pub mod type_moves;
pub mod type_plan;
pub mod types;
