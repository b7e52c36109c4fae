//! Conversions for the Fortran module, which are not in the header. `caller` is the C string that starts a message.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt::{self, Display, Formatter};

use super::arguments::{answer, input};
use super::fence::fence;
use super::types::*;
use crate::error::{Result, ensure, error};
use crate::mpi::{ensure_running, library_version};

/// In the order of `enum handle_class` in `shim.c`.
const CLASSES: [&str; 3] = ["MPI_Datatype", "MPI_Op", "MPI_Comm"];

unsafe extern "C" {
    fn sfpack_shim_from_fortran(class: c_int, value: c_int, handle: *mut c_void) -> bool;
    fn sfpack_shim_type_to_fortran(handle: MPI_Datatype) -> c_int;
}

/// # Safety
/// `caller` is a C string, and `result` is writable.
#[inline(always)]
pub(super) unsafe fn convert<T>(
    caller: *const c_char,
    result: *mut T,
    compute: impl FnOnce() -> Result<T>,
) -> PetscErrorCode {
    /// Only an error needs its length.
    struct Name(*const c_char);
    impl Display for Name {
        fn fmt(&self, out: &mut Formatter) -> fmt::Result {
            // SAFETY: by the contract.
            unsafe { CStr::from_ptr(self.0) }.to_string_lossy().fmt(out)
        }
    }
    // SAFETY: by the contract.
    fence(Name(caller), || unsafe { answer(result, "result", compute) })
}

/// Stores the C handle for a Fortran one. The module names its own MPI in the symbol, so a mismatch fails to link.
#[unsafe(export_name = symbol!("sfpack_fortran_handle_of_", env!("SFPACK_MPI_FAMILY")))]
unsafe extern "C" fn handle_to_c(
    caller: *const c_char,
    class: c_int,
    value: c_int,
    handle: *mut c_void,
    bytes: usize,
) -> PetscErrorCode {
    const { assert!(size_of::<MPI_Datatype>() == size_of::<MPI_Op>() && size_of::<MPI_Op>() == size_of::<MPI_Comm>()) };
    // SAFETY: the module passes a name, and room of `bytes` for the handle. MPI is running when the shim calls it.
    unsafe {
        convert(caller, &mut (), || {
            ensure!(bytes == size_of::<MPI_Datatype>(), Library, "the Fortran module does not know this MPI's handles");
            ensure_running()?;
            let is_valid = sfpack_shim_from_fortran(class, value, handle);
            ensure!(
                is_valid,
                Wrong,
                "{value} is not the Fortran handle of an {} in the MPI that sfpack uses, {}",
                CLASSES[class as usize],
                library_version()
            );
            Ok(())
        })
    }
}

#[unsafe(export_name = symbol!("sfpack_fortran_datatype"))]
unsafe extern "C" fn datatype_from_c(caller: *const c_char, handle: MPI_Datatype, value: *mut c_int) -> PetscErrorCode {
    // SAFETY: the module passes a name, a handle that the library gave it, and a variable.
    unsafe { convert(caller, value, || ensure_running().map(|()| sfpack_shim_type_to_fortran(handle))) }
}

#[unsafe(export_name = symbol!("sfpack_fortran_narrow"))]
unsafe extern "C" fn narrow(caller: *const c_char, wide: i64, value: *mut c_int) -> PetscErrorCode {
    let narrowed = || wide.try_into().map_err(|_| error!(Overflow, "{wide} does not fit in a default integer"));
    // SAFETY: the module passes a name and a variable.
    unsafe { convert(caller, value, narrowed) }
}

/// Gives the number of array elements, of `element` bytes each, from one of the link's units to the next.
#[unsafe(export_name = symbol!("sfpack_fortran_unit_width"))]
unsafe extern "C" fn unit_width(
    caller: *const c_char,
    link: PetscSFPack,
    element: usize,
    width: *mut usize,
) -> PetscErrorCode {
    // SAFETY: the module passes a name, a link that is null or live, and a variable.
    unsafe {
        convert(caller, width, || {
            let extent = input(link, "link")?.host()?.unit.extent() as usize;
            let fits = extent.is_multiple_of(element);
            ensure!(fits, Incompatible, "a unit of {extent} bytes is not a whole number of {element}-byte elements");
            Ok(extent / element)
        })
    }
}
