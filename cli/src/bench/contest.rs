//! The contenders of each mode, on one message.

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::rc::Rc;
use std::slice;

use anyhow::{Context, Result, ensure};
use mpi_sys::*;
use sfpack::capi::type_moves::{sfpack_plan_pack, sfpack_plan_pack_range, sfpack_plan_unpack};
use sfpack::capi::type_plan::sfpack_plan;

use super::buffers::Buffers;
use super::datatype::{Datatype, handle_of, int};
use super::hand::HandLoops;
use super::mode::{HAND, MEMCPY, MPI, Mode, SFPACK, Suite};
use super::shape::{Basic, Message};
use super::sizes::{Step, format_size};
use super::timing::Contender;
use super::walk::Walk;
use crate::library::{Plan, check};

/// Bytes beyond a result that must stay as they are.
const MARGIN: usize = 256;

type Whole<Data, Packed> = unsafe extern "C" fn(sfpack_plan, Data, i64, Packed, i64, *mut i64) -> c_int;
type Part = unsafe extern "C" fn(sfpack_plan, *const c_void, i64, *mut c_void, i64, i64) -> c_int;

/// Data in the message's layout.
struct Side {
    start: *mut c_void,
    /// The buffer argument: `start`, or `MPI_BOTTOM`.
    base: *mut c_void,
    datatype: Rc<Datatype>,
    plan: Plan,
}

impl Side {
    fn new(message: &Message, start: *mut c_void, relative: &Rc<Datatype>) -> Result<Self> {
        let (base, datatype) = if message.absolute {
            (null_mut(), Rc::new(Datatype::committed(&message.shape, Some(start))))
        } else {
            (start, relative.clone())
        };
        // SAFETY: the datatype is live.
        let plan = unsafe { Plan::new(datatype.handle) }?;
        Ok(Self { start, base, datatype, plan })
    }
}

/// Each pointer has room for the message's data or stream, as its name says, and [`MARGIN`] more.
pub struct Contest<'a> {
    walk: &'a Walk,
    count: usize,
    pub bytes: usize,
    source: Side,
    target: Side,
    /// The datatype from the start of the data, since MPICH 4.0 refuses `MPI_BOTTOM` in `MPI_Pack` and `MPI_Unpack`.
    relative: Rc<Datatype>,
    stream: *mut c_void,
    packed: *mut c_void,
    received: *mut c_void,
    expected: *mut [u8],
}

impl<'a> Contest<'a> {
    pub fn new(message: &Message, walk: &'a Walk, buffers: &'a mut Buffers) -> Result<Self> {
        let (bytes, span) = (walk.packed_bytes(), walk.span());
        let [source, target] =
            [&mut buffers.source, &mut buffers.target].map(|buffer| buffer.first(span + MARGIN).as_mut_ptr());
        let [stream, packed, received] = [&mut buffers.stream, &mut buffers.packed, &mut buffers.received]
            .map(|buffer| buffer.first(bytes + MARGIN).as_mut_ptr().cast());
        let relative = Rc::new(Datatype::committed(&message.shape, None));
        let (source, target) =
            (Side::new(message, source.cast(), &relative)?, Side::new(message, target.cast(), &relative)?);
        let expected = buffers.expected.first(span + MARGIN);
        Ok(Self { walk, count: message.count, bytes, source, target, relative, stream, packed, received, expected })
    }

    pub fn layout(&self) -> Result<String> {
        self.source.plan.describe()
    }

    /// sfpack comes first. All but `memcpy` have been seen to give the same bytes.
    pub fn contenders(
        &self,
        mode: Mode,
        hand: Option<(&'a HandLoops, Step)>,
        segments: &[usize],
    ) -> Result<Vec<Contender<'_>>> {
        let mut contenders = match mode {
            Mode::Pack => vec![Contender::new(SFPACK, self.pack()), Contender::new(MPI, self.mpi_pack())],
            Mode::Unpack => {
                vec![Contender::new(SFPACK, self.unpack(self.stream)), Contender::new(MPI, self.mpi_unpack())]
            }
            Mode::Pipeline => {
                let cut = segments.iter().filter(|&&segment| segment < self.bytes);
                let cut = cut.map(|&segment| Contender::new(format_size(segment), self.pack_in_segments(segment)));
                [Contender::new(SFPACK, self.pack())].into_iter().chain(cut).collect()
            }
            _ => vec![Contender::new(SFPACK, self.send_packed(mode)), Contender::new(MPI, self.send_typed(mode))],
        };
        let (packs, local) = (mode == Mode::Pack, mode.suite() == Suite::Local);
        let (data, stream) = if packs { (self.source.start, self.packed) } else { (self.target.start, self.stream) };
        if let Some((loops, step)) = hand.filter(|_| local) {
            let (hand, indices) = (loops.get(step, packs)?, self.walk.indices().map_or(null(), <[i32]>::as_ptr));
            contenders.push(Contender::new(HAND, move || {
                // SAFETY: the loop was made from this walk.
                unsafe { hand(data, stream, indices) };
                0
            }));
        }
        self.compare(mode, &contenders)?;
        if local {
            let ((from, to), bytes) = (if packs { (data, stream) } else { (stream, data) }, self.bytes);
            contenders.push(Contender::new(MEMCPY, move || {
                // SAFETY: the data is at least as long as its stream.
                unsafe { black_box(to).copy_from_nonoverlapping(from, bytes) };
                0
            }));
        }
        Ok(contenders)
    }

