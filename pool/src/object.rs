//! A datatype with its buffer, which can be filled and checked.

use std::ffi::{CStr, CString, c_void};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use mpi_sys::MPI_Datatype;

use crate::datatype::{Datatype, align};
use crate::error::{Result, collect, ensure, error};
use crate::mpi::Handle;
use crate::pool::Member;
use crate::{Basic, Error};

const MOST_BYTES: i64 = 1 << 32;
/// Checked bytes on each side of the data: a whole vector register.
const MARGIN: i64 = 64;

/// The first `elements` elements hold `start`, `start + step` and so on.
#[derive(Clone, Copy, Default, Hash)]
pub struct Values {
    pub start: i64,
    pub step: i64,
    pub elements: usize,
}

impl Values {
    fn at(self, element: usize) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(element as i64))
    }
}

/// Aligned for every basic type.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Words([u64; 2]);

struct Memory(Vec<Words>);

impl Memory {
    fn new(bytes: usize) -> Result<Self> {
        let len = bytes.div_ceil(size_of::<Words>());
        collect(len, iter::repeat_n(Words([0; 2]), len)).map(Self)
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: the same memory, which has no padding.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), size_of_val(&self.0[..])) }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above, and any bytes make words.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), size_of_val(&self.0[..])) }
    }
}

/// Where the elements lie in an object's memory.
struct Map {
    members: Vec<Member>,
    places: Vec<usize>,
}

impl Map {
    fn elements(&self) -> impl Iterator<Item = (&'static Basic, Range<usize>)> {
        let basics = self.members.iter().flat_map(|member| iter::repeat_n(member.basic, member.count as usize));
        basics.zip(&self.places).map(|(basic, &place)| (basic, place..place + basic.extent))
    }

    fn store(&self, values: Values, to: &mut [u8], padding: Option<&[u8]>) {
        for (index, (basic, bytes)) in self.elements().take(values.elements).enumerate() {
            basic.store(values.at(index), &mut to[bytes.clone()], padding.map(|padding| &padding[bytes]));
        }
    }

    /// Noise, and `values` on top. The noise differs between objects and between fills, so a copied gap shows.
    fn paint(&self, serial: u64, values: Values, memory: &mut Memory) {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut state = BuildHasherDefault::<DefaultHasher>::new().hash_one((serial, values));
        for word in memory.0.iter_mut().flat_map(|words| &mut words.0) {
            state = state.wrapping_add(ODD);
            // With these two bits set, no byte is 0, 1 or a small number.
            *word = (state ^ state >> 29) | 0xa0a0_a0a0_a0a0_a0a0;
        }
        self.store(values, memory.bytes_mut(), None);
    }
}

pub struct Object {
    handle: Handle,
    count: i64,
    description: CString,
    map: Map,
    memory: Memory,
    /// Where displacement 0 lies in `memory`.
    origin: usize,
    serial: u64,
    filled: Values,
}

impl Object {
    pub(crate) fn new(name: &str, members: Vec<Member>, datatype: Datatype, count: i64) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let Datatype { mut handle, offsets, bounds, extent, text, .. } = datatype;
        let reach = (count - 1).max(0) * extent;
        let origin = align(MARGIN - (bounds.start + reach.min(0)).min(0), MARGIN);
        let bytes = origin + (bounds.end + reach.max(0)).max(0) + MARGIN;
        ensure!(bytes <= MOST_BYTES, Limit, "{name} needs a buffer of {bytes} bytes; the limit is {MOST_BYTES}");
        let places = (0..count).flat_map(|copy| offsets.iter().map(move |at| (origin + copy * extent + at) as usize));
        handle.commit()?;
        let mut object = Self {
            handle,
            count,
            description: CString::new(format!("{name}: {count} x {text}")).expect("a layout's name holds no NUL"),
            map: Map { members, places: collect(count as usize * offsets.len(), places)? },
            memory: Memory::new(bytes as usize)?,
            origin: origin as usize,
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            filled: Values::default(),
        };
        object.fill(Values::default())?;
        Ok(object)
    }

    /// Committed, and owned by the object.
    pub fn datatype(&self) -> MPI_Datatype {
        self.handle.raw
    }

    pub fn count(&self) -> i64 {
        self.count
    }

    pub fn elements(&self) -> usize {
        self.map.places.len()
    }

    /// The layout's name, the count, and the constructor calls.
    pub fn description(&self) -> &CStr {
        &self.description
    }

    /// The address to pass along with the datatype and the count.
    pub fn buffer(&mut self) -> *mut c_void {
        self.memory.0.as_mut_ptr().wrapping_byte_add(self.origin).cast()
    }

    /// The bytes that the object owns, as offsets from [`Self::buffer`].
    pub fn bounds(&self) -> Range<i64> {
        self.offset_of(0)..self.offset_of(self.memory.bytes().len())
    }

    /// Of an element from [`Self::buffer`].
    pub fn offset(&self, element: usize) -> Result<i64> {
        ensure!(element < self.elements(), Argument, "there is no element {element} among {}", self.elements());
        Ok(self.offset_of(self.map.places[element]))
    }

    fn offset_of(&self, place: usize) -> i64 {
        place as i64 - self.origin as i64
    }

    fn ensure_room(&self, Values { elements, .. }: Values) -> Result {
        ensure!(elements <= self.elements(), Argument, "the object has {} elements, not {elements}", self.elements());
        Ok(())
    }

    /// Stores `values`, and noise in every other byte.
    pub fn fill(&mut self, values: Values) -> Result {
        self.ensure_room(values)?;
        self.map.paint(self.serial, values, &mut self.memory);
        self.filled = values;
        Ok(())
    }

    /// Succeeds if the buffer holds `values`, and every other byte is as the last fill left it.
    pub fn check(&self, values: Values) -> Result {
        self.ensure_room(values)?;
        let found = self.memory.bytes();
        let mut expected = Memory::new(found.len())?;
        self.map.paint(self.serial, self.filled, &mut expected);
        self.map.store(values, expected.bytes_mut(), Some(found));
        if found == expected.bytes() { Ok(()) } else { Err(self.first_fault(values, expected.bytes())) }
    }

    fn first_fault(&self, values: Values, expected: &[u8]) -> Error {
        let (found, object) = (self.memory.bytes(), self.description.to_string_lossy());
        for (index, (basic, bytes)) in self.map.elements().enumerate() {
            let data = bytes.clone().filter(|place| basic.holds(place - bytes.start));
            if data.clone().any(|place| found[place] != expected[place]) {
                let hex = |memory: &[u8]| String::from_iter(data.clone().map(|place| format!("{:02x}", memory[place])));
                let (name, offset, found, expected) =
                    (basic.name(), self.offset_of(bytes.start), hex(found), hex(expected));
                let wanted =
                    if index < values.elements { format!("value {}", values.at(index)) } else { "untouched".into() };
                let error = error!(
                    WrongElement,
                    "element {index} ({name} at byte {offset}) holds {found}, not {expected} ({wanted}), in {object}"
                );
                return Error { element: Some(index), ..error };
            }
        }
        let place = iter::zip(found, expected).position(|(found, expected)| found != expected).expect("they differ");
        let (offset, found, expected) = (self.offset_of(place), found[place], expected[place]);
        error!(TouchedGap, "the gap at byte {offset} holds {found:02x}, not {expected:02x}, in {object}")
    }
}
