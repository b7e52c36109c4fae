//! The kernels as Fortran subroutines, and plans for one-based indices.
//!
//! Such a plan holds the indices as they are, and its kernel calls move `data` back by one unit. The result is then
//! the same whether a kernel follows the plan or the list.

use std::ffi::c_int;
use std::ptr::{fn_addr_eq, null_mut};

use super::arguments::{answer, input};
use super::fence::fence;
use super::kernels::{ENTRIES, HOST, entries, runner};
use super::plan::plan_of;
use super::types::*;
use crate::error::{Result, ensure};
use crate::link::SLOTS;
use crate::plan::{IndexPlan, Sides};

/// The module's `type(PetscSFPackOpt)`.
#[repr(C)]
struct Opt {
    plan: PetscSFPackOpt,
    base: c_int,
}

type Subroutine =
    unsafe extern "C" fn(c_int, *const PetscInt, &PetscSFPack, Option<&Opt>, *mut u8, *mut u8, *mut PetscErrorCode);

static SUBROUTINES: [[Option<Subroutine>; SLOTS]; 3] = entries!(subroutine);

unsafe extern "C" fn subroutine<const TABLE: usize, const SLOT: usize>(
    count: c_int,
    idx: *const PetscInt,
    link: &PetscSFPack,
    opt: Option<&Opt>,
    data: *mut u8,
    packed: *mut u8,
    ierr: *mut PetscErrorCode,
) {
    let (count, sides) = (count as PetscInt, Sides { data, packed });
    // SAFETY: the caller keeps the header's contract for kernels, and the module's interface requires `ierr`.
    unsafe {
        *ierr = match opt {
            Some(&Opt { plan, base: 1 }) => run_one_based::<TABLE>(count, idx, *link, plan, sides, SLOT),
            _ => runner(TABLE)(count, idx, *link, opt.map_or(null_mut(), |opt| opt.plan), sides, SLOT),
        }
    }
}

/// # Safety
/// The header's contract for kernels.
#[inline(never)]
unsafe fn run_one_based<const TABLE: usize>(
    count: PetscInt,
    idx: *const PetscInt,
    link: PetscSFPack,
    opt: PetscSFPackOpt,
    mut sides: Sides,
    slot: usize,
) -> PetscErrorCode {
    // SAFETY: by the contract; `idx` is read only if it has an element.
    unsafe {
        if let Some(plan) = opt.as_ref().filter(|_| count > 0 && !idx.is_null() && !sides.data.is_null()) {
            let code = fence("kernel", || {
                if TABLE == HOST {
                    ensure_same_list(plan, *idx)?;
                }
                sides.data = sides.data.wrapping_sub(input(link, "link")?.host()?.unit.extent() as usize);
                Ok(())
            });
            if code != 0 {
                return code;
            }
        }
        runner(TABLE)(count, idx, link, opt, sides, slot)
    }
}

/// Another list could count from 0 or from 1, so it cannot be followed.
#[inline(always)]
fn ensure_same_list(plan: &IndexPlan, first: PetscInt) -> Result {
    let planned = plan.layout().origin();
    ensure!(plan.starts_with(first), Wrong, "idx starts with {first}, but the one-based plan starts with {planned}");
    Ok(())
}

/// The subroutine that does what the C function `kernel` does.
#[unsafe(export_name = symbol!("sfpack_fortran_kernel"))]
extern "C" fn subroutine_for(kernel: PetscSFFetchFn) -> Option<Subroutine> {
    SUBROUTINES.as_flattened()
        [ENTRIES.as_flattened().iter().position(|&entry| entry.zip(kernel).is_some_and(|(a, b)| fn_addr_eq(a, b)))?]
}

/// As `PetscSFPackOptCreate`, for offsets and indices that count from 1.
#[unsafe(export_name = symbol!("sfpack_opt_create_one_based"))]
unsafe extern "C" fn create_one_based(
    n: PetscInt,
    offset: *const PetscInt,
    idx: *const PetscInt,
    opt: *mut PetscSFPackOpt,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_opt_create_one_based", || unsafe { answer(opt, "opt", || plan_of(n, offset, idx, 1)) })
}
