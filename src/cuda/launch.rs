//! From a call to its one launch.

use std::ptr::null;
use std::sync::Arc;

use super::context::PerContext;
use super::groups::groups_of;
use super::lane::{Lane, LaneType, lane_of};
use super::nest::{Divisor, Level, MOST_LEVELS, Nest, Resident, Runs};
use super::pointers::{Memory, Runtime};
use super::variant::{Action, Direction, Entries, Guard, Variant, Word};
use super::{Context, Stream};
use crate::error::{Result, ensure, error};
use crate::kernel::Op;
use crate::layout::{Index, MAX_BYTES};
use crate::plan::{IndexPlan, Sides, Unit};

/// As in `kernel.cu`.
pub(super) const THREADS: usize = 256;
const WORDS_PER_THREAD: usize = 4;
/// The threads that a multiprocessor holds at once. Smaller calls give each thread one word.
const RESIDENT_THREADS: usize = 2048;

#[repr(C)]
struct Arguments {
    data: *mut u8,
    packed: *mut u8,
    indices: *const u8,
    firsts: *const u8,
    members: *const u8,
    tasks: u64,
    extent: i64,
    origin: i64,
    unit_words: Divisor,
    item_words: Divisor,
    runs: Runs,
    levels: [Level; MOST_LEVELS],
}

/// A unit, with its tables in each context that has used it.
pub struct DeviceUnit {
    unit: Arc<Unit>,
    /// For copies, and for a unit whose lanes have a hole.
    nests: [PerContext<Resident>; 2],
    /// From this many words on, a kernel counts in 64 bits. Only a test has a reason to lower it.
    pub huge_from: usize,
}

/// The entries of a call of the pack ABI.
#[derive(Clone, Copy)]
pub struct List<'a> {
    pub count: usize,
    /// In device memory. Null stands for 0, 1, 2 and so on.
    pub indices: *const Index,
    pub plan: Option<&'a IndexPlan>,
    /// Whether indices may repeat in a list without a plan.
    pub may_repeat: bool,
}

/// The units that a launch visits: `count` of `nest`.
struct Walk {
    nest: Nest,
    count: usize,
    entries: Entries,
    /// The indices, and for groups their firsts and members.
    tables: [*const u8; 3],
    is_mirrored: bool,
    may_repeat: bool,
}

impl Walk {
    fn consecutive(nest: Nest, count: usize, is_mirrored: bool) -> Self {
        let entries = if count == 1 { Entries::Single } else { Entries::Consecutive };
        Self { nest, count, entries, tables: [null(); 3], is_mirrored, may_repeat: false }
    }
}

impl DeviceUnit {
    pub fn new(unit: Arc<Unit>) -> Self {
        Self { unit, nests: [const { PerContext::new() }; 2], huge_from: 1 << 32 }
    }

    /// Whether the host has `op` for the unit, and the GPU has the arithmetic.
    pub fn has(&self, op: Op) -> bool {
        self.lane(op).is_ok()
    }

    fn lane(&self, op: Op) -> Result<Lane> {
        let operations = self.unit.operations;
        let lane = operations.get(op, false).and_then(|_| lane_of(operations.scalar, op));
        lane.ok_or_else(|| error!(Unsupported, "the unit has no {} on the GPU", op.mpi_name()))
    }

    fn nest(&self, context: &Context, lane: Lane, op: Op) -> Result<Nest> {
        let layout = self.unit.stream_for(self.unit.kernels(op, false)?).layout();
        // The nest's tables live as long as `self`.
        Ok(self.nests[usize::from(lane.kind == LaneType::ShortInt)]
            .get(context, || Resident::new(context, layout))?
            .nest)
    }

    /// Starts what [`Unit::run`] does on the host.
    ///
    /// # Safety
    /// As there, in memory that the GPU can use until the stream has done the work. The arrays are apart, and
    /// a list that repeats an index has a plan or says so.
    pub unsafe fn run_list(&self, action: Action, sides: Sides, list: List, stream: Stream) -> Result {
        let (lane, size, List { count, indices, .. }) = (self.lane(action.op)?, self.unit.size(), list);
        if count == 0 || size == 0 {
            return Ok(());
        }
        let context = Context::current()?;
        let plan = list.plan.filter(|_| !indices.is_null());
        let units = plan.map_or(count, |plan| count.max(plan.layout().bounds().end as usize));
        ensure!(
            units.saturating_mul(size.max(self.unit.extent() as usize)) <= MAX_BYTES,
            Overflow,
            "the arrays would exceed 2^60 bytes"
        );
        let first = self.unit.stream().layout().origin();
        ensure_usable(&context, sides.packed.wrapping_offset(first), "packed")?;
        if !indices.is_null() {
            ensure_usable(&context, indices.cast(), "idx")?;
            ensure!(indices.is_aligned(), Wrong, "idx is not aligned");
        }
        // Without a plan, no unit is known to exist, and the array may start outside its allocation.
        if let Some(index) = if indices.is_null() { Some(0) } else { plan.map(|plan| plan.layout().origin()) } {
            ensure_usable(&context, sides.data.wrapping_offset(index * self.unit.extent() + first), "data")?;
        }

        let writes = action.direction != Direction::Pack;
        let groups = plan.filter(|_| writes).map(|plan| groups_of(&context, plan)).transpose()?;
        let groups = groups.as_deref().and_then(Option::as_ref);
        // Dense units at regular indices are one larger unit, which needs no indices and takes wider words.
        let whole = match plan {
            _ if !self.unit.is_dense() || groups.is_some() => None,
            Some(plan) => Nest::strided(plan.layout(), size),
            None => indices.is_null().then(|| Nest::run(0, count * size)),
        };
        let mut walk = match whole {
            Some(nest) => Walk::consecutive(nest, 1, false),
            None => Walk::consecutive(self.nest(&context, lane, action.op)?, count, !self.unit.is_dense()),
        };
        if let Some(groups) = groups {
            let tables = [&groups.indices, &groups.firsts, &groups.members].map(|table| table.address.cast_const());
            walk = Walk { count: groups.count, entries: Entries::Grouped, tables, ..walk };
        } else if whole.is_none() && !indices.is_null() {
            let may_repeat = list.may_repeat && writes && plan.is_none();
            walk = Walk { entries: Entries::Listed, tables: [indices.cast(), null(), null()], may_repeat, ..walk };
        }
        // SAFETY: by the contract.
        unsafe { self.launch(&context, action, lane, sides, walk, stream) }
    }

