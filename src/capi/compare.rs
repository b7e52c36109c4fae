//! Comparing datatypes. The header gives PETSc's names to the functions that compare constructors.

use std::ffi::c_int;

use super::arguments::{answer, in_out, non_negative, output};
use super::fence::fence;
use super::types::*;
use crate::error::error;
use crate::mpi::{self, Datatype};

/// MPIPetsc_Type_unwrap: strips every MPI_Type_dup and contiguous(1, ...) layer. If *owned, the caller
/// passes inner to MPIPetsc_Type_free.
#[unsafe(export_name = symbol!("sfpack_type_unwrap"))]
pub unsafe extern "C" fn sfpack_type_unwrap(
    a: MPI_Datatype,
    inner: *mut MPI_Datatype,
    owned: *mut c_int,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("MPIPetsc_Type_unwrap", || unsafe {
        let inner = output(inner, "inner")?;
        answer(owned, "owned", || {
            let (unwrapped, owned) = mpi::unwrap(a)?;
            inner.write(unwrapped);
            Ok(owned.into())
        })
    })
}

/// MPIPetsc_Type_free: frees a derived type, never a predefined one, and sets *a to MPI_DATATYPE_NULL.
#[unsafe(export_name = symbol!("sfpack_type_free"))]
pub unsafe extern "C" fn sfpack_type_free(a: *mut MPI_Datatype) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("MPIPetsc_Type_free", || mpi::free(unsafe { in_out(a, "a") }?))
}

/// MPIPetsc_Type_compare: whether a and b have the same constructors and arguments at every level, after
/// unwrapping.
#[unsafe(export_name = symbol!("sfpack_type_compare"))]
pub unsafe extern "C" fn sfpack_type_compare(a: MPI_Datatype, b: MPI_Datatype, matches: *mut c_int) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("MPIPetsc_Type_compare", || unsafe {
        answer(matches, "matches", || Ok(Datatype::of(a)?.description().matches(Datatype::of(b)?.description()).into()))
    })
}

/// MPIPetsc_Type_compare_contig: after unwrapping, 1 if a equals b, k if a is contiguous(k, b), else 0.
#[unsafe(export_name = symbol!("sfpack_type_compare_contig"))]
pub unsafe extern "C" fn sfpack_type_compare_contig(
    a: MPI_Datatype,
    b: MPI_Datatype,
    n: *mut PetscInt,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("MPIPetsc_Type_compare_contig", || unsafe {
        answer(n, "n", || {
            let copies = Datatype::of(a)?.description().contiguous_copies_of(Datatype::of(b)?.description());
            PetscInt::try_from(copies).map_err(|_| error!(Overflow, "the count {copies} does not fit in a PetscInt"))
        })
    })
}

/// Whether a and b have the same type map, however they were built: the same predefined types at the same
/// displacements in the same order, with the same lower bound and extent.
#[unsafe(export_name = symbol!("sfpack_type_same_map"))]
pub unsafe extern "C" fn sfpack_type_same_map(a: MPI_Datatype, b: MPI_Datatype, matches: *mut c_int) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_type_same_map", || unsafe {
        answer(matches, "matches", || {
            Ok(Datatype::of(a)?.description().has_same_map(Datatype::of(b)?.description())?.into())
        })
    })
}

/// Whether a_count of a and b_count of b have the same signature: the same sequence of predefined types.
#[unsafe(export_name = symbol!("sfpack_type_same_signature"))]
pub unsafe extern "C" fn sfpack_type_same_signature(
    a: MPI_Datatype,
    a_count: i64,
    b: MPI_Datatype,
    b_count: i64,
    matches: *mut c_int,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_type_same_signature", || unsafe {
        answer(matches, "matches", || {
            let (a_count, b_count) = (non_negative(a_count, "a_count")?, non_negative(b_count, "b_count")?);
            let (a, b) = (Datatype::of(a)?, Datatype::of(b)?);
            Ok(a.description().has_same_signature(a_count, b.description(), b_count)?.into())
        })
    })
}

/// MPIU_2INT in the 64-bit build: a committed contiguous two of MPI_INT64_T, which the library frees in
/// MPI_Finalize. MPI_DATATYPE_NULL while MPI is not running.
#[unsafe(export_name = symbol!("sfpack_type_2int"))]
pub extern "C" fn sfpack_type_2int() -> MPI_Datatype {
    let mut handle = mpi::null_handle();
    fence("MPIU_2INT", || mpi::int64_couple().map(|couple| handle = couple));
    handle
}
