//! Packs, unpacks and reduces scattered data for C and Fortran MPI programs.
//!
//! A [`layout`] says where the bytes are, a [`plan`] chooses the [`kernel`]s for it once, and every
//! interface is a thin layer on those three. The C ABI is the product; this Rust API may change.

#[cfg(feature = "mpi")]
pub mod capi;
pub mod cuda;
pub mod error;
#[cfg(feature = "mpi")]
pub mod forest;
pub mod kernel;
pub mod layout;
#[cfg(feature = "mpi")]
pub mod link;
pub mod memory;
#[cfg(feature = "mpi")]
pub mod mpi;
pub mod plan;
pub mod report;
#[cfg(feature = "mpi")]
mod transport;
#[cfg(feature = "mpi")]
pub mod typed;
