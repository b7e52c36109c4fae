//! The plan of a datatype, with the checks that make any count, buffer and range safe to run.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use crate::cuda::{DeviceUnit, Direction, Stream};
use crate::error::{Error, Result, ensure, error};
use crate::kernel::{Kernels, Op};
use crate::layout::{Layout, MAX_BYTES, Run};
use crate::mpi::Datatype;
use crate::plan::{Sides, Typed, Unit, transfer};
use crate::report;

pub struct TypePlan {
    unit: Arc<Unit>,
    pub lower_bound: isize,
    pub alignment: usize,
    /// The size of the one predefined type in the type map, or 1.
    element_size: usize,
    /// More copies than this would overflow the stream or the offsets.
    most_copies: usize,
    device: OnceLock<Box<DeviceUnit>>,
}

/// What to do with each element.
#[derive(Clone, Copy)]
pub enum Work {
    Pack,
    Unpack(Op),
    Fetch(Op),
}

/// `count` copies of a datatype at `base`, as the caller names them.
#[derive(Clone, Copy)]
pub struct Data {
    pub base: *mut u8,
    pub count: usize,
}

impl TypePlan {
    pub fn new(datatype: &Datatype) -> Result<Self> {
        let (unit, description) = (datatype.unit()?.clone(), datatype.description());
        report::TYPE_PLANS.add(0);
        Ok(Self {
            lower_bound: description.lower_bound,
            alignment: description.alignment,
            element_size: description.element.basic().map_or(1, |basic| basic.size),
            most_copies: MAX_BYTES.checked_div(unit.size().max(unit.extent().unsigned_abs())).unwrap_or(usize::MAX),
            unit,
            device: OnceLock::new(),
        })
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// The packed bytes of `count` copies.
    #[inline(always)]
    pub fn size(&self, count: usize) -> Result<usize> {
        ensure!(count <= self.most_copies, Overflow, "{count} copies of the datatype exceed 2^60 bytes");
        Ok(count * self.unit.size())
    }

    /// The layout of `count` copies.
    pub fn layout(&self, count: usize) -> Result<Layout> {
        self.size(count)?;
        Ok(Layout::repeat(count, self.unit.extent(), self.unit.stream().layout().clone()))
    }

    /// Calls `visit` on the first `most` maximal runs of `count` copies, from stream byte `start` on.
    pub fn list_runs(&self, count: usize, start: usize, most: usize, mut visit: impl FnMut(Run)) -> Result {
        let layout = self.layout(count)?;
        ensure!(start <= layout.size(), OutOfRange, "start is {start}, but the stream has {} bytes", layout.size());
        let (mut open, mut listed) = (None::<Run>, 0);
        let _ = layout.visit_runs_from(start, 0, &mut |run| {
            match &mut open {
                Some(open) if open.end() == run.offset => open.len += run.len,
                _ if listed == most => return ControlFlow::Break(()),
                _ => {
                    open.replace(run).map(&mut visit);
                    listed += 1;
                }
            }
            ControlFlow::Continue(())
        });
        open.map(visit);
        Ok(())
    }

    #[inline(always)]
    fn kernels(&self, work: Work) -> Result<&'static Kernels> {
        match work {
            Work::Pack => Ok(&self.unit.operations.pack),
            Work::Unpack(op) => self.unit.kernels(op, false),
            Work::Fetch(op) => self.unit.kernels(op, true),
        }
    }

    /// Refuses a null base, unless the type holds absolute addresses and it is `MPI_BOTTOM`.
    #[inline(always)]
    fn ensure_addressed(&self, data: Data, name: &str) -> Result {
        ensure!(!data.base.is_null() || self.unit.is_absolute(), Null, "{name} is null");
        Ok(())
    }

    /// Checks a call whose stream of `size` bytes goes at the start of the `room` in `packed`, and counts it.
    #[inline(always)]
    fn admit(&self, data: Data, packed: *mut u8, size: usize, room: Range<usize>) -> Result {
        if room.start + size > room.end {
            return Err(too_small(size, room.start, room.end));
        }
        if size > 0 {
            self.ensure_addressed(data, "data")?;
            ensure!(!packed.is_null(), Null, "packed is null");
            report::TYPE_CALLS.add(size);
        }
        Ok(())
    }

