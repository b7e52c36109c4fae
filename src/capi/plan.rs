//! Plans for index lists.

use std::ffi::c_char;

use super::arguments::{answer, array, destroy, input, new_handle, non_negative, write_text};
use super::fence::fence;
use super::types::*;
use crate::error::{Result, ensure, error};
use crate::plan::IndexPlan;
use crate::report;

/// Plans idx[offset[0] .. offset[n]), in which rank r has offset[r] .. offset[r+1]. Kernels then take
/// idx + offset[0] and the total count. The plan is null if there are no indices. It keeps no pointer to
/// the arguments, serves links of any unit, and needs no MPI.
#[unsafe(export_name = symbol!("PetscSFPackOptCreate"))]
pub unsafe extern "C" fn PetscSFPackOptCreate(
    n: PetscInt,
    offset: *const PetscInt,
    idx: *const PetscInt,
    opt: *mut PetscSFPackOpt,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("PetscSFPackOptCreate", || unsafe { answer(opt, "opt", || plan_of(n, offset, idx, 0)) })
}

/// A new plan or null, for offsets and indices that count from `base`.
///
/// # Safety
/// `offset` and `idx` are null, or as long as `n` and the offsets say.
pub(super) unsafe fn plan_of(
    n: PetscInt,
    offset: *const PetscInt,
    idx: *const PetscInt,
    base: PetscInt,
) -> Result<PetscSFPackOpt> {
    let n = non_negative(n, "n")?;
    if n == 0 {
        return Ok(std::ptr::null_mut());
    }
    // SAFETY: by the contract.
    let offset = unsafe { array(offset, n + 1, "offset") }?;
    let start = non_negative(offset[0], "offset[0]")?;
    ensure!(offset[0] >= base, OutOfRange, "the first offset is {start}, but offsets count from {base}");
    if let Some(r) = (0..n).find(|&r| offset[r + 1] < offset[r]) {
        return Err(error!(OutOfRange, "the offsets fall from {} to {} at rank {r}", offset[r], offset[r + 1]));
    }
    let count = offset[n] as usize - start;
    if count == 0 {
        return Ok(std::ptr::null_mut());
    }
    ensure!(!idx.is_null(), Null, "idx is null");
    // SAFETY: by the contract.
    let indices = unsafe { array(idx.add(start - base as usize), count, "idx") }?;
    ensure!(base == 0 || !indices.contains(&0), OutOfRange, "the list has the index 0, but indices count from {base}");
    let plan = IndexPlan::new(indices, offset.windows(2).map(|pair| (pair[1] - pair[0]) as usize))?;
    report::INDEX_PLANS.add(0);
    Ok(new_handle(plan))
}

/// Frees a plan, which may be null, and nulls *opt.
#[unsafe(export_name = symbol!("PetscSFPackOptDestroy"))]
pub unsafe extern "C" fn PetscSFPackOptDestroy(opt: *mut PetscSFPackOpt) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("PetscSFPackOptDestroy", || unsafe { destroy(opt, "opt") })
}

/// Gives the bytes that the plan holds. It grows a little with each size of unit that it meets.
#[unsafe(export_name = symbol!("sfpack_opt_get_size"))]
pub unsafe extern "C" fn sfpack_opt_get_size(opt: PetscSFPackOpt, bytes: *mut usize) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_opt_get_size", || unsafe { answer(bytes, "bytes", || Ok(input(opt, "opt")?.heap_size())) })
}

/// Describes the pattern that the plan found, in words for people. It writes as snprintf does, and
/// stores the capacity for the whole text in *needed, unless that is null.
#[unsafe(export_name = symbol!("sfpack_opt_describe"))]
pub unsafe extern "C" fn sfpack_opt_describe(
    opt: PetscSFPackOpt,
    text: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_opt_describe", || unsafe {
        write_text(input(opt, "opt")?.layout().describe("unit"), text, capacity, needed)
    })
}
