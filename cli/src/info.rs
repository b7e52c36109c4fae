//! `sfpack info`.

use std::io::{Write, stdout};

use anyhow::Result;
use sfpack::capi::types::PetscInt;

use crate::{installed, library};

/// The MPI's name and version. It needs no running MPI.
pub fn mpi_name() -> String {
    sfpack::mpi::library_version().replace("Version: ", "")
}

pub fn run() -> Result<()> {
    let instruction_set = library::instruction_set()?;
    let mut out = stdout();
    writeln!(out, "version:         {}", library::version())?;
    writeln!(out, "MPI:             {}", mpi_name())?;
    writeln!(out, "instruction set: {instruction_set}")?;
    writeln!(out, "index width:     {} bits", PetscInt::BITS)?;
    let cuda = sfpack::cuda::describe().unwrap_or_else(|cause| format!("none ({cause})"));
    writeln!(out, "CUDA:            {cuda}")?;
    for (label, name) in [("MPI preload: ", installed::MPI_PRELOAD), ("PETSc plugin:", installed::PETSC_PLUGIN)] {
        let file = installed::library(name).map(|file| file.display().to_string());
        writeln!(out, "{label}    {}", file.as_deref().unwrap_or("not built"))?;
    }
    Ok(())
}
