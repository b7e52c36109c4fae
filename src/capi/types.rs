//! The types of the ABI. Those that PETSc also has are declared in `preamble.h`.

use std::ffi::{c_int, c_void};

use crate::link::Link;
pub use crate::mpi::{MPI_Comm, MPI_Datatype, MPI_Op};
use crate::plan::IndexPlan;

pub type PetscErrorCode = c_int;
pub type PetscInt = crate::layout::Index;
pub type PetscMemType = c_int;
pub type PetscCopyMode = c_int;

/// A link: a unit with its kernels and buffers.
pub type PetscSFPack = *mut Link;
/// A plan for an index list.
pub type PetscSFPackOpt = *mut IndexPlan;

/// Two lists of links. The caller owns this struct, and zeroes it before its first use.
#[repr(C)]
pub struct PetscSFPackCache {
    pub avail: PetscSFPack,
    pub inuse: PetscSFPack,
}

/// For i = 0 .. count-1: packed[i] = data[idx[i]].
///
/// Both arrays hold units, one extent apart, whose holes stay untouched. A null idx means 0, 1, 2, ...
/// opt is null, or was made from the count values of idx. Count 0 accepts null arrays. For a GPU kernel, idx
/// and both arrays are in device memory, and the call only starts the work on the link's stream.
pub type PetscSFPackFn = Option<
    unsafe extern "C" fn(
        count: PetscInt,
        idx: *const PetscInt,
        link: PetscSFPack,
        opt: PetscSFPackOpt,
        data: *const c_void,
        packed: *mut c_void,
    ) -> PetscErrorCode,
>;

/// For i = 0 .. count-1 in order: data[idx[i]] = op(data[idx[i]], packed[i]).
pub type PetscSFUnpackFn = Option<
    unsafe extern "C" fn(
        count: PetscInt,
        idx: *const PetscInt,
        link: PetscSFPack,
        opt: PetscSFPackOpt,
        data: *mut c_void,
        packed: *const c_void,
    ) -> PetscErrorCode,
>;

/// Unpacks, and leaves in packed[i] what data[idx[i]] held just before entry i was applied.
pub type PetscSFFetchFn = Option<
    unsafe extern "C" fn(
        count: PetscInt,
        idx: *const PetscInt,
        link: PetscSFPack,
        opt: PetscSFPackOpt,
        data: *mut c_void,
        packed: *mut c_void,
    ) -> PetscErrorCode,
>;

/// A link's kernels. An entry is null where the unit does not have the operation.
#[repr(C)]
pub struct PetscSFPackOps {
    pub Pack: PetscSFPackFn,
    pub UnpackAndInsert: PetscSFUnpackFn,
    pub UnpackAndAdd: PetscSFUnpackFn,
    pub UnpackAndMult: PetscSFUnpackFn,
    pub UnpackAndMax: PetscSFUnpackFn,
    pub UnpackAndMin: PetscSFUnpackFn,
    pub UnpackAndLAND: PetscSFUnpackFn,
    pub UnpackAndLOR: PetscSFUnpackFn,
    pub UnpackAndLXOR: PetscSFUnpackFn,
    pub UnpackAndBAND: PetscSFUnpackFn,
    pub UnpackAndBOR: PetscSFUnpackFn,
    pub UnpackAndBXOR: PetscSFUnpackFn,
    pub UnpackAndMaxloc: PetscSFUnpackFn,
    pub UnpackAndMinloc: PetscSFUnpackFn,
    pub FetchAndInsert: PetscSFFetchFn,
    pub FetchAndAdd: PetscSFFetchFn,
    pub FetchAndMult: PetscSFFetchFn,
    pub FetchAndMax: PetscSFFetchFn,
    pub FetchAndMin: PetscSFFetchFn,
    pub FetchAndLAND: PetscSFFetchFn,
    pub FetchAndLOR: PetscSFFetchFn,
    pub FetchAndLXOR: PetscSFFetchFn,
    pub FetchAndBAND: PetscSFFetchFn,
    pub FetchAndBOR: PetscSFFetchFn,
    pub FetchAndBXOR: PetscSFFetchFn,
    pub FetchAndMaxloc: PetscSFFetchFn,
    pub FetchAndMinloc: PetscSFFetchFn,
}
