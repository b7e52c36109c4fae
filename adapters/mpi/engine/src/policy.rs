//! Where a plan is faster than the MPI. docs/mpi.md states these rules, and `sfpack bench --preload` measures them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use sfpack::layout::{Layout, Shape};
use sfpack::mpi::{Datatype, library_version};
use sfpack::plan::Unit;

use crate::quirks::{IS_MPICH, IS_MPICH_4, is_uniform};

static TAKES_ALL: AtomicBool = AtomicBool::new(false);
/// Releases 4 and 5 share one ABI, and so one build of the engine.
static IS_OPEN_MPI_5: AtomicBool = AtomicBool::new(false);

/// A call costs the MPI about as much as this many more bytes.
const CALL_BYTES: u64 = 4 << 10;
/// A plan costs about as much as the MPI takes for this many bytes, and more for each argument of the constructor.
const PLAN_BYTES: u64 = 64 << 10;
const ARGUMENT_BYTES: u64 = 256;
/// Even the longest description is planned after about this many uses.
const MOST_USES: u64 = 8;

/// Up to this size, data and its packed copy stay in a core's own cache.
const CACHED_BYTES: usize = 512 << 10;
/// Beyond the cache, the MPI packs blocks of this mean length as fast as we do.
const LONG_BLOCK: usize = 1024;
/// Below these mean lengths, the MPI's cost for each block outweighs another pass through the cache, or through memory.
const MEDIUM_BLOCK: usize = 256;
const SHORT_BLOCK: usize = 64;
/// A message repays its staging from this many blocks on, or from this many bytes in a few.
const MANY_BLOCKS: usize = 128;
const FEWEST_BYTES: usize = 1024;
const FEWEST_BLOCKS: usize = 16;

/// MPICH 4 packs arrays of small units of one scalar size nearly as fast as we do, and while it sends them. Staged,
/// they would take its rendezvous from this size on.
const RENDEZVOUS_BYTES: usize = 8000;
const SMALL_UNIT: usize = 64;

/// Open MPI runs a plain nest of loops at the speed of memory from this length of block on.
const EASY_BLOCK: usize = 32;
/// From this size on, Open MPI 5 gains more by packing one part while it sends another than we do by packing faster,
/// if the layout is such a nest, even of half the length, or spread over so many times its bytes.
const PIPELINED_BYTES: usize = 3 << 20;
const SPARSE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Pack,
    Unpack,
    Send,
    Receive,
}

pub fn start(takes_all: bool) {
    TAKES_ALL.store(takes_all, Relaxed);
    IS_OPEN_MPI_5.store(!IS_MPICH && !library_version().starts_with("Open MPI v4"), Relaxed);
}

/// The length of the blocks of a plain nest of loops, and otherwise 0.
#[inline]
fn nested_block(layout: &Layout) -> usize {
    let mut inner = layout;
    while let Shape::Repeat { item, .. } = inner.shape() {
        inner = item;
    }
    if matches!((layout.shape(), inner.shape()), (Shape::Repeat { .. }, Shape::Run)) { inner.size() } else { 0 }
}

/// Whether a message that [is faster](is_faster) staged also is when a rank sends it to itself.
#[inline(always)]
pub fn is_faster_within_a_rank(unit: &Unit) -> bool {
    IS_MPICH || nested_block(unit.stream().layout()) < EASY_BLOCK || TAKES_ALL.load(Relaxed)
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
pub fn is_faster(what: Use, datatype: &Datatype, unit: &Unit, count: usize, bytes: usize) -> bool {
    let blocks = count * unit.stream().layout().runs();
    let has_blocks_under = |length: usize| bytes < blocks.saturating_mul(length);
    let gains = match what {
        Use::Pack | Use::Unpack => bytes <= CACHED_BYTES || has_blocks_under(LONG_BLOCK),
        // Staging adds a copy at each end, and keeps packing from overlapping the transfer.
        Use::Send | Use::Receive => {
            let is_enough = blocks >= MANY_BLOCKS || (blocks >= FEWEST_BLOCKS && bytes >= FEWEST_BYTES);
            let is_quick_already =
                IS_MPICH_4 && bytes >= RENDEZVOUS_BYTES && unit.size() <= SMALL_UNIT && is_uniform(datatype);
            let layout = unit.stream().layout();
            let is_sparse =
                || (layout.span() + (count - 1) * unit.extent().unsigned_abs()) / SPARSE >= bytes - bytes / SPARSE;
            let is_pipelined = bytes >= PIPELINED_BYTES
                && IS_OPEN_MPI_5.load(Relaxed)
                && (is_sparse() || nested_block(layout) >= EASY_BLOCK / 2);
            is_enough
                && !is_pipelined
                && !is_quick_already
                && has_blocks_under(if bytes <= CACHED_BYTES { MEDIUM_BLOCK } else { SHORT_BLOCK })
        }
    };
    gains || TAKES_ALL.load(Relaxed)
}
