//! The state of MPI, and ownership of its datatypes.

use mpi_sys::MPI_Datatype;

use crate::error::{Result, ensure};

/// Calls an MPI function whose arguments are numbers, live handles, and arrays of the length that it is told.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: by the contract above.
        match unsafe { mpi_sys::$function($($argument),*) } {
            0 => Ok(()),
            code => Err($crate::error::error!(Mpi, "{} failed with MPI error {code}", stringify!($function))),
        }
    };
}

/// The same for a constructor, without its last argument. Gives a [`Handle`].
macro_rules! construct {
    ($function:ident($($argument:expr),*)) => {{
        let mut raw = $crate::mpi::null();
        $crate::mpi::call!($function($($argument),*, &mut raw)).map(|()| $crate::mpi::Handle { raw, owned: true })
    }};
}
pub(crate) use {call, construct};

pub fn null() -> MPI_Datatype {
    // SAFETY: a constant.
    unsafe { mpi_sys::RSMPI_DATATYPE_NULL }
}

pub fn ensure_running() -> Result {
    let (mut initialized, mut finalized) = (0, 0);
    call!(MPI_Initialized(&mut initialized))?;
    call!(MPI_Finalized(&mut finalized))?;
    ensure!(finalized == 0, Mpi, "MPI is not running: MPI_Finalize has been called");
    ensure!(initialized != 0, Mpi, "MPI is not initialised: call MPI_Init first");
    Ok(())
}

pub struct Handle {
    pub raw: MPI_Datatype,
    /// False for a predefined type.
    pub owned: bool,
}

impl Handle {
    pub fn commit(&mut self) -> Result {
        if self.owned { call!(MPI_Type_commit(&mut self.raw)) } else { Ok(()) }
    }

    pub fn extent(&self) -> Result<i64> {
        let (mut lower_bound, mut extent) = (0, 0);
        call!(MPI_Type_get_extent(self.raw, &mut lower_bound, &mut extent))?;
        Ok(extent as _)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.owned && ensure_running().is_ok() {
            let _ = call!(MPI_Type_free(&mut self.raw));
        }
    }
}
