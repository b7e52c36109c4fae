//! `MPI_Pack` and `MPI_Unpack`. Each function's contract is that of the MPI's.

use std::ffi::c_int;

use mpi_sys::{MPI_Comm, MPI_Datatype, RSMPI_COMM_NULL};
use sfpack::plan::Sides;

use super::Any;
use crate::choice::{Count, Data, is_plain};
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
    // SAFETY: by the contract, and the stream has been found to fit.
    let taken = data.take(what, |unit, bytes| unsafe {
        let is_usable = !packed.is_null() && comm != RSMPI_COMM_NULL && comm.0 as usize != 0;
        let start = position.as_ref().and_then(|&start| usize::try_from(start.into()).ok());
        let start =
            start.filter(|&start| is_usable && (start + bytes) as i128 <= room.into().into()).ok_or(Reason::Invalid)?;
        gpu::ensure_host(packed, || start as i128..(start + bytes) as i128)?;
        *position = C::try_from(start + bytes).map_err(|_| Reason::Invalid)?;
        let kernels = if what == Use::Pack { &unit.operations.pack } else { unit.operations.insert() };
        unit.stream().run(kernels, Sides { data: data.base, packed: packed.add(start) }, data.count as usize);
        Ok(0)
    });
    taken.unwrap_or_else(|| {
        let code = pass_on();
        data.passed_on(code);
        code
    })
}
