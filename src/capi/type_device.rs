//! Moving device memory by the plan of a datatype.

use std::ffi::c_void;

use super::arguments::{in_out, input, non_negative};
use super::fence::fence;
use super::type_plan::sfpack_plan;
use super::types::*;
use crate::cuda::Direction;
use crate::error::Result;
use crate::plan::Sides;

/// # Safety
/// The header's conventions.
unsafe fn start(
    plan: sfpack_plan,
    direction: Direction,
    sides: Sides,
    [count, room]: [i64; 2],
    position: *mut i64,
    stream: *mut c_void,
) -> Result {
    let (count, room) = (non_negative(count, "count")?, non_negative(room, "room")?);
    // SAFETY: by the contract.
    unsafe {
        let (plan, position) = (input(plan, "plan")?, in_out(position, "position")?);
        *position =
            plan.start_on_device(direction, sides, count, non_negative(*position, "*position")?..room, stream)? as i64;
    }
    Ok(())
}

/// As sfpack_plan_pack, in GPU memory: device_packed holds room bytes. It starts one kernel on the CUDA stream, in
/// the thread's current context, and advances *position without waiting for it.
#[unsafe(export_name = symbol!("sfpack_plan_pack_device"))]
pub unsafe extern "C" fn sfpack_plan_pack_device(
    plan: sfpack_plan,
    device_data: *const c_void,
    count: i64,
    device_packed: *mut c_void,
    room: i64,
    position: *mut i64,
    stream: *mut c_void,
) -> PetscErrorCode {
    let sides = Sides { data: device_data.cast_mut().cast(), packed: device_packed.cast() };
    // SAFETY: the header's conventions.
    fence("sfpack_plan_pack_device", || unsafe { start(plan, Direction::Pack, sides, [count, room], position, stream) })
}

/// The reverse. As in MPI, no byte may occur twice in the data.
#[unsafe(export_name = symbol!("sfpack_plan_unpack_device"))]
pub unsafe extern "C" fn sfpack_plan_unpack_device(
    plan: sfpack_plan,
    device_data: *mut c_void,
    count: i64,
    device_packed: *const c_void,
    room: i64,
    position: *mut i64,
    stream: *mut c_void,
) -> PetscErrorCode {
    let sides = Sides { data: device_data.cast(), packed: device_packed.cast_mut().cast() };
    // SAFETY: the header's conventions.
    fence("sfpack_plan_unpack_device", || unsafe {
        start(plan, Direction::Unpack, sides, [count, room], position, stream)
    })
}