    /// Starts copying `count` units, one extent apart, to their stream or from it.
    ///
    /// # Safety
    /// Both sides are valid and apart, in memory that the GPU can use until the stream has done the work. They are
    /// within 2^60 bytes.
    pub unsafe fn run_stream(&self, direction: Direction, sides: Sides, count: usize, stream: Stream) -> Result {
        let (action, context, bytes) =
            (Action { direction, op: Op::Insert }, Context::current()?, count * self.unit.size());
        if bytes == 0 {
            return Ok(());
        }
        let (lane, first) = (self.lane(action.op)?, self.unit.stream().layout().origin());
        ensure_usable(&context, sides.data.wrapping_offset(first), "data")?;
        ensure_usable(&context, sides.packed, "packed")?;
        let walk = match self.unit.stream().is_contiguous(count) {
            true => Walk::consecutive(Nest::run(first, bytes), 1, false),
            false => Walk::consecutive(self.nest(&context, lane, action.op)?, count, false),
        };
        // SAFETY: by the contract.
        unsafe { self.launch(&context, action, lane, sides, walk, stream) }
    }

    /// # Safety
    /// All that the walk names is valid on the GPU.
    unsafe fn launch(
        &self,
        context: &Context,
        action: Action,
        lane: Lane,
        sides: Sides,
        walk: Walk,
        stream: Stream,
    ) -> Result {
        let Walk { nest, count, entries, tables: [indices, firsts, members], is_mirrored, may_repeat } = walk;
        let extent = if entries == Entries::Single { 0 } else { self.unit.extent() };
        let start = |base: *mut u8| base.addr().wrapping_add_signed(nest.origin);
        let packed_start = if is_mirrored { start(sides.packed) } else { sides.packed.addr() };
        let places = start(sides.data) | packed_start | nest.place_bits | extent as usize;
        let (word, guard) = Word::choose(lane, nest.length_bits, places, may_repeat);

        let unit_words = nest.size / word.width;
        let is_huge = count * unit_words >= self.huge_from;
        let (direction, Lane { kind, op, .. }, shape) = (action.direction, lane, nest.shape);
        let kernel =
            context.kernel(&Variant { direction, kind, op, word, entries, guard, shape, is_mirrored, is_huge })?;

        let tasks = if guard == Guard::Locked { count } else { count * unit_words };
        let threads = match (guard, entries) {
            (Guard::None, Entries::Single | Entries::Consecutive | Entries::Listed) => {
                tasks.div_ceil(WORDS_PER_THREAD).max(tasks.min(context.multiprocessors * RESIDENT_THREADS))
            }
            _ => tasks,
        };
        let blocks = threads.div_ceil(THREADS);
        ensure!(blocks <= i32::MAX as usize, Overflow, "the call is too large for one launch on the GPU");
        let arguments = Arguments {
            data: sides.data,
            packed: sides.packed,
            indices,
            firsts,
            members,
            tasks: tasks as u64,
            extent: extent as i64,
            origin: nest.origin as i64,
            unit_words: Divisor::new(unit_words),
            item_words: Divisor::new(nest.item_size / word.width),
            runs: nest.runs,
            levels: nest.levels,
        };
        // SAFETY: by the contract, and the kernel was made for these arguments.
        unsafe { context.launch(kernel, blocks as u32, stream, &arguments) }
    }
}

/// A kernel that touched the host's ordinary memory would ruin the program's whole context.
fn ensure_usable(context: &Context, address: *const u8, name: &str) -> Result {
    let is_usable = context.reads_any_memory || Runtime::loaded().memory_at(address) != Memory::Host;
    ensure!(is_usable, Wrong, "{name} is in the host's memory, which the GPU cannot use");
    Ok(())
}
