//! What the Fortran module cannot do with an array of any type: find it, measure it and copy it.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt::Display;
use std::ops::Range;

use super::arguments::{input, non_negative};
use super::fortran::convert;
use super::type_plan::sfpack_plan;
use super::types::PetscErrorCode;
use crate::error::{Error, Result, ensure, error};
use crate::layout::Layout;

/// The members that the Fortran standard puts first in every compiler's `CFI_cdesc_t`.
#[repr(C)]
struct Descriptor {
    address: *const c_void,
    element_bytes: usize,
}

/// The members before the dimensions, in the order of gfortran's `ISO_Fortran_binding.h`.
#[repr(C)]
struct GnuDescriptor {
    standard: Descriptor,
    version: c_int,
    rank: i8,
    attribute: i8,
    type_code: i16,
}

#[repr(C)]
struct Dimension {
    extent: isize,
    /// In bytes.
    stride: isize,
}

/// The address of an array's first element, or null if it is absent. `c_loc` allows no empty or strided array.
#[unsafe(export_name = symbol!("sfpack_fortran_address"))]
extern "C" fn address(array: Option<&Descriptor>) -> *const c_void {
    array.map_or(std::ptr::null(), |array| array.address)
}

#[unsafe(export_name = symbol!("sfpack_fortran_element_bytes"))]
extern "C" fn element_bytes(array: &Descriptor) -> usize {
    array.element_bytes
}

/// Refuses a polymorphic scalar, for which gfortran describes the class container and not the data.
#[unsafe(export_name = symbol!("sfpack_fortran_holds_data"))]
unsafe extern "C" fn holds_data(
    caller: *const c_char,
    name: *const c_char,
    array: *const GnuDescriptor,
    is_gfortran: bool,
) -> PetscErrorCode {
    const CFI_TYPE_OTHER: i16 = -1;
    // SAFETY: the module passes two C strings, and a descriptor or null. Only gfortran's is read.
    unsafe {
        if !is_gfortran || array.as_ref().is_none_or(|array| array.rank > 0 || array.type_code != CFI_TYPE_OTHER) {
            return 0;
        }
        let name = CStr::from_ptr(name).to_string_lossy();
        convert(caller, &mut (), || Err(error!(Wrong, "{name} is a polymorphic scalar: give its first component")))
    }
}

/// # Safety
/// `what` is a C string.
pub(super) unsafe fn shortage(named: i64, what: *const c_char, held: i64) -> Error {
    // SAFETY: by the contract.
    let what = unsafe { CStr::from_ptr(what) }.to_string_lossy();
    error!(Size, "the call names {named} {what}, which has only {held}")
}

pub(super) fn ensure_within(Range { start, end }: Range<i128>, name: impl Display, held: i64) -> Result {
    let fits = start >= 0 && end <= held.into();
    ensure!(fits, Size, "the call reaches bytes {start} .. {end} of {name}, which has only {held}");
    Ok(())
}

#[unsafe(export_name = symbol!("sfpack_fortran_too_short"))]
unsafe extern "C" fn too_short(caller: *const c_char, named: i64, what: *const c_char, held: i64) -> PetscErrorCode {
    // SAFETY: the module passes two C strings.
    unsafe { convert(caller, &mut (), || Err(shortage(named, what, held))) }
}

/// Refuses `count` copies of a datatype that reach outside the `held` bytes of a strided array's copy.
#[unsafe(export_name = symbol!("sfpack_fortran_plan_fits"))]
unsafe extern "C" fn plan_fits(
    caller: *const c_char,
    plan: sfpack_plan,
    count: i64,
    name: *const c_char,
    held: i64,
) -> PetscErrorCode {
    // SAFETY: the module passes two C strings, and a plan that is null or live.
    unsafe {
        convert(caller, &mut (), || {
            let bytes = input(plan, "plan")?.layout(non_negative(count, "count")?)?.bounds();
            let name = CStr::from_ptr(name).to_string_lossy();
            ensure_within(bytes.start as i128..bytes.end as i128, format_args!("the section given as {name}"), held)
        })
    }
}

#[unsafe(export_name = symbol!("sfpack_fortran_no_memory"))]
unsafe extern "C" fn no_memory(caller: *const c_char, bytes: i64) -> PetscErrorCode {
    let failure = || Err(error!(Memory, "out of memory: could not allocate {bytes} bytes to copy a strided array"));
    // SAFETY: the module passes a name.
    unsafe { convert(caller, &mut (), failure) }
}

/// Copies a strided array to `copy` in array element order, or `back`.
#[unsafe(export_name = symbol!("sfpack_fortran_copy"))]
unsafe extern "C" fn copy_strided(
    first: *mut u8,
    element_bytes: usize,
    rank: usize,
    dimensions: *const Dimension,
    mut copy: *mut u8,
    back: bool,
) {
    // SAFETY: the module passes the dimensions of the array at `first`, and a separate `copy` of the same size.
    unsafe {
        let repeat = |item, dimension: &Dimension| Layout::repeat(dimension.extent as usize, dimension.stride, item);
        let section = std::slice::from_raw_parts(dimensions, rank).iter().fold(Layout::run(element_bytes), repeat);
        section.visit_runs(0, &mut |run| {
            let at = first.wrapping_offset(run.offset);
            let (from, to) = if back { (copy, at) } else { (at, copy) };
            to.copy_from_nonoverlapping(from, run.len);
            copy = copy.add(run.len);
        });
    }
}
