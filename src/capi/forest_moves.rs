//! Moving data along a star forest.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::arguments::in_out;
use super::fence::fence;
use super::forest::sfpack_forest;
use super::types::*;
use crate::error::Result;
use crate::forest::{Call, Forest, Kind};
use crate::kernel::Op;
use crate::mpi;

type Step = unsafe fn(&mut Forest, Call, MPI_Datatype) -> Result;

/// # Safety
/// The header's conventions, and its contract for exchanges.
#[inline(always)]
unsafe fn run(function: &str, step: Step, forest: sfpack_forest, unit: MPI_Datatype, call: Call) -> PetscErrorCode {
    // SAFETY: by the contract.
    fence(function, || unsafe { step(in_out(forest, "forest")?, call, unit) })
}

#[inline(always)]
fn call(kind: Kind, from: *const c_void, to: *mut c_void, op: MPI_Op) -> Call {
    Call { kind, from: from.cast_mut().cast(), to: to.cast(), update: null_mut(), op }
}

/// Starts setting each leaf to op(leaf, its root).
///
/// All ranks begin the operations of a forest in the same order, and no Begin waits for another rank. The arrays
/// hold units, one extent apart, and belong to the operation until its End. They may be the same array, or null
/// on a side without edges. op is predefined or the user's own.
#[unsafe(export_name = symbol!("sfpack_forest_bcast_begin"))]
pub unsafe extern "C" fn sfpack_forest_bcast_begin(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    roots: *const c_void,
    leaves: *mut c_void,
    op: MPI_Op,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe { run("sfpack_forest_bcast_begin", Forest::begin, forest, unit, call(Kind::Broadcast, roots, leaves, op)) }
}

/// Ends the oldest operation of its kind that began with these arguments. Operations may end in any order.
#[unsafe(export_name = symbol!("sfpack_forest_bcast_end"))]
pub unsafe extern "C" fn sfpack_forest_bcast_end(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    roots: *const c_void,
    leaves: *mut c_void,
    op: MPI_Op,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe { run("sfpack_forest_bcast_end", Forest::end, forest, unit, call(Kind::Broadcast, roots, leaves, op)) }
}

/// Starts setting each root to op(root, leaf) for each of its leaves: this rank's first, then by ascending rank.
#[unsafe(export_name = symbol!("sfpack_forest_reduce_begin"))]
pub unsafe extern "C" fn sfpack_forest_reduce_begin(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    leaves: *const c_void,
    roots: *mut c_void,
    op: MPI_Op,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe { run("sfpack_forest_reduce_begin", Forest::begin, forest, unit, call(Kind::Reduce, leaves, roots, op)) }
}

/// Ends it, as sfpack_forest_bcast_end does.
#[unsafe(export_name = symbol!("sfpack_forest_reduce_end"))]
pub unsafe extern "C" fn sfpack_forest_reduce_end(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    leaves: *const c_void,
    roots: *mut c_void,
    op: MPI_Op,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe { run("sfpack_forest_reduce_end", Forest::end, forest, unit, call(Kind::Reduce, leaves, roots, op)) }
}

/// Starts a reduction that also stores in fetched, which is laid out as leaves, what each leaf found in its root.
#[unsafe(export_name = symbol!("sfpack_forest_fetch_begin"))]
pub unsafe extern "C" fn sfpack_forest_fetch_begin(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    roots: *mut c_void,
    leaves: *const c_void,
    fetched: *mut c_void,
    op: MPI_Op,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe {
        run(
            "sfpack_forest_fetch_begin",
            Forest::begin,
            forest,
            unit,
            Call { update: fetched.cast(), ..call(Kind::Fetch, leaves, roots, op) },
        )
    }
}

/// Ends it, as sfpack_forest_bcast_end does. It waits for the owners of the roots to end this fetch or a later one.
#[unsafe(export_name = symbol!("sfpack_forest_fetch_end"))]
pub unsafe extern "C" fn sfpack_forest_fetch_end(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    roots: *mut c_void,
    leaves: *const c_void,
    fetched: *mut c_void,
    op: MPI_Op,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe {
        run(
            "sfpack_forest_fetch_end",
            Forest::end,
            forest,
            unit,
            Call { update: fetched.cast(), ..call(Kind::Fetch, leaves, roots, op) },
        )
    }
}

/// Starts copying each leaf to an entry of its own on its root's rank: by root, then by rank, then by leaf.
#[unsafe(export_name = symbol!("sfpack_forest_gather_begin"))]
pub unsafe extern "C" fn sfpack_forest_gather_begin(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    leaves: *const c_void,
    gathered: *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe {
        run(
            "sfpack_forest_gather_begin",
            Forest::begin,
            forest,
            unit,
            call(Kind::Gather, leaves, gathered, mpi::handle_of(Op::Insert)),
        )
    }
}

/// Ends it, as sfpack_forest_bcast_end does.
#[unsafe(export_name = symbol!("sfpack_forest_gather_end"))]
pub unsafe extern "C" fn sfpack_forest_gather_end(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    leaves: *const c_void,
    gathered: *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe {
        run(
            "sfpack_forest_gather_end",
            Forest::end,
            forest,
            unit,
            call(Kind::Gather, leaves, gathered, mpi::handle_of(Op::Insert)),
        )
    }
}

/// Starts the reverse of a gather.
#[unsafe(export_name = symbol!("sfpack_forest_scatter_begin"))]
pub unsafe extern "C" fn sfpack_forest_scatter_begin(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    gathered: *const c_void,
    leaves: *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe {
        run(
            "sfpack_forest_scatter_begin",
            Forest::begin,
            forest,
            unit,
            call(Kind::Scatter, gathered, leaves, mpi::handle_of(Op::Insert)),
        )
    }
}

/// Ends it, as sfpack_forest_bcast_end does.
#[unsafe(export_name = symbol!("sfpack_forest_scatter_end"))]
pub unsafe extern "C" fn sfpack_forest_scatter_end(
    forest: sfpack_forest,
    unit: MPI_Datatype,
    gathered: *const c_void,
    leaves: *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe {
        run(
            "sfpack_forest_scatter_end",
            Forest::end,
            forest,
            unit,
            call(Kind::Scatter, gathered, leaves, mpi::handle_of(Op::Insert)),
        )
    }
}
