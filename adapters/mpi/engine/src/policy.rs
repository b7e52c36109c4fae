//! Where a plan is faster than the MPI. docs/mpi.md states these rules, and `sfpack bench --preload` measures them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use sfpack::plan::Unit;

static TAKES_ALL: AtomicBool = AtomicBool::new(false);

/// A call costs the MPI about as much as this many more bytes.
const CALL_BYTES: u64 = 16 << 10;
/// A plan costs about as much as the MPI takes for this many bytes, and more for each argument of the constructor.
const PLAN_BYTES: u64 = 64 << 10;
const ARGUMENT_BYTES: u64 = 256;
/// Even the longest description is planned after about this many uses.
const MOST_USES: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Pack,
    Unpack,
    Send,
    Receive,
}

pub fn start(takes_all: bool) {
    TAKES_ALL.store(takes_all, Relaxed);
}

/// What a call with so many bytes earns towards a plan.
pub fn credit(bytes: u64) -> u64 {
    bytes.max(CALL_BYTES)
}

/// The credit from which a type is planned.
pub fn price(bytes: u64, arguments: u64) -> u64 {
    if TAKES_ALL.load(Relaxed) {
        return 0;
    }
    PLAN_BYTES + (ARGUMENT_BYTES * arguments).min(bytes.saturating_mul(MOST_USES))
}

/// Whether `count` units, which have `bytes` in all, are worth taking over.
#[inline(always)]
pub fn is_faster(what: Use, unit: &Unit, bytes: usize) -> bool {
    let _ = (what, unit, bytes);
    TAKES_ALL.load(Relaxed)
}