    /// Runs each contender on a cleared result, and compares all of it, gaps included, with the first one's.
    fn compare(&self, mode: Mode, contenders: &[Contender]) -> Result<()> {
        let (result, length) = match mode {
            Mode::Pack | Mode::Pipeline => (self.packed.cast::<u8>(), self.bytes + MARGIN),
            _ => (self.target.start.cast(), self.expected.len()),
        };
        let expected = self.expected.cast::<u8>();
        for (at, contender) in contenders.iter().enumerate() {
            // SAFETY: both have this length, and the slices end before the next contender runs.
            let (result, expected) = unsafe {
                result.write_bytes(0, length);
                check((contender.run)(1)).with_context(|| contender.name.clone())?;
                (slice::from_raw_parts(result, length), slice::from_raw_parts_mut(expected, length))
            };
            if at == 0 {
                expected.copy_from_slice(result);
            }
            ensure!(
                result == expected,
                "the results of {SFPACK} and {} differ at byte {}",
                contender.name,
                result.iter().zip(&*expected).take_while(|(a, b)| a == b).count()
            );
        }
        Ok(())
    }

    // Calls to sfpack go through pointers that the compiler cannot see through, as they do into a shared library.

    fn pack(&self) -> impl Fn() -> c_int {
        let pack = black_box(sfpack_plan_pack as Whole<*const c_void, *mut c_void>);
        let (plan, data, packed) = (self.source.plan.handle(), self.source.base, self.packed);
        let (count, bytes) = (self.count as i64, self.bytes as i64);
        // SAFETY: the struct's invariant.
        move || unsafe { pack(plan, data, count, packed, bytes, &mut 0) }
    }

    fn unpack(&self, stream: *mut c_void) -> impl Fn() -> c_int {
        let unpack = black_box(sfpack_plan_unpack as Whole<*mut c_void, *const c_void>);
        let (plan, data) = (self.target.plan.handle(), self.target.base);
        let (count, bytes) = (self.count as i64, self.bytes as i64);
        // SAFETY: the struct's invariant.
        move || unsafe { unpack(plan, data, count, stream, bytes, &mut 0) }
    }

    /// Each segment goes to its own place, so that the memory traffic is that of one piece.
    fn pack_in_segments(&self, segment: usize) -> impl Fn() -> c_int {
        let pack = black_box(sfpack_plan_pack_range as Part);
        let (plan, data, packed) = (self.source.plan.handle(), self.source.base, self.packed);
        let (count, bytes) = (self.count as i64, self.bytes);
        move || {
            (0..bytes).step_by(segment).fold(0, |code, start| {
                let length = segment.min(bytes - start) as i64;
                // SAFETY: the struct's invariant.
                code | unsafe { pack(plan, data, count, packed.byte_add(start), start as i64, length) }
            })
        }
    }

    fn mpi_pack(&self) -> impl Fn() -> c_int {
        let (datatype, data, packed) = (self.relative.handle, self.source.start, self.packed);
        let (count, bytes) = (int(self.count), int(self.bytes));
        // SAFETY: the struct's invariant.
        move || unsafe { MPI_Pack(data, count, datatype, packed, bytes, &mut 0, RSMPI_COMM_SELF) }
    }

    fn mpi_unpack(&self) -> impl Fn() -> c_int {
        let (datatype, data, stream) = (self.relative.handle, self.target.start, self.stream);
        let (count, bytes) = (int(self.count), int(self.bytes));
        // SAFETY: the struct's invariant.
        move || unsafe { MPI_Unpack(stream, bytes, &mut 0, data, count, datatype, RSMPI_COMM_SELF) }
    }

    fn send_typed(&self, order: Mode) -> impl Fn() -> c_int {
        let [from, to] = [&self.source, &self.target].map(|side| (side.base, side.datatype.handle));
        let count = int(self.count);
        // SAFETY: the struct's invariant.
        move || unsafe { send_to_self(order, from, to, count) }
    }

    fn send_packed(&self, order: Mode) -> impl Fn() -> c_int {
        let [from, to] = [self.packed, self.received].map(|buffer| (buffer, handle_of(Basic::Byte)));
        let (pack, unpack, bytes) = (self.pack(), self.unpack(self.received), int(self.bytes));
        // SAFETY: the struct's invariant.
        move || pack() | unsafe { send_to_self(order, from, to, bytes) } | unpack()
    }
}

/// # Safety
/// Each buffer holds `count` of its datatype.
unsafe fn send_to_self(
    order: Mode,
    from: (*mut c_void, MPI_Datatype),
    to: (*mut c_void, MPI_Datatype),
    count: c_int,
) -> c_int {
    // SAFETY: by the contract. Every request is complete on return.
    unsafe {
        let (comm, status) = (RSMPI_COMM_SELF, RSMPI_STATUS_IGNORE);
        let mut requests = [RSMPI_REQUEST_NULL; 2];
        let (first, second) = (requests.as_mut_ptr(), requests.as_mut_ptr().add(1));
        let isend = |request| MPI_Isend(from.0, count, from.1, 0, 0, comm, request);
        let irecv = |request| MPI_Irecv(to.0, count, to.1, 0, 0, comm, request);
        match order {
            Mode::IsendRecv => isend(first) | MPI_Recv(to.0, count, to.1, 0, 0, comm, status) | MPI_Wait(first, status),
            Mode::IrecvSend => irecv(first) | MPI_Send(from.0, count, from.1, 0, 0, comm) | MPI_Wait(first, status),
            Mode::IsendIrecv => isend(first) | irecv(second) | MPI_Waitall(2, first, RSMPI_STATUSES_IGNORE),
            Mode::IrecvIsend => irecv(first) | isend(second) | MPI_Waitall(2, first, RSMPI_STATUSES_IGNORE),
            Mode::Pack | Mode::Unpack | Mode::Pipeline => unreachable!("not an order of messages"),
        }
    }
}
