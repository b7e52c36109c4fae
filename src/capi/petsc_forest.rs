//! The exports that only the PETSc adapter calls. `adapters/petsc/adapter/forest.c` declares them.

use std::borrow::Cow;
use std::ffi::c_int;

use super::arguments::{answer, in_out, input};
use super::fence::fence;
use super::forest::{LEAF_NAMES, ROOT_NAMES, lists, sfpack_forest};
use super::types::*;
use crate::error::Result;
use crate::forest::{Forest, Graph, Lists, Manner};
use crate::mpi::Comm;

#[repr(C)]
struct PetscLists {
    count: c_int,
    ranks: *const c_int,
    offsets: *const PetscInt,
    indices: *const PetscInt,
}

/// # Safety
/// The header's conventions, and the indices outlive the forest.
unsafe fn side(side: *const PetscLists, names: [&str; 4]) -> Result<Lists<'static>> {
    // SAFETY: by the contract.
    unsafe {
        let PetscLists { count, ranks, offsets, indices } = *input(side, "a side")?;
        lists(count, ranks, offsets, indices, names)
    }
}

/// As `sfpack_forest_create_from_lists`, in [PETSc's manner](Manner::Petsc). Most of its forests are used only a few
/// times, so the indices are not copied: they must outlive the forest, and [`remap`] must follow any change.
#[unsafe(export_name = symbol!("sfpack_petsc_forest_create"))]
unsafe extern "C" fn create(
    comm: MPI_Comm,
    tag: c_int,
    roots: *const PetscLists,
    leaves: *const PetscLists,
    forest: *mut sfpack_forest,
) -> PetscErrorCode {
    // SAFETY: the header's conventions, and the indices last as stated above.
    fence("sfpack_petsc_forest_create", || unsafe {
        answer(forest, "forest", || {
            let (comm, roots, leaves) = (Comm::new(comm)?, side(roots, ROOT_NAMES)?, side(leaves, LEAF_NAMES)?);
            // After VecScatterRemap, PETSc no longer knows how many roots there are.
            let graph = Graph::from_lists(comm, PetscInt::MAX as usize, roots, leaves, Cow::Borrowed)?;
            Forest::with_tags(comm, tag, graph, Manner::Petsc).map(Box::into_raw)
        })
    })
}

/// Reads the indices of the roots again, without communication.
#[unsafe(export_name = symbol!("sfpack_petsc_forest_remap"))]
unsafe extern "C" fn remap(forest: sfpack_forest, roots: *const PetscLists) -> PetscErrorCode {
    // SAFETY: as for `create`.
    fence("sfpack_petsc_forest_remap", || unsafe { in_out(forest, "forest")?.remap_roots(side(roots, ROOT_NAMES)?) })
}
