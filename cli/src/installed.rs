//! The libraries that were installed with this tool.

use std::path::PathBuf;

pub const PETSC_PLUGIN: &str = "libsfpack_petsc.so";
pub const MPI_PRELOAD: &str = "libsfpack_mpi.so";

/// Looks in the installed folder of libraries, and then in that of a CMake build.
pub fn library(name: &str) -> Option<PathBuf> {
    let tool = std::env::current_exe().ok()?;
    let mut folders = option_env!("SFPACK_BINDIR_TO_LIBDIR").into_iter().chain(["../lib"]);
    folders.find_map(|folder| {
        Some(tool.with_file_name(folder).canonicalize().ok()?.join(name)).filter(|file| file.exists())
    })
}
