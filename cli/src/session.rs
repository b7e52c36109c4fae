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

    pub fn ranks(&self) -> i32 {
        let mut ranks = 0;
        // SAFETY: MPI is running.
        unsafe { mpi_sys::MPI_Comm_size(mpi_sys::RSMPI_COMM_WORLD, &mut ranks) };
        ranks
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: `start` initialised MPI.
        unsafe { mpi_sys::MPI_Finalize() };
    }
}
