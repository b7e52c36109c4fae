//! MPI's constructors. Each makes the datatype, and works out from the same arguments where its elements lie.

use std::ffi::c_int;
use std::fmt::Display;
use std::ops::Range;

use mpi_sys::MPI_Aint;

use crate::Basic;
use crate::error::{Result, collect};
use crate::mpi::{Handle, construct};

pub struct Datatype {
    pub handle: Handle,
    /// Of each element, in bytes and in the order of the signature.
    pub offsets: Vec<i64>,
    /// Holds every element.
    pub bounds: Range<i64>,
    /// The MPI's own, since releases round it differently.
    pub extent: i64,
    pub alignment: i64,
    /// The constructor calls.
    pub text: String,
}

/// What a stride or a displacement counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Extents,
    Bytes,
}

/// `length` consecutive copies of a type, from a displacement in bytes.
pub struct Block<'a> {
    pub datatype: &'a Datatype,
    pub length: i64,
    pub displacement: i64,
}

/// The pool's limits keep every count well inside an `int`.
pub fn int(value: impl TryInto<c_int>) -> c_int {
    value.try_into().ok().expect("the count fits an int")
}

pub fn ints(values: &[i64]) -> Result<Vec<c_int>> {
    collect(values.len(), values.iter().map(|&value| int(value)))
}

fn addresses(bytes: &[i64]) -> *const MPI_Aint {
    const { assert!(size_of::<MPI_Aint>() == size_of::<i64>()) };
    bytes.as_ptr().cast()
}

/// The start of a list, for [`Datatype::text`].
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    format!("{{{}{}}}", shown.join(", "), if items.next().is_some() { ", ..." } else { "" })
}

impl Datatype {
    pub fn basic(basic: &Basic) -> Self {
        let (handle, extent) = (Handle { raw: basic.handle, owned: false }, basic.extent as i64);
        let (alignment, text) = (basic.alignment as i64, basic.name().to_owned());
        Self { handle, offsets: vec![0], bounds: 0..extent, extent, alignment, text }
    }

