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
    let plugin = installed::library(installed::PETSC_PLUGIN);
    writeln!(out, "PETSc plugin:    {}", plugin.map_or("not built".into(), |file| file.display().to_string()))?;
    Ok(())
}
