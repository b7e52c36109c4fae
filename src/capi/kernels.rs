//! The kernels' entry points, and the functions that hand them out.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::arguments::{answer, input, is_device, non_negative};
use super::fence::fence;
use super::types::*;
use crate::cuda::List;
use crate::error::{Error, Result, ensure, error};
use crate::link::{Link, PACK_SLOT, SLOTS, action_of, slot_of};
use crate::plan::{IndexPlan, Sides};
use crate::{mpi, report};

/// The three kernel types differ only in `const`, so one function serves as any of them.
type Table = [PetscSFFetchFn; SLOTS];

/// A link's tables: the host's, and the GPU's without and with atomics.
pub(super) const HOST: usize = 0;
const DEVICE: usize = 1;
const ATOMIC: usize = 2;

unsafe extern "C" fn entry<const TABLE: usize, const SLOT: usize>(
    count: PetscInt,
    idx: *const PetscInt,
    link: PetscSFPack,
    opt: PetscSFPackOpt,
    data: *mut c_void,
    packed: *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the caller keeps the header's contract.
    unsafe { runner(TABLE)(count, idx, link, opt, Sides { data: data.cast(), packed: packed.cast() }, SLOT) }
}

pub(super) type Runner =
    unsafe fn(PetscInt, *const PetscInt, PetscSFPack, PetscSFPackOpt, Sides, usize) -> PetscErrorCode;

#[inline(always)]
pub(super) const fn runner(table: usize) -> Runner {
    [run_on_host, run_on_device::<false>, run_on_device::<true>][table]
}

/// The count, and the plan if it counts.
///
/// # Safety
/// `opt` is null or live.
#[inline(always)]
unsafe fn checked<'a>(
    count: PetscInt,
    idx: *const PetscInt,
    opt: PetscSFPackOpt,
    sides: Sides,
) -> Result<(usize, Option<&'a IndexPlan>)> {
    let count = non_negative(count, "count")?;
    // SAFETY: by the contract.
    let plan = unsafe { opt.as_ref() }.filter(|_| !idx.is_null());
    if let Some(plan) = plan.filter(|plan| plan.count() != count) {
        return Err(wrong_count(count, plan.count()));
    }
    ensure!(count == 0 || !sides.data.is_null(), Null, "data is null");
    ensure!(count == 0 || !sides.packed.is_null(), Null, "packed is null");
    Ok((count, plan))
}

/// # Safety
/// The header's contract for kernels.
#[inline(never)]
unsafe fn run_on_host(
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
        let kernels = host.kernels[slot]
            .ok_or_else(move || error!(Unsupported, "the link's unit has no {}", action_of(slot).op.mpi_name()))?;
        let (count, plan) = checked(count, idx, opt, sides)?;
        if count > 0 {
            report::INDEX_CALLS.add(count.wrapping_mul(host.unit.size()));
            host.unit.run(kernels, sides, idx, count, plan.filter(|plan| plan.starts_with(*idx)));
        }
        Ok(())
    })
}

/// # Safety
/// The header's contract for kernels.
#[inline(never)]
unsafe fn run_on_device<const MAY_REPEAT: bool>(
    count: PetscInt,
    idx: *const PetscInt,
    link: PetscSFPack,
    opt: PetscSFPackOpt,
    sides: Sides,
    slot: usize,
) -> PetscErrorCode {
    // SAFETY: by the contract, and the checks here.
    fence("GPU kernel", || unsafe {
        let link = input(link, "link")?;
        let (device, (count, plan)) = (link.device()?, checked(count, idx, opt, sides)?);
        let list = List { count, indices: idx, plan, may_repeat: MAY_REPEAT };
        device.unit.run_list(action_of(slot), sides, list, link.stream.load(Relaxed))?;
        report::INDEX_CALLS.add(count.wrapping_mul(link.host()?.unit.size()));
        Ok(())
    })
}

#[cold]
fn wrong_count(count: usize, planned: usize) -> Error {
    error!(Size, "count is {count}, but the plan was made for {planned} indices")
}

