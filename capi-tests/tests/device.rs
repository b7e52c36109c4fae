//! The device half of the ABI, on the stand-in for CUDA's driver.

use capi_tests::{Fortran, GpuShim, Program};

#[test]
fn from_c() {
    let Some(shim) = GpuShim::find() else { return };
    shim.run(&Program::test("device")).passes();
}

#[test]
fn from_fortran() {
    let Some(shim) = GpuShim::find() else { return };
    let sources = Fortran::new("device").module(Fortran::INT64).file("capi-tests/programs/fortran/device.F90", &[]);
    shim.run(&sources.library(&shim.driver()).link()).passes();
}
