//! Making the plan of a datatype, and asking it questions.

use std::ffi::c_char;

use super::arguments::{answer, destroy, input, new_handle, non_negative, output, write_text};
use super::fence::fence;
use super::types::*;
use crate::error::ensure;
use crate::mpi::Datatype;
use crate::typed::TypePlan;

/// A plan for an MPI datatype.
pub type sfpack_plan = *mut TypePlan;

/// Plans a datatype, which need not be committed and may be freed afterwards.
#[unsafe(export_name = symbol!("sfpack_plan_create"))]
pub unsafe extern "C" fn sfpack_plan_create(datatype: MPI_Datatype, plan: *mut sfpack_plan) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_create", || unsafe {
        answer(plan, "plan", || Datatype::with(datatype, |datatype| TypePlan::new(datatype).map(new_handle)))
    })
}

/// Frees a plan, which may be null, and nulls *plan. Safe after MPI_Finalize.
#[unsafe(export_name = symbol!("sfpack_plan_destroy"))]
pub unsafe extern "C" fn sfpack_plan_destroy(plan: *mut sfpack_plan) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_destroy", || unsafe { destroy(plan, "plan") })
}

/// Gives the packed bytes of count copies.
#[unsafe(export_name = symbol!("sfpack_plan_get_size"))]
pub unsafe extern "C" fn sfpack_plan_get_size(plan: sfpack_plan, count: i64, bytes: *mut i64) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_get_size", || unsafe {
        answer(bytes, "bytes", || Ok(input(plan, "plan")?.size(non_negative(count, "count")?)? as i64))
    })
}

/// Gives the lower bound and the extent, as MPI_Type_get_extent does.
#[unsafe(export_name = symbol!("sfpack_plan_get_extent"))]
pub unsafe extern "C" fn sfpack_plan_get_extent(
    plan: sfpack_plan,
    lower_bound: *mut i64,
    extent: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_get_extent", || unsafe {
        let (plan, lower_bound) = (input(plan, "plan")?, output(lower_bound, "lower_bound")?);
        output(extent, "extent")?.write(plan.unit().extent() as i64);
        lower_bound.write(plan.lower_bound as i64);
        Ok(())
    })
}

/// Gives the offset of the lowest byte of count copies, and one past that of the highest. Both are 0 if
/// there are no bytes.
#[unsafe(export_name = symbol!("sfpack_plan_get_bounds"))]
pub unsafe extern "C" fn sfpack_plan_get_bounds(
    plan: sfpack_plan,
    count: i64,
    low: *mut i64,
    high: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_get_bounds", || unsafe {
        let (bounds, low) = (input(plan, "plan")?.layout(non_negative(count, "count")?)?.bounds(), output(low, "low")?);
        output(high, "high")?.write(bounds.end as i64);
        low.write(bounds.start as i64);
        Ok(())
    })
}

/// Gives the strictest natural alignment among the elements. No function here needs aligned data.
#[unsafe(export_name = symbol!("sfpack_plan_get_alignment"))]
pub unsafe extern "C" fn sfpack_plan_get_alignment(plan: sfpack_plan, bytes: *mut i64) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_get_alignment", || unsafe {
        answer(bytes, "bytes", || Ok(input(plan, "plan")?.alignment as i64))
    })
}

/// Gives the number of runs of consecutive bytes in the stream of count copies: 1 if they are contiguous.
#[unsafe(export_name = symbol!("sfpack_plan_count_runs"))]
pub unsafe extern "C" fn sfpack_plan_count_runs(plan: sfpack_plan, count: i64, runs: *mut i64) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_count_runs", || unsafe {
        answer(runs, "runs", || Ok(input(plan, "plan")?.layout(non_negative(count, "count")?)?.runs() as i64))
    })
}

/// Lists the runs of count copies from byte start of their stream on: the data offset and the length of
/// up to capacity of them, and their number in *listed. To go on, add their lengths to start.
#[unsafe(export_name = symbol!("sfpack_plan_list_runs"))]
pub unsafe extern "C" fn sfpack_plan_list_runs(
    plan: sfpack_plan,
    count: i64,
    start: i64,
    capacity: i64,
    offsets: *mut i64,
    lengths: *mut i64,
    listed: *mut i64,
) -> PetscErrorCode {
    // SAFETY: the header's conventions, and at most `capacity` runs are visited.
    fence("sfpack_plan_list_runs", || unsafe {
        answer(listed, "listed", || {
            let (count, start) = (non_negative(count, "count")?, non_negative(start, "start")?);
            let (capacity, mut next) = (non_negative(capacity, "capacity")?, 0);
            ensure!(capacity == 0 || !offsets.is_null(), Null, "offsets is null");
            ensure!(capacity == 0 || !lengths.is_null(), Null, "lengths is null");
            input(plan, "plan")?.list_runs(count, start, capacity, |run| {
                offsets.add(next).write(run.offset as i64);
                lengths.add(next).write(run.len as i64);
                next += 1;
            })?;
            Ok(next as i64)
        })
    })
}

/// Gives the bytes of memory that the plan holds.
#[unsafe(export_name = symbol!("sfpack_plan_get_memory"))]
pub unsafe extern "C" fn sfpack_plan_get_memory(plan: sfpack_plan, bytes: *mut i64) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_get_memory", || unsafe {
        answer(bytes, "bytes", || Ok(input(plan, "plan")?.heap_size() as i64))
    })
}

/// Describes where the bytes of one copy are, in words for people. It writes as snprintf does, and stores
/// the capacity for the whole text in *needed, unless that is null.
#[unsafe(export_name = symbol!("sfpack_plan_describe"))]
pub unsafe extern "C" fn sfpack_plan_describe(
    plan: sfpack_plan,
    text: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_plan_describe", || unsafe {
        let unit = input(plan, "plan")?.unit();
        let layout = unit.stream().layout().describe("byte");
        write_text(format_args!("{layout}, extent {}", unit.extent()), text, capacity, needed)
    })
}
