//! Reading MPI's datatypes and operations.
//!
//! A handle is decoded once into a [`Description`], which holds no MPI resource. The [`Datatype`]
//! that a handle [stands for](Datatype::of) adds the plan, made on first use.

mod basic;
mod compile;
mod contents;
mod datatype;
mod description;
mod fingerprint;
mod lower;
mod registry;
mod runtime;

pub use basic::{Basic, byte_handle};
pub use contents::{free, null_handle, unwrap};
pub use datatype::Datatype;
pub use description::{Description, Element};
pub use mpi_sys::{MPI_Datatype, MPI_Op};
pub use registry::int64_couple;
pub use runtime::{check, ensure_running, library_version};

use crate::error::{Result, error};
use crate::kernel::Op;

/// The operation that `handle` names, unless it is the user's own.
#[inline]
pub fn op_of(handle: MPI_Op) -> Option<Op> {
    unsafe extern "C" {
        safe static sfpack_shim_ops: [MPI_Op; Op::ALL.len()];
    }
    sfpack_shim_ops.iter().position(|&known| known == handle).map(|at| Op::ALL[at])
}

#[inline]
pub fn known_op(handle: MPI_Op) -> Result<Op> {
    op_of(handle).ok_or_else(|| error!(Unsupported, "op is not a predefined reduction or MPI_REPLACE"))
}

/// A datatype handle as a number: an address in Open MPI, and an `int` in MPICH.
#[inline(always)]
fn key_of(handle: MPI_Datatype) -> usize {
    handle.0 as usize
}