    /// The type map of every constructor is a list of blocks.
    pub fn from_blocks<'a>(
        handle: Handle,
        text: String,
        blocks: impl Iterator<Item = Block<'a>> + Clone,
    ) -> Result<Self> {
        let elements = blocks.clone().map(|block| block.length as usize * block.datatype.offsets.len()).sum();
        let (mut offsets, mut low, mut high, mut alignment) = (collect(elements, [])?, i64::MAX, i64::MIN, 1);
        for Block { datatype, length, displacement } in blocks.filter(|block| !block.datatype.offsets.is_empty()) {
            alignment = alignment.max(datatype.alignment);
            for origin in (0..length).map(|copy| displacement + copy * datatype.extent) {
                offsets.extend(datatype.offsets.iter().map(|offset| origin + offset));
                (low, high) = (low.min(origin + datatype.bounds.start), high.max(origin + datatype.bounds.end));
            }
        }
        let bounds = if offsets.is_empty() { 0..0 } else { low..high };
        Ok(Self { extent: handle.extent()?, handle, offsets, bounds, alignment, text })
    }

    pub fn block(&self, length: i64, displacement: i64) -> Block<'_> {
        Block { datatype: self, length, displacement }
    }

    /// The least aligned distance at which copies are sure not to overlap.
    pub fn span(&self) -> i64 {
        align(self.bounds.end - self.bounds.start, self.alignment)
    }

    /// The prefix of the constructor's name, and the bytes in a unit.
    fn measure(&self, unit: Unit) -> (&'static str, i64) {
        match unit {
            Unit::Extents => ("", self.extent),
            Unit::Bytes => ("h", 1),
        }
    }

    fn repeat(&self, handle: Handle, text: String, count: i64) -> Result<Self> {
        Self::from_blocks(handle, text, (0..1).map(|_| self.block(count, 0)))
    }

    pub fn dup(&self) -> Result<Self> {
        self.repeat(construct!(MPI_Type_dup(self.handle.raw))?, format!("dup({})", self.text), 1)
    }

    pub fn resized(&self, lower_bound: i64, extent: i64) -> Result<Self> {
        let handle = construct!(MPI_Type_create_resized(self.handle.raw, lower_bound as MPI_Aint, extent as MPI_Aint))?;
        self.repeat(handle, format!("resized({}, {lower_bound}, {extent})", self.text), 1)
    }

    pub fn contiguous(&self, count: i64) -> Result<Self> {
        let handle = construct!(MPI_Type_contiguous(int(count), self.handle.raw))?;
        self.repeat(handle, format!("contiguous({count}, {})", self.text), count)
    }

    pub fn vector(&self, count: i64, length: i64, stride: i64, unit: Unit) -> Result<Self> {
        let (old, (h, bytes)) = (self.handle.raw, self.measure(unit));
        let handle = match unit {
            Unit::Extents => construct!(MPI_Type_vector(int(count), int(length), int(stride), old)),
            Unit::Bytes => construct!(MPI_Type_create_hvector(int(count), int(length), stride as MPI_Aint, old)),
        }?;
        let text = format!("{h}vector({count}, {length}, {stride}, {})", self.text);
        Self::from_blocks(handle, text, (0..count).map(|block| self.block(length, block * stride * bytes)))
    }

    pub fn indexed(&self, lengths: &[i64], displacements: &[i64], unit: Unit) -> Result<Self> {
        assert_eq!(lengths.len(), displacements.len());
        let (old, (h, bytes), count, narrow) =
            (self.handle.raw, self.measure(unit), int(lengths.len()), ints(lengths)?);
        let handle = match unit {
            Unit::Extents => construct!(MPI_Type_indexed(count, narrow.as_ptr(), ints(displacements)?.as_ptr(), old)),
            Unit::Bytes => construct!(MPI_Type_create_hindexed(count, narrow.as_ptr(), addresses(displacements), old)),
        }?;
        let text = format!("{h}indexed({count}, {}, {}, {})", list(lengths), list(displacements), self.text);
        let blocks = lengths.iter().zip(displacements).map(|(&length, at)| self.block(length, at * bytes));
        Self::from_blocks(handle, text, blocks)
    }

    pub fn indexed_block(&self, length: i64, displacements: &[i64], unit: Unit) -> Result<Self> {
        let (old, (h, bytes), count) = (self.handle.raw, self.measure(unit), int(displacements.len()));
        let handle = match unit {
            Unit::Extents => {
                construct!(MPI_Type_create_indexed_block(count, int(length), ints(displacements)?.as_ptr(), old))
            }
            Unit::Bytes => {
                construct!(MPI_Type_create_hindexed_block(count, int(length), addresses(displacements), old))
            }
        }?;
        let text = format!("{h}indexed_block({count}, {length}, {}, {})", list(displacements), self.text);
        Self::from_blocks(handle, text, displacements.iter().map(|at| self.block(length, at * bytes)))
    }

    /// A struct of `(type, length)` members, which lie in memory in `order`, each `gap` alignments past the last.
    pub fn structure(members: &[(Self, i64)], order: &[usize], gap: i64) -> Result<Self> {
        let (mut displacements, mut end) = (vec![0; members.len()], 0);
        for &index in order {
            let (datatype, length) = &members[index];
            let reach = (length - 1).max(0) * datatype.extent;
            let start = end + gap * datatype.alignment;
            displacements[index] = align(start - datatype.bounds.start - reach.min(0), datatype.alignment);
            end = displacements[index] + datatype.bounds.end + reach.max(0);
        }
        let lengths: Vec<_> = members.iter().map(|&(_, length)| int(length)).collect();
        let types: Vec<_> = members.iter().map(|(datatype, _)| datatype.handle.raw).collect();
        let count = int(members.len());
        let handle =
            construct!(MPI_Type_create_struct(count, lengths.as_ptr(), addresses(&displacements), types.as_ptr()))?;
        let names = list(members.iter().map(|(datatype, _)| &datatype.text));
        let text = format!("struct({count}, {}, {}, {names})", list(&lengths), list(&displacements));
        let blocks = members.iter().zip(&displacements).map(|((datatype, length), &at)| datatype.block(*length, at));
        Self::from_blocks(handle, text, blocks)
    }
}

/// Rounds up, also below zero.
pub fn align(bytes: i64, alignment: i64) -> i64 {
    bytes + (-bytes).rem_euclid(alignment)
}
