//! Moving data by the plan of a datatype.

use std::ffi::c_void;

use super::arguments::{in_out, input, non_negative};
use super::fence::fence;
use super::type_plan::sfpack_plan;
use super::types::*;
use crate::error::Result;
use crate::kernel::Op;
use crate::mpi::known_op;
use crate::typed::{Data, Work};

/// # Safety
/// The header's conventions.
#[inline(always)]
unsafe fn whole(
    plan: sfpack_plan,
    work: Work,
    data: *mut c_void,
    count: i64,
    packed: *mut c_void,
    capacity: i64,
    position: *mut i64,
) -> Result {
    let (data, capacity) =
        (Data { base: data.cast(), count: non_negative(count, "count")? }, non_negative(capacity, "capacity")?);
    // SAFETY: by the contract.
    unsafe {
        let (plan, position) = (input(plan, "plan")?, in_out(position, "position")?);
        *position = plan.run(work, data, packed.cast(), capacity, non_negative(*position, "*position")?)? as i64;
    }
    Ok(())
}

/// # Safety
/// The header's conventions.
#[inline(always)]
unsafe fn part(
    plan: sfpack_plan,
    work: Work,
    data: *mut c_void,
    count: i64,
    packed: *mut c_void,
    start: i64,
    length: i64,
) -> Result {
    let data = Data { base: data.cast(), count: non_negative(count, "count")? };
    let (start, length) = (non_negative(start, "start")?, non_negative(length, "length")?);
    // SAFETY: by the contract.
    unsafe { input(plan, "plan")?.run_range(work, data, packed.cast(), start..start + length) }
}

/// As MPI_Pack: writes the stream of count copies at byte *position of packed, which holds capacity bytes,
/// and advances *position. data may be MPI_BOTTOM, and shares no byte with the stream.
#[unsafe(export_name = symbol!("sfpack_plan_pack"))]
pub unsafe extern "C" fn sfpack_plan_pack(
    plan: sfpack_plan,
    data: *const c_void,
    count: i64,
    packed: *mut c_void,
    capacity: i64,
    position: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_pack", || unsafe { whole(plan, Work::Pack, data.cast_mut(), count, packed, capacity, position) })
}

/// As MPI_Unpack: the reverse of sfpack_plan_pack. Gaps in the data are never written.
#[unsafe(export_name = symbol!("sfpack_plan_unpack"))]
pub unsafe extern "C" fn sfpack_plan_unpack(
    plan: sfpack_plan,
    data: *mut c_void,
    count: i64,
    packed: *const c_void,
    capacity: i64,
    position: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_unpack", || unsafe {
        whole(plan, Work::Unpack(Op::Insert), data, count, packed.cast_mut(), capacity, position)
    })
}

/// Unpacks with op: each element becomes op(element, packed element). Unless op is MPI_REPLACE, the
/// datatype must be built from one predefined type.
#[unsafe(export_name = symbol!("sfpack_plan_reduce"))]
pub unsafe extern "C" fn sfpack_plan_reduce(
    plan: sfpack_plan,
    op: MPI_Op,
    data: *mut c_void,
    count: i64,
    packed: *const c_void,
    capacity: i64,
    position: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_reduce", || unsafe {
        whole(plan, Work::Unpack(known_op(op)?), data, count, packed.cast_mut(), capacity, position)
    })
}

/// Reduces, and leaves in the stream what each element held before.
#[unsafe(export_name = symbol!("sfpack_plan_fetch"))]
pub unsafe extern "C" fn sfpack_plan_fetch(
    plan: sfpack_plan,
    op: MPI_Op,
    data: *mut c_void,
    count: i64,
    packed: *mut c_void,
    capacity: i64,
    position: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_fetch", || unsafe {
        whole(plan, Work::Fetch(known_op(op)?), data, count, packed, capacity, position)
    })
}

/// Packs bytes start .. start+length of the stream of count copies into packed[0 .. length). Ranges may come
/// in any order, and cut elements.
#[unsafe(export_name = symbol!("sfpack_plan_pack_range"))]
pub unsafe extern "C" fn sfpack_plan_pack_range(
    plan: sfpack_plan,
    data: *const c_void,
    count: i64,
    packed: *mut c_void,
    start: i64,
    length: i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_pack_range", || unsafe { part(plan, Work::Pack, data.cast_mut(), count, packed, start, length) })
}

/// The reverse of sfpack_plan_pack_range.
#[unsafe(export_name = symbol!("sfpack_plan_unpack_range"))]
pub unsafe extern "C" fn sfpack_plan_unpack_range(
    plan: sfpack_plan,
    data: *mut c_void,
    count: i64,
    packed: *const c_void,
    start: i64,
    length: i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_unpack_range", || unsafe {
        part(plan, Work::Unpack(Op::Insert), data, count, packed.cast_mut(), start, length)
    })
}

/// sfpack_plan_reduce on a range, which must be whole elements unless op is MPI_REPLACE.
#[unsafe(export_name = symbol!("sfpack_plan_reduce_range"))]
pub unsafe extern "C" fn sfpack_plan_reduce_range(
    plan: sfpack_plan,
    op: MPI_Op,
    data: *mut c_void,
    count: i64,
    packed: *const c_void,
    start: i64,
    length: i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_reduce_range", || unsafe {
        part(plan, Work::Unpack(known_op(op)?), data, count, packed.cast_mut(), start, length)
    })
}

/// sfpack_plan_fetch on a range, likewise.
#[unsafe(export_name = symbol!("sfpack_plan_fetch_range"))]
pub unsafe extern "C" fn sfpack_plan_fetch_range(
    plan: sfpack_plan,
    op: MPI_Op,
    data: *mut c_void,
    count: i64,
    packed: *mut c_void,
    start: i64,
    length: i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_fetch_range", || unsafe {
        part(plan, Work::Fetch(known_op(op)?), data, count, packed, start, length)
    })
}

/// Copies the stream of the source into that of the destination, which may be longer, and shares no byte
/// with it.
#[unsafe(export_name = symbol!("sfpack_plan_copy"))]
pub unsafe extern "C" fn sfpack_plan_copy(
    from_plan: sfpack_plan,
    from: *const c_void,
    from_count: i64,
    to_plan: sfpack_plan,
    to: *mut c_void,
    to_count: i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_copy", || unsafe {
        let from = Data { base: from.cast_mut().cast(), count: non_negative(from_count, "from_count")? };
        let to = Data { base: to.cast(), count: non_negative(to_count, "to_count")? };
        input(from_plan, "from_plan")?.copy(from, input(to_plan, "to_plan")?, to)
    })
}
