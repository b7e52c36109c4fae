//! A running MPI, for the subcommands that need one.

use std::ptr::null_mut;

use mpi_sys::*;

/// MPI runs while this lives. Its errors are fatal, as they are by default.
pub struct Session(());

impl Session {
    /// Call it once in a process.
    pub fn start() -> Self {
        // SAFETY: MPI accepts null arguments.
        unsafe { MPI_Init(null_mut(), null_mut()) };
        Self(())
    }

    pub fn ranks(&self) -> Ranks {
        let mut ranks = Ranks { own: 0, count: 0 };
        // SAFETY: MPI is running.
        unsafe {
            MPI_Comm_rank(RSMPI_COMM_WORLD, &mut ranks.own);
            MPI_Comm_size(RSMPI_COMM_WORLD, &mut ranks.count);
        }
        ranks
    }
}

/// Those of `MPI_COMM_WORLD`, while the session lasts.
#[derive(Clone, Copy)]
pub struct Ranks {
    pub own: i32,
    pub count: i32,
}

impl Ranks {
    /// Collective, so that what is decided from it is the same everywhere.
    pub fn largest(self, value: f64) -> f64 {
        let mut largest = value;
        if self.count > 1 {
            let (from, to) = ((&raw const value).cast(), (&raw mut largest).cast());
            // SAFETY: one number on each side.
            unsafe { MPI_Allreduce(from, to, 1, RSMPI_DOUBLE, RSMPI_MAX, RSMPI_COMM_WORLD) };
        }
        largest
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: `start` initialised MPI.
        unsafe { MPI_Finalize() };
    }
}
