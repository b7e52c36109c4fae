//! The device half of the ABI, on the stand-in for CUDA's driver that `scripts/test` prepares.

use std::env;

use capi_tests::{Fortran, Program, report_skipped};

/// The library path, and the folder for kernels.
fn shim() -> Option<(String, String)> {
    let shim = env::var("SFPACK_GPU_SHIM").ok().zip(env::var("SFPACK_GPU_SHIM_CACHE").ok());
    if shim.is_none() {
        report_skipped("the device kernels (run them through scripts/test)");
    }
    shim
}

#[test]
fn from_c() {
    let Some((path, cache)) = shim() else { return };
    Program::test("device").run().env("LD_LIBRARY_PATH", &path).env("SFPACK_CUDA_CACHE", &cache).passes();
}

#[test]
fn from_fortran() {
    let Some((path, cache)) = shim() else { return };
    let driver = format!("{}/libcuda.so.1", path.split(':').next().expect("the stand-in's folder is first"));
    let sources = Fortran::new("device").module(Fortran::INT64).file("capi-tests/programs/fortran/device.F90", &[]);
    sources.library(&driver).link().run().env("LD_LIBRARY_PATH", &path).env("SFPACK_CUDA_CACHE", &cache).passes();
}
