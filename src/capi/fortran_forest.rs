//! Checks the arrays of a Fortran program, whose sizes the module knows, against a star forest.

use std::ffi::{c_char, c_int};

use super::arguments::input;
use super::forest::sfpack_forest;
use super::fortran::convert;
use super::fortran_arrays::{ensure_within, shortage};
use super::types::*;
use crate::error::ensure;
use crate::forest::Forest;
use crate::mpi::{Comm, Datatype};

/// In the order of the `_part` constants of the module.
const PARTS: [&str; 4] = ["roots", "leaves", "fetched", "gathered"];

/// Refuses an array of `held` bytes that an exchange cannot use where it is.
#[unsafe(export_name = symbol!("sfpack_fortran_exchange_fits"))]
unsafe extern "C" fn exchange_fits(
    caller: *const c_char,
    forest: sfpack_forest,
    unit: MPI_Datatype,
    part: c_int,
    is_contiguous: bool,
    held: i64,
) -> PetscErrorCode {
    // SAFETY: the module passes a name, and a forest that is null or live.
    unsafe {
        convert(caller, &mut (), || {
            let (graph, name) = (&input(forest, "forest")?.graph, PARTS[part as usize]);
            ensure!(is_contiguous, Wrong, "{name} is not contiguous: pass the whole array, and let the indices stride");
            let entries = match name {
                "roots" => graph.roots.bounds.clone(),
                "gathered" => 0..graph.roots.edges() as isize,
                _ => graph.leaves.bounds.clone(),
            };
            Datatype::with(unit, |datatype| {
                let unit = datatype.unit()?;
                if entries.is_empty() || unit.size() == 0 || held == i64::MAX {
                    return Ok(());
                }
                ensure_within(unit.reach(&entries), name, held)
            })
        })
    }
}

#[unsafe(export_name = symbol!("sfpack_fortran_root_count"))]
unsafe extern "C" fn root_count(forest: sfpack_forest) -> i64 {
    // SAFETY: the module passes a forest that is null or live.
    unsafe { forest.as_ref() }.map_or(0, |forest| forest.graph.root_count as i64)
}

/// Takes part in a collective creation with an array that is too short, so that it fails on every rank.
#[unsafe(export_name = symbol!("sfpack_fortran_fail_creation"))]
unsafe extern "C" fn fail_creation(
    caller: *const c_char,
    comm: MPI_Comm,
    is_global: bool,
    named: i64,
    what: *const c_char,
    held: i64,
) -> PetscErrorCode {
    // SAFETY: the module passes two C strings.
    unsafe {
        let take_part = || Forest::discover(Comm::new(comm)?, is_global, Err(shortage(named, what, held))).map(drop);
        convert(caller, &mut (), take_part)
    }
}
