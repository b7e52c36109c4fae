//! The cache of links.

use std::ffi::c_void;

use super::arguments::{answer, in_out, input};
use super::fence::fence;
use super::types::*;
use crate::error::{Result, ensure, error};
use crate::link::{Cache, Link};
use crate::mpi::Datatype;

/// # Safety
/// `cache` is null, or was zeroed and has since been changed only by this library.
unsafe fn lists<'a>(cache: *mut PetscSFPackCache) -> Result<&'a Cache> {
    // SAFETY: by the contract; both structs are the same two pointers.
    unsafe { input(cache.cast(), "cache") }
}

/// Takes an available link with an equal unit, or makes one, and marks it in use under the two keys.
#[unsafe(export_name = symbol!("PetscSFPackGet"))]
pub unsafe extern "C" fn PetscSFPackGet(
    cache: *mut PetscSFPackCache,
    unit: MPI_Datatype,
    rkey: *const c_void,
    lkey: *const c_void,
    link: *mut PetscSFPack,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("PetscSFPackGet", || unsafe {
        let cache = lists(cache)?;
        answer(link, "link", || Datatype::with(unit, |unit| cache.get(unit, [rkey.addr(), lkey.addr()])))
    })
}

/// Finds the oldest link in use with an equal unit and both keys; none is PETSC_ERR_ARG_WRONGSTATE.
/// PETSC_OWN_POINTER takes it off the list, and PETSC_USE_POINTER leaves it there.
#[unsafe(export_name = symbol!("PetscSFPackGetInUse"))]
pub unsafe extern "C" fn PetscSFPackGetInUse(
    cache: *mut PetscSFPackCache,
    unit: MPI_Datatype,
    rkey: *const c_void,
    lkey: *const c_void,
    mode: PetscCopyMode,
    link: *mut PetscSFPack,
) -> PetscErrorCode {
    const OWN_POINTER: PetscCopyMode = 1;
    const USE_POINTER: PetscCopyMode = 2;
    // SAFETY: the header's conventions.
    fence("PetscSFPackGetInUse", || unsafe {
        let cache = lists(cache)?;
        answer(link, "link", || {
            let is_known = matches!(mode, OWN_POINTER | USE_POINTER);
            ensure!(is_known, Incompatible, "mode is {mode}, but must be PETSC_OWN_POINTER or PETSC_USE_POINTER");
            let found = Datatype::with(unit, |unit| {
                Ok(cache.find_in_use(unit, [rkey.addr(), lkey.addr()], mode == OWN_POINTER))
            })?;
            found
                .ok_or_else(|| error!(WrongState, "no link is in use for this unit and the keys {rkey:p} and {lkey:p}"))
        })
    })
}

/// Clears the link's keys, makes it available, and nulls *link.
#[unsafe(export_name = symbol!("PetscSFPackReclaim"))]
pub unsafe extern "C" fn PetscSFPackReclaim(cache: *mut PetscSFPackCache, link: *mut PetscSFPack) -> PetscErrorCode {
    // SAFETY: the header's conventions. `link` may point into the cache, so it is read and written whole.
    fence("PetscSFPackReclaim", || unsafe {
        let (cache, reclaimed) = (lists(cache)?, *input(link, "link")?);
        ensure!(!reclaimed.is_null(), Null, "*link is null");
        cache.reclaim(reclaimed)?;
        let link = in_out(link, "link")?;
        if *link == reclaimed {
            *link = std::ptr::null_mut();
        }
        Ok(())
    })
}

/// Frees &cache.avail, or a link that is in no list, with its buffers, and nulls it. A link in use is
/// PETSC_ERR_ARG_WRONGSTATE. Safe after MPI_Finalize.
#[unsafe(export_name = symbol!("PetscSFPackDestroyAvailable"))]
pub unsafe extern "C" fn PetscSFPackDestroyAvailable(avail: *mut PetscSFPack) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("PetscSFPackDestroyAvailable", || unsafe { Link::destroy_list(input(avail.cast(), "avail")?) })
}

/// Gives PETSC_ERR_SUP if a link is in use with an equal unit and both keys, unless both are null.
#[unsafe(export_name = symbol!("PetscSFPackSetErrorOnUnsupportedOverlap"))]
pub unsafe extern "C" fn PetscSFPackSetErrorOnUnsupportedOverlap(
    cache: *mut PetscSFPackCache,
    unit: MPI_Datatype,
    rkey: *const c_void,
    lkey: *const c_void,
) -> PetscErrorCode {
    fence("PetscSFPackSetErrorOnUnsupportedOverlap", || {
        // SAFETY: the header's conventions.
        let (cache, keys) = (unsafe { lists(cache) }?, [rkey.addr(), lkey.addr()]);
        let overlaps =
            Datatype::with(unit, |unit| Ok(keys != [0, 0] && cache.find_in_use(unit, keys, false).is_some()))?;
        ensure!(!overlaps, Unsupported, "an operation with this unit is already in progress on {rkey:p} and {lkey:p}");
        Ok(())
    })
}