    /// As [`run`](Self::run), for a copy in device memory, which it only starts.
    ///
    /// # Safety
    /// As there, until the stream has done the work.
    pub unsafe fn start_on_device(
        &self,
        direction: Direction,
        sides: Sides,
        count: usize,
        room: Range<usize>,
        stream: Stream,
    ) -> Result<usize> {
        let size = self.size(count)?;
        self.admit(Data { base: sides.data, count }, sides.packed, size, room.clone())?;
        let device = self.device.get_or_init(|| DeviceUnit::new(self.unit.clone()).into());
        let sides = Sides { packed: sides.packed.wrapping_add(room.start), ..sides };
        // SAFETY: by the contract, and the checks.
        unsafe { device.run_stream(direction, sides, count, stream) }.map(|()| room.start + size)
    }

    /// Does `work` on all of `data`, with the stream at `position` of a buffer of `capacity` bytes, and
    /// returns the position after it.
    ///
    /// # Safety
    /// The data and the buffer are null or valid, and share no byte.
    #[inline(always)]
    pub unsafe fn run(
        &self,
        work: Work,
        data: Data,
        packed: *mut u8,
        capacity: usize,
        position: usize,
    ) -> Result<usize> {
        let (kernels, size) = (self.kernels(work)?, self.size(data.count)?);
        self.admit(data, packed, size, position..capacity)?;
        if size > 0 {
            let sides = Sides { data: data.base, packed: packed.wrapping_add(position) };
            // SAFETY: by the contract, and the checks.
            unsafe { self.unit.stream_for(kernels).run(kernels, sides, data.count) };
        }
        Ok(position + size)
    }

    /// Does `work` on a `range` of the stream of `data`, whose first byte is at `packed`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), with a buffer as long as the range.
    #[inline(always)]
    pub unsafe fn run_range(&self, work: Work, data: Data, packed: *mut u8, range: Range<usize>) -> Result {
        let (kernels, size) = (self.kernels(work)?, self.size(data.count)?);
        let Range { start, end } = range;
        ensure!(end <= size, OutOfRange, "the range is bytes {start} to {end}, but the stream has {size}");
        if matches!(work, Work::Unpack(op) | Work::Fetch(op) if op != Op::Insert) {
            let element = self.element_size.max(kernels.lane);
            let is_whole = start % element == 0 && end % element == 0;
            ensure!(is_whole, Wrong, "the range {start} to {end} cuts an element of {element} bytes");
        }
        if start < end {
            self.ensure_addressed(data, "data")?;
            ensure!(!packed.is_null(), Null, "packed is null");
            report::TYPE_CALLS.add(end - start);
            let sides = Sides { data: data.base, packed };
            // SAFETY: by the contract, and the checks.
            unsafe { self.unit.stream_for(kernels).run_range(kernels, sides, data.count, range) };
        }
        Ok(())
    }

    /// Copies the stream of `from` into the start of that of `to`, which has the plan `to_plan`.
    ///
    /// # Safety
    /// Both are null or valid, and share no byte.
    pub unsafe fn copy(&self, from: Data, to_plan: &Self, to: Data) -> Result {
        let (size, room) = (self.size(from.count)?, to_plan.size(to.count)?);
        ensure!(size <= room, Size, "the source has {size} bytes, but the destination only {room}");
        if size > 0 {
            self.ensure_addressed(from, "from")?;
            to_plan.ensure_addressed(to, "to")?;
            report::TYPE_CALLS.add(size);
            let operations = to_plan.unit.operations;
            // SAFETY: by the contract, and the checks.
            unsafe { transfer(operations, operations.insert(), to_plan.typed(to), self.typed(from), size) };
        }
        Ok(())
    }

    fn typed(&self, Data { base, count }: Data) -> Typed<'_> {
        Typed { stream: self.unit.stream(), base, count }
    }

    /// The bytes that the plan holds.
    pub fn heap_size(&self) -> usize {
        size_of::<Self>() + self.unit.heap_size()
    }
}

#[cold]
fn too_small(size: usize, position: usize, capacity: usize) -> Error {
    error!(Size, "{size} bytes at position {position} do not fit in a packed buffer of {capacity}")
}
