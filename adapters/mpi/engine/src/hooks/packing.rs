//! `MPI_Pack` and `MPI_Unpack`. Each function's contract is that of the MPI's.

use std::ffi::c_int;

use mpi_sys::{MPI_Comm, MPI_Datatype};
use sfpack::cuda::pointers::Runtime;

use super::Any;
use crate::choice::{Count, Data, is_plain, is_plausible};
use crate::gpu;
use crate::policy::Use;
use crate::report::Reason;

type Pack<C> = (Any, C, MPI_Datatype, Any, C, *mut C, MPI_Comm);
type Unpack<C> = (Any, C, *mut C, Any, C, MPI_Datatype, MPI_Comm);

#[inline(always)]
pub unsafe fn pack<C: Count>(arguments: Pack<C>, next: impl Fn(Pack<C>) -> c_int) -> c_int {
    let (base, count, handle, packed, room, position, comm) = arguments;
    // SAFETY: by the contract.
    unsafe { run(Use::Pack, Data::new(base, count, handle), (packed, room, position, comm), move || next(arguments)) }
}

#[inline(always)]
pub unsafe fn unpack<C: Count>(arguments: Unpack<C>, next: impl Fn(Unpack<C>) -> c_int) -> c_int {
    let (packed, room, position, base, count, handle, comm) = arguments;
    // SAFETY: by the contract.
    unsafe { run(Use::Unpack, Data::new(base, count, handle), (packed, room, position, comm), move || next(arguments)) }
}

#[inline(always)]
unsafe fn run<C: Count>(
    what: Use,
    data: Data,
    (packed, room, position, comm): (Any, C, *mut C, MPI_Comm),
    pass_on: impl FnOnce() -> c_int,
) -> c_int {
    if is_plain(data.handle) {
        return pass_on();
    }
    // SAFETY: by the contract. The type lives until we return, and the stream has been found to fit.
    unsafe {
        if let Some((job, gpu)) = data.job(what, |_| None)
            && let Some(start) = job.note(claim(job.bytes, gpu, (packed, room, position, comm)))
        {
            let operations = job.unit.operations;
            job.run(if what == Use::Pack { &operations.pack } else { operations.insert() }, start, job.bytes);
            return 0;
        }
        let place = || position.as_ref().map(|&position| position.into());
        let (before, code) = (place(), pass_on());
        // MPICH 5 returns success after calling the program's own error handler.
        if place() != before {
            data.passed_on(code);
        }
        code
    }
}

/// Moves the position past `bytes` of the packed buffer, and gives their address.
#[inline(always)]
unsafe fn claim<C: Count>(
    bytes: usize,
    gpu: Runtime,
    (packed, room, position, comm): (Any, C, *mut C, MPI_Comm),
) -> Result<Any, Reason> {
    // SAFETY: by the contract.
    unsafe {
        let position = position.as_mut().filter(|_| !packed.is_null() && is_plausible(comm));
        let position = position.ok_or(Reason::Invalid)?;
        let start = usize::try_from((*position).into()).map_err(|_| Reason::Invalid)?;
        let end = C::try_from(start + bytes).ok().filter(|&end| end.into() <= room.into()).ok_or(Reason::Invalid)?;
        gpu::ensure_host(gpu, packed, || start as i128..(start + bytes) as i128)?;
        *position = end;
        Ok(packed.add(start))
    }
}
