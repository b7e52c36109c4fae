//! The stand-in for CUDA's driver, which `scripts/test` prepares.

use std::env;

use crate::{Program, Run, report_skipped};

pub struct GpuShim {
    library_path: String,
    kernels: String,
}

impl GpuShim {
    pub fn find() -> Option<Self> {
        let settings = env::var("SFPACK_GPU_SHIM").ok().zip(env::var("SFPACK_GPU_SHIM_CACHE").ok());
        if settings.is_none() {
            report_skipped("the device kernels (run them through scripts/test)");
        }
        settings.map(|(library_path, kernels)| Self { library_path, kernels })
    }

    pub fn driver(&self) -> String {
        format!("{}/libcuda.so.1", self.library_path.split(':').next().expect("the stand-in's folder is first"))
    }

    pub fn run<'a>(&'a self, program: &'a Program) -> Run<'a> {
        program.run().env("LD_LIBRARY_PATH", &self.library_path).env("SFPACK_CUDA_CACHE", &self.kernels)
    }
}
