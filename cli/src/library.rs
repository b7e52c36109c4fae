//! sfpack through its C ABI, as users call it.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use mpi_sys::MPI_Datatype;
use sfpack::capi::info::{sfpack_isa, sfpack_last_error, sfpack_version};
use sfpack::capi::type_plan::{sfpack_plan, sfpack_plan_create, sfpack_plan_describe, sfpack_plan_destroy};

/// # Safety
/// `text` is a C string.
unsafe fn owned(text: *const c_char) -> String {
    // SAFETY: by the contract.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

fn last_error() -> String {
    // SAFETY: the message is never null.
    unsafe { owned(sfpack_last_error()) }
}

/// Turns the code of an sfpack function into its message.
pub fn check(code: c_int) -> Result<()> {
    ensure!(code == 0, last_error());
    Ok(())
}

pub fn version() -> String {
    // SAFETY: the version is never null.
    unsafe { owned(sfpack_version()) }
}

pub fn instruction_set() -> Result<String> {
    let name = sfpack_isa();
    ensure!(!name.is_null(), last_error());
    // SAFETY: just checked.
    Ok(unsafe { owned(name) })
}

pub struct Plan(sfpack_plan);

impl Plan {
    /// # Safety
    /// `datatype` is live.
    pub unsafe fn new(datatype: MPI_Datatype) -> Result<Self> {
        let mut plan = null_mut();
        // SAFETY: by the contract.
        check(unsafe { sfpack_plan_create(datatype, &mut plan) })?;
        Ok(Self(plan))
    }

    pub fn handle(&self) -> sfpack_plan {
        self.0
    }

    /// The start of the plan's description.
    pub fn describe(&self) -> Result<String> {
        let mut text = [0; 200];
        // SAFETY: the plan is live, and the text ends in a NUL within its capacity.
        unsafe {
            check(sfpack_plan_describe(self.0, text.as_mut_ptr(), text.len(), null_mut()))?;
            Ok(owned(text.as_ptr()))
        }
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        // SAFETY: the plan is live, and ours alone.
        unsafe { sfpack_plan_destroy(&mut self.0) };
    }
}