/// An array of the function for each table and slot.
macro_rules! entries {
    ($entry:ident) => { [entries!($entry, 0), entries!($entry, 1), entries!($entry, 2)] };
    ($entry:ident, $table:literal) => {
        entries!($entry, $table: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26)
    };
    ($entry:ident, $table:literal: $($slot:literal)*) => { [$(Some($entry::<$table, $slot>)),*] };
}
pub(super) use entries;
pub(super) static ENTRIES: [Table; 3] = entries!(entry);

/// One of the tables of a link that is set up for it.
#[derive(Clone, Copy)]
struct Choice<'a> {
    link: &'a Link,
    table: usize,
}

impl Choice<'_> {
    fn entry(self, slot: usize) -> PetscSFFetchFn {
        let has = match self.table {
            HOST => self.link.host().is_ok_and(|host| host.kernels[slot].is_some()),
            _ => self.link.device().is_ok_and(|device| device.has(slot)),
        };
        ENTRIES[self.table][slot].filter(|_| has)
    }

    /// Links with the same operations share one, which is never freed.
    fn whole(self) -> &'static Table {
        static TABLES: Mutex<Vec<(usize, &'static Table)>> = Mutex::new(Vec::new());
        let wanted: Table = std::array::from_fn(|slot| self.entry(slot));
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |known: &&(usize, &Table)| {
            known.0 == self.table && known.1.map(|entry| entry.is_some()) == wanted.map(|entry| entry.is_some())
        };
        tables.iter().find(fits).map(|known| known.1).unwrap_or_else(|| {
            let table = Box::leak(Box::new(wanted));
            tables.push((self.table, table));
            table
        })
    }
}

/// Stores in `result` what `choose` picks for a link that is set up for `mtype`.
///
/// # Safety
/// The header's conventions.
unsafe fn hand_out<T>(
    function: &str,
    link: PetscSFPack,
    (mtype, atomic): (PetscMemType, c_int),
    result: *mut T,
    choose: impl FnOnce(Choice) -> Result<T>,
) -> PetscErrorCode {
    // SAFETY: by the contract.
    fence(function, || unsafe {
        answer(result, "the result pointer", || {
            let link = input(link, "link")?;
            let table = match is_device(mtype)? {
                true => link.device().map(|_| if atomic == 0 { DEVICE } else { ATOMIC }),
                false => link.host().map(|_| HOST),
            };
            choose(Choice { link, table: table? })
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
    unsafe { hand_out("PetscSFPackGetPack", link, (mtype, 0), pack.cast(), |table| Ok(table.entry(PACK_SLOT))) }
}

/// Gives the kernel that unpacks with op, or null if op is unknown or the unit lacks it: then use
/// MPI_Reduce_local. atomic is a PetscBool: on the GPU, a list that repeats an index needs it, or a plan.
#[unsafe(export_name = symbol!("PetscSFPackGetUnpackAndOp"))]
pub unsafe extern "C" fn PetscSFPackGetUnpackAndOp(
    link: PetscSFPack,
    mtype: PetscMemType,
    op: MPI_Op,
    atomic: c_int,
    unpack: *mut PetscSFUnpackFn,
) -> PetscErrorCode {
    let choose = |table: Choice| Ok(mpi::op_of(op).and_then(|op| table.entry(slot_of(op, false))));
    // SAFETY: the header's conventions.
    unsafe { hand_out("PetscSFPackGetUnpackAndOp", link, (mtype, atomic), unpack.cast(), choose) }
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
    let choose = |table: Choice| Ok(table.entry(slot_of(mpi::known_op(op)?, true)));
    // SAFETY: the header's conventions.
    unsafe { hand_out("PetscSFPackGetFetchAndOp", link, (mtype, atomic), fetch, choose) }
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
    // SAFETY: the header's conventions. The struct has one pointer for each slot, in their order.
    unsafe { hand_out("PetscSFPackGetOps", link, (mtype, atomic), ops, |table| Ok(table.whole().as_ptr().cast())) }
}
