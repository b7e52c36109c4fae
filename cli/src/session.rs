//! A running MPI, for the subcommands that need one.

use std::ptr::null_mut;

/// MPI runs while this lives. Its errors are fatal, as they are by default.
pub struct Session(());

impl Session {
    /// Call it once in a process.
    pub fn start() -> Self {
        // SAFETY: MPI accepts null arguments.
        unsafe { mpi_sys::MPI_Init(null_mut(), null_mut()) };
        Self(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: `start` initialised MPI.
        unsafe { mpi_sys::MPI_Finalize() };
    }
}
