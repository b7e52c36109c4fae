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
use super::calls::Calls;
use super::datatype::{Datatype, handle_of, int};
use super::hand::HandLoops;
use super::mode::{HAND, MEMCPY, MPI, Mode, SFPACK, Suite};
use super::shape::{Basic, Message};
use super::sizes::{Step, format_size};
use super::timing::Contender;
use super::walk::Walk;
use crate::library::{Plan, check};
use crate::session::Ranks;

/// Bytes beyond a result that must stay as they are.
const MARGIN: usize = 256;

type Whole<Data, Packed> = unsafe extern "C" fn(sfpack_plan, Data, i64, Packed, i64, *mut i64) -> c_int;
type Part = unsafe extern "C" fn(sfpack_plan, *const c_void, i64, *mut c_void, i64, i64) -> c_int;

/// The preload has planned a type by this use.
const PRELOAD_USES: usize = 32;

/// Where the contests take place.
#[derive(Clone, Copy)]
pub struct Field {
    pub ranks: Ranks,
    pub own: Calls,
    /// If sfpack is timed through these, in place of its own calls.
    pub preloaded: Option<Calls>,
}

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
    field: Field,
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
    pub fn new(message: &Message, walk: &'a Walk, buffers: &'a mut Buffers, field: Field) -> Result<Self> {
        let (bytes, span) = (walk.packed_bytes(), walk.span());
        let [source, target] =
            [&mut buffers.source, &mut buffers.target].map(|buffer| buffer.first(span + MARGIN).as_mut_ptr());
        let [stream, packed, received] = [&mut buffers.stream, &mut buffers.packed, &mut buffers.received]
            .map(|buffer| buffer.first(bytes + MARGIN).as_mut_ptr().cast());
        let relative = Rc::new(Datatype::committed(&message.shape, None));
        let (source, target) =
            (Side::new(message, source.cast(), &relative)?, Side::new(message, target.cast(), &relative)?);
        let expected = buffers.expected.first(span + MARGIN);
        Ok(Self {
            field,
            walk,
            count: message.count,
            bytes,
            source,
            target,
            relative,
            stream,
            packed,
            received,
            expected,
        })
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
        let mut contenders = match (mode, self.field.preloaded) {
            (Mode::Pipeline, _) => {
                let cut = segments.iter().filter(|&&segment| segment < self.bytes);
                let cut = cut.map(|&segment| Contender::new(format_size(segment), self.pack_in_segments(segment)));
                [Contender::new(SFPACK, self.pack())].into_iter().chain(cut).collect()
            }
            (_, Some(preloaded)) => {
                let contender = self.by_mpi(SFPACK, mode, preloaded);
                (contender.run)(PRELOAD_USES);
                vec![contender]
            }
            (Mode::Pack, None) => vec![Contender::new(SFPACK, self.pack())],
            (Mode::Unpack, None) => vec![Contender::new(SFPACK, self.unpack(self.stream))],
            (_, None) => vec![Contender::new(SFPACK, self.send_packed(mode))],
        };
        if mode != Mode::Pipeline {
            contenders.push(self.by_mpi(MPI, mode, self.field.own));
        }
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

    fn by_mpi(&self, name: &str, mode: Mode, calls: Calls) -> Contender<'_> {
        let (datatype, count, bytes) = (self.relative.handle, int(self.count), int(self.bytes));
        let (source, target, stream, packed) = (self.source.start, self.target.start, self.stream, self.packed);
        let (ranks, sides) =
            (self.field.ranks, [&self.source, &self.target].map(|side| (side.base, side.datatype.handle)));
        // SAFETY: the struct's invariant.
        unsafe {
            let comm = RSMPI_COMM_SELF;
            match mode {
                Mode::Pack => {
                    Contender::new(name, move || (calls.pack)(source, count, datatype, packed, bytes, &mut 0, comm))
                }
                Mode::Unpack => {
                    Contender::new(name, move || (calls.unpack)(stream, bytes, &mut 0, target, count, datatype, comm))
                }
                _ => Contender::new(name, move || calls.exchange(mode, ranks, sides, count)),
            }
        }
    }

    fn send_packed(&self, order: Mode) -> impl Fn() -> c_int {
        let sides = [self.packed, self.received].map(|buffer| (buffer, handle_of(Basic::Byte)));
        let (pack, unpack, bytes, field) = (self.pack(), self.unpack(self.received), int(self.bytes), self.field);
        // SAFETY: the struct's invariant.
        move || pack() | unsafe { field.own.exchange(order, field.ranks, sides, bytes) } | unpack()
    }
}
