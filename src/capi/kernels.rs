//! The kernels' entry points, and the functions that hand them out.

use std::ffi::{c_int, c_void};
use std::sync::{Mutex, PoisonError};

use super::arguments::{answer, ensure_host, input, non_negative};
use super::fence::fence;
use super::types::*;
use crate::error::{Error, Result, ensure, error};
use crate::link::{Host, PACK_SLOT, SLOTS, slot_name, slot_of};
use crate::plan::Sides;
use crate::{mpi, report};

/// The three kernel types differ only in `const`, so one function serves as any of them.
type Table = [PetscSFFetchFn; SLOTS];

unsafe extern "C" fn entry<const SLOT: usize>(
    count: PetscInt,
    idx: *const PetscInt,
    link: PetscSFPack,
    opt: PetscSFPackOpt,
    data: *mut c_void,
    packed: *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the caller keeps the header's contract.
    unsafe { run(count, idx, link, opt, Sides { data: data.cast(), packed: packed.cast() }, SLOT) }
}

/// # Safety
/// The header's contract for kernels.
#[inline(never)]
pub(super) unsafe fn run(
    count: PetscInt,
    idx: *const PetscInt,
    link: PetscSFPack,
    opt: PetscSFPackOpt,
    sides: Sides,
    slot: usize,
) -> PetscErrorCode {
    // SAFETY: by the contract, and the checks here.
    fence("kernel", || unsafe {
        let host = input(link, "link")?.host()?;
        let kernels =
            host.kernels[slot].ok_or_else(move || error!(Unsupported, "the link's unit has no {}", slot_name(slot)))?;
        let count = non_negative(count, "count")?;
        let plan = opt.as_ref().filter(|_| !idx.is_null());
        if let Some(plan) = plan.filter(|plan| plan.count() != count) {
            return Err(wrong_count(count, plan.count()));
        }
        if count > 0 {
            ensure!(!sides.data.is_null(), Null, "data is null");
            ensure!(!sides.packed.is_null(), Null, "packed is null");
            report::INDEX_CALLS.add(count.wrapping_mul(host.unit.size()));
            host.unit.run(kernels, sides, idx, count, plan.filter(|plan| plan.starts_with(*idx)));
        }
        Ok(())
    })
}

#[cold]
fn wrong_count(count: usize, planned: usize) -> Error {
    error!(Size, "count is {count}, but the plan was made for {planned} indices")
}

/// An array of the function for each slot.
macro_rules! entries {
    ($entry:ident) => { entries!($entry: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26) };
    ($entry:ident: $($slot:literal)*) => { [$(Some($entry::<$slot>)),*] };
}
pub(super) use entries;
pub(super) static ENTRIES: Table = entries!(entry);

fn entry_for(host: &Host, slot: usize) -> PetscSFFetchFn {
    host.kernels[slot].and(ENTRIES[slot])
}

/// The table of a link. Links with the same operations share one, which is never freed.
fn table_for(host: &Host) -> &'static Table {
    static TABLES: Mutex<Vec<&'static Table>> = Mutex::new(Vec::new());
    let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
    let fits = |table: &&Table| table.iter().map(Option::is_some).eq(host.kernels.iter().map(Option::is_some));
    tables.iter().copied().find(fits).unwrap_or_else(|| {
        let table = Box::leak(Box::new(std::array::from_fn(|slot| entry_for(host, slot))));
        tables.push(table);
        table
    })
}

/// Stores in `result` what `choose` picks for a link that is set up for `mtype`.
///
/// # Safety
/// The header's conventions.
unsafe fn hand_out<T>(
    function: &str,
    link: PetscSFPack,
    mtype: PetscMemType,
    result: *mut T,
    choose: impl FnOnce(&Host) -> Result<T>,
) -> PetscErrorCode {
    // SAFETY: by the contract.
    fence(function, || unsafe {
        answer(result, "the result pointer", || {
            let link = input(link, "link")?;
            ensure_host(mtype)?;
            choose(link.host()?)
        })
    })
}

/// Gives the link's pack kernel.
#[unsafe(export_name = symbol!("PetscSFPackGetPack"))]
pub unsafe extern "C" fn PetscSFPackGetPack(
    link: PetscSFPack,
    mtype: PetscMemType,
    pack: *mut PetscSFPackFn,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    unsafe { hand_out("PetscSFPackGetPack", link, mtype, pack.cast(), |host| Ok(entry_for(host, PACK_SLOT))) }
}

/// Gives the kernel that unpacks with op, or null if op is unknown or the unit lacks it: then use
/// MPI_Reduce_local. atomic is a PetscBool, and does not matter on the host.
#[unsafe(export_name = symbol!("PetscSFPackGetUnpackAndOp"))]
pub unsafe extern "C" fn PetscSFPackGetUnpackAndOp(
    link: PetscSFPack,
    mtype: PetscMemType,
    op: MPI_Op,
    atomic: c_int,
    unpack: *mut PetscSFUnpackFn,
) -> PetscErrorCode {
    let _ = atomic;
    let choose = |host: &Host| Ok(mpi::op_of(op).and_then(|op| entry_for(host, slot_of(op, false))));
    // SAFETY: the header's conventions.
    unsafe { hand_out("PetscSFPackGetUnpackAndOp", link, mtype, unpack.cast(), choose) }
}

/// Gives the kernel that fetches with op, or null if the unit lacks it. An unknown op is PETSC_ERR_SUP.
#[unsafe(export_name = symbol!("PetscSFPackGetFetchAndOp"))]
pub unsafe extern "C" fn PetscSFPackGetFetchAndOp(
    link: PetscSFPack,
    mtype: PetscMemType,
    op: MPI_Op,
    atomic: c_int,
    fetch: *mut PetscSFFetchFn,
) -> PetscErrorCode {
    let _ = atomic;
    let choose = |host: &Host| Ok(entry_for(host, slot_of(mpi::known_op(op)?, true)));
    // SAFETY: the header's conventions.
    unsafe { hand_out("PetscSFPackGetFetchAndOp", link, mtype, fetch, choose) }
}

/// Gives all of the link's kernels. The table is never freed.
#[unsafe(export_name = symbol!("PetscSFPackGetOps"))]
pub unsafe extern "C" fn PetscSFPackGetOps(
    link: PetscSFPack,
    mtype: PetscMemType,
    atomic: c_int,
    ops: *mut *const PetscSFPackOps,
) -> PetscErrorCode {
    const { assert!(size_of::<Table>() == size_of::<PetscSFPackOps>()) };
    let _ = atomic;
    // SAFETY: the header's conventions. The struct has one pointer for each slot, in their order.
    unsafe { hand_out("PetscSFPackGetOps", link, mtype, ops, |host| Ok(table_for(host).as_ptr().cast())) }
}
