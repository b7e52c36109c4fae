//! Communicators, as far as star forests use them.

use std::ffi::c_int;

use mpi_sys::*;

use super::{call, ensure_running};
use crate::error::{Result, ensure};

/// Every MPI has the tags up to this.
const LEAST_TAG_BOUND: c_int = 32767;

/// A live intracommunicator.
#[derive(Clone, Copy)]
pub struct Comm {
    pub handle: MPI_Comm,
    pub rank: c_int,
    pub size: c_int,
}

// SAFETY: any thread may hold a handle.
unsafe impl Send for Comm {}
// SAFETY: as above.
unsafe impl Sync for Comm {}

impl Comm {
    pub fn new(handle: MPI_Comm) -> Result<Self> {
        ensure_running()?;
        let (mut rank, mut size, mut is_inter) = (0, 0, 0);
        // SAFETY: MPI checks any other handle.
        unsafe {
            ensure!(handle != RSMPI_COMM_NULL && handle.0 as usize != 0, Wrong, "the communicator is null");
            call!(MPI_Comm_test_inter(handle, &mut is_inter))?;
            call!(MPI_Comm_rank(handle, &mut rank))?;
            call!(MPI_Comm_size(handle, &mut size))?;
        }
        ensure!(is_inter == 0, Unsupported, "the communicator is an intercommunicator");
        Ok(Self { handle, rank, size })
    }

    /// The communicator that `make` stores, if any, with errors returned instead of fatal.
    fn made_by(make: impl FnOnce(*mut MPI_Comm) -> Result) -> Result<Option<Self>> {
        // SAFETY: a constant, and then a handle that MPI has just given.
        unsafe {
            let mut handle = RSMPI_COMM_NULL;
            make(&mut handle)?;
            if handle == RSMPI_COMM_NULL {
                return Ok(None);
            }
            call!(MPI_Comm_set_errhandler(handle, RSMPI_ERRORS_RETURN))?;
            Self::new(handle).map(Some)
        }
    }

    /// The ranks that give the same `colour`, in their order. Unlike a duplicate, it copies no attributes.
    /// Collective.
    pub fn split(self, colour: Option<c_int>) -> Result<Option<Self>> {
        // SAFETY: a live communicator.
        Self::made_by(|new| unsafe { call!(MPI_Comm_split(self.handle, colour.unwrap_or(RSMPI_UNDEFINED), 0, new)) })
    }

    /// The ranks that can share memory with this one. Collective.
    pub fn node(self) -> Result<Option<Self>> {
        // SAFETY: a live communicator.
        Self::made_by(|new| unsafe {
            call!(MPI_Comm_split_type(self.handle, RSMPI_COMM_TYPE_SHARED, 0, RSMPI_INFO_NULL, new))
        })
    }

    /// The same ranks in a communicator of their own, with no attributes. Collective.
    pub fn private(self) -> Result<Self> {
        // SAFETY: a live communicator, and its group.
        let private =
            self.with_group(|group| Self::made_by(|new| unsafe { call!(MPI_Comm_create(self.handle, group, new)) }))?;
        Ok(private.expect("every rank is in its own group"))
    }

    /// # Safety
    /// It is ours, and nobody uses it again.
    pub unsafe fn free(mut self) -> Result {
        // SAFETY: by the contract.
        unsafe { call!(MPI_Comm_free(&mut self.handle)) }
    }

    fn with_group<T>(self, body: impl FnOnce(MPI_Group) -> Result<T>) -> Result<T> {
        // SAFETY: a live communicator, whose group is ours to free.
        unsafe {
            let mut group = RSMPI_GROUP_NULL;
            call!(MPI_Comm_group(self.handle, &mut group))?;
            let result = body(group);
            call!(MPI_Group_free(&mut group)).and(result)
        }
    }

    /// Whether our `rank` is also in `other`.
    pub fn shares(self, rank: c_int, other: Self) -> Result<bool> {
        let mut there = 0;
        // SAFETY: live groups, and one rank.
        unsafe {
            self.with_group(|ours| {
                other.with_group(|theirs| call!(MPI_Group_translate_ranks(ours, 1, &rank, theirs, &mut there)))
            })?;
            Ok(there != RSMPI_UNDEFINED)
        }
    }

    pub fn largest_tag(self) -> c_int {
        unsafe extern "C" {
            safe fn sfpack_shim_largest_tag() -> c_int;
        }
        sfpack_shim_largest_tag()
    }

    /// The least of each value over all ranks. Collective.
    pub fn least<const N: usize>(self, values: [i64; N]) -> Result<[i64; N]> {
        // SAFETY: a constant.
        self.reduce_all(values, unsafe { RSMPI_MIN })
    }

    /// The bits that any rank has set. Collective.
    pub fn union<const N: usize>(self, bits: [i64; N]) -> Result<[i64; N]> {
        // SAFETY: a constant.
        self.reduce_all(bits, unsafe { RSMPI_BOR })
    }

    fn reduce_all<const N: usize>(self, values: [i64; N], op: MPI_Op) -> Result<[i64; N]> {
        let mut results = [0; N];
        let (from, to) = (values.as_ptr().cast(), results.as_mut_ptr().cast());
        // SAFETY: both arrays have N values.
        unsafe { call!(MPI_Allreduce(from, to, N as c_int, RSMPI_INT64_T, op, self.handle)) }.map(|()| results)
    }

    /// The `value` of each rank. Collective.
    pub fn gather_all(self, value: i64) -> Result<Vec<i64>> {
        let mut all = vec![0; self.size as usize];
        // SAFETY: there is room for one value from each rank.
        unsafe {
            let (from, to) = ((&raw const value).cast(), all.as_mut_ptr().cast());
            call!(MPI_Allgather(from, 1, RSMPI_INT64_T, to, 1, RSMPI_INT64_T, self.handle))?;
        }
        Ok(all)
    }

    /// Collective, with the same length everywhere.
    pub fn broadcast(self, bytes: &mut [u8], root: c_int) -> Result {
        // SAFETY: the slice has that length.
        unsafe { call!(MPI_Bcast(bytes.as_mut_ptr().cast(), bytes.len() as c_int, RSMPI_UINT8_T, root, self.handle)) }
    }

    /// Lets MPI advance whatever is under way, the program's own messages included.
    pub fn progress(self) -> Result {
        // A probe that finds a message need not advance anything, so this looks for one that is not there.
        let (mut tag, mut found) = (LEAST_TAG_BOUND, 1);
        while found != 0 && tag >= 0 {
            // SAFETY: a live communicator. A probe takes no message.
            unsafe { call!(MPI_Iprobe(self.rank, tag, self.handle, &mut found, RSMPI_STATUS_IGNORE)) }?;
            tag -= 1;
        }
        Ok(())
    }
}
