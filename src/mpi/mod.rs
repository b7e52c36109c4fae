//! Reading MPI's datatypes and operations.
//!
//! A handle is decoded once into a [`Description`], which holds no MPI resource. The [`Datatype`]
//! that a handle [stands for](Datatype::of) adds the plan, made on first use.

mod attribute;
mod basic;
mod comm;
mod compile;
mod contents;
mod datatype;
mod description;
mod fingerprint;
mod lower;
mod registry;
mod request;
mod runtime;

pub use attribute::{at_finalize, new_key};
pub use basic::{Basic, byte_handle, packed_handle};
pub use comm::Comm;
pub use contents::{free, null_handle, unwrap};
pub use datatype::{Datatype, passing_unit};
pub use description::{Description, Element, sketch};
pub use mpi_sys::{MPI_Comm, MPI_Datatype, MPI_Op};
pub use registry::int64_couple;
pub use request::{Address, Request, Requests, Transfer, ensure_length};
pub(crate) use runtime::call;
pub use runtime::{check, ensure_running, library_version};

use crate::error::{Result, ensure, error};
use crate::kernel::Op;

const _: () = assert!(Op::ALL.len() == 13, "add the operation to sfpack_shim_ops in shim.c");

unsafe extern "C" {
    safe static sfpack_shim_ops: [MPI_Op; Op::ALL.len()];
    safe static sfpack_shim_inert_ops: [MPI_Op; 2];
    safe static sfpack_shim_in_place: *mut u8;
}

/// `MPI_IN_PLACE`.
pub fn in_place() -> *mut u8 {
    sfpack_shim_in_place
}

#[inline]
pub fn handle_of(op: Op) -> MPI_Op {
    sfpack_shim_ops[op as usize]
}

/// Refuses the handles, other than those of [`op_of`], that `MPI_Reduce_local` would abort on.
pub fn ensure_user_op(handle: MPI_Op) -> Result {
    ensure!(handle.0 as usize != 0 && !sfpack_shim_inert_ops.contains(&handle), Wrong, "op is null or MPI_NO_OP");
    Ok(())
}

/// The operation that `handle` names, unless it is the user's own.
#[inline]
pub fn op_of(handle: MPI_Op) -> Option<Op> {
    sfpack_shim_ops.iter().position(|&known| known == handle).map(|at| Op::ALL[at])
}

#[inline]
pub fn known_op(handle: MPI_Op) -> Result<Op> {
    op_of(handle).ok_or_else(|| error!(Unsupported, "op is not a predefined reduction or MPI_REPLACE"))
}

/// A datatype handle as a number: an address in Open MPI, and an `int` in MPICH.
#[inline(always)]
pub fn key_of(handle: MPI_Datatype) -> usize {
    handle.0 as usize
}

/// Spreads handles over a power of two of `sets`.
#[inline(always)]
pub fn set_of(handle: MPI_Datatype, sets: usize) -> usize {
    key_of(handle).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - sets.ilog2())
}
