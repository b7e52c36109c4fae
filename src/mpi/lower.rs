//! MPI's type-map rules: every constructor in terms of shifts, loops and concatenation.

use std::ffi::c_int;

use super::contents::Combiner;
use super::{Basic, Description};
use crate::error::{Error, Result, error};
use crate::layout::MAX_BYTES;
use crate::memory;

#[repr(C)]
struct ArrayConstants {
    order_c: c_int,
    distribute_block: c_int,
    distribute_cyclic: c_int,
    default_argument: c_int,
}

unsafe extern "C" {
    safe static sfpack_shim_arrays: ArrayConstants;
}

pub(super) fn too_large() -> Error {
    error!(Overflow, "the datatype's size or displacements exceed 2^60 bytes")
}

/// `count` times `step` bytes, within the limit.
pub(super) fn bytes(count: i64, step: isize) -> Result<isize> {
    (count as isize).checked_mul(step).filter(|bytes| bytes.unsigned_abs() <= MAX_BYTES).ok_or_else(too_large)
}

/// A way to represent type maps.
pub(super) trait TypeMaps {
    type Map: Clone;

    fn basic(&self, basic: &Basic) -> Result<Self::Map>;
    fn shifted(&self, map: Self::Map, offset: isize) -> Result<Self::Map>;
    fn repeated(&self, map: Self::Map, count: i64, stride: isize) -> Result<Self::Map>;
    fn concatenated(&self, maps: Vec<Self::Map>) -> Result<Self::Map>;

    /// At each of the `offsets`, a block of copies of `map`, `extent` apart. The `lengths` are one
    /// for all blocks, or one for each.
    fn blocks(&self, map: Self::Map, extent: isize, lengths: &[i64], offsets: &[isize]) -> Result<Self::Map> {
        self.blocks_one_by_one(map, extent, lengths, offsets)
    }

    fn blocks_one_by_one(
        &self,
        map: Self::Map,
        extent: isize,
        lengths: &[i64],
        offsets: &[isize],
    ) -> Result<Self::Map> {
        let mut blocks = memory::with_capacity(offsets.len());
        for (&offset, &length) in offsets.iter().zip(lengths.iter().cycle()) {
            blocks.push(self.shifted(self.repeated(map.clone(), length, extent)?, offset)?);
        }
        self.concatenated(blocks)
    }

    /// A pair as its two members, and any other type as itself.
    fn members(&self, basic: &Basic) -> Result<Self::Map> {
        let Some(members) = &basic.members else { return self.basic(basic) };
        let placed = members.iter().map(|(offset, member)| self.shifted(self.basic(member)?, *offset));
        self.concatenated(placed.collect::<Result<_>>()?)
    }

    fn predefined(&self, basic: &Basic) -> Result<Self::Map> {
        self.members(basic)
    }

    fn lower(&self, description: &Description) -> Result<Self::Map> {
        if description.size == 0 {
            return self.concatenated(Vec::new());
        }
        if let Some(basic) = description.basic() {
            return self.predefined(basic);
        }
        let (combiner, arguments) = (description.combiner, description.arguments.as_slice());
        if combiner == Combiner::Struct {
            return lower_struct(self, description);
        }
        let (child, extent) = (self.lower(&description.children[0])?, description.children[0].extent);
        let displacement_unit = match combiner {
            Combiner::Vector | Combiner::Indexed | Combiner::IndexedBlock => extent,
            _ => 1,
        };
        match (combiner, arguments) {
            (Combiner::Contiguous, &[count]) => self.repeated(child, count, extent),
            (Combiner::Vector | Combiner::Hvector, &[count, length, stride]) => {
                let stride = if count > 1 { bytes(stride, displacement_unit)? } else { 0 };
                self.repeated(self.repeated(child, length, extent)?, count, stride)
            }
            (
                Combiner::Indexed | Combiner::Hindexed | Combiner::IndexedBlock | Combiner::HindexedBlock,
                [count, lists @ ..],
            ) => {
                let (lengths, displacements) = lists.split_at(lists.len() - *count as usize);
                let mut offsets = memory::with_capacity(displacements.len());
                for &displacement in displacements {
                    offsets.push(bytes(displacement, displacement_unit)?);
                }
                self.blocks(child, extent, lengths, &offsets)
            }
            (Combiner::Subarray, [dimensions, lists @ .., order]) => {
                let argument = |list: usize, axis: usize| lists[list * *dimensions as usize + axis];
                lower_array(child, extent, &lists[..*dimensions as usize], *order, |map, axis, step| {
                    self.shifted(self.repeated(map, argument(1, axis), step)?, bytes(argument(2, axis), step)?)
                })
            }
            (Combiner::Darray, [_, rank, dimensions, lists @ .., order]) => {
                let list = |which: usize| &lists[which * *dimensions as usize..][..*dimensions as usize];
                let (sizes, distributions, block_arguments, processes) = (list(0), list(1), list(2), list(3));
                lower_array(child, extent, sizes, *order, |map, axis, step| {
                    // The process grid is always in C order.
                    let coordinate = rank / processes[axis + 1..].iter().product::<i64>() % processes[axis];
                    let share = Share::new(
                        sizes[axis],
                        distributions[axis],
                        block_arguments[axis],
                        processes[axis],
                        coordinate,
                    );
                    share.lower(self, map, step)
                })
            }
            (Combiner::Dup | Combiner::Resized, _) => Ok(child),
            _ => Err(error!(Mpi, "MPI gave {} arguments for the combiner {combiner:?}", arguments.len())),
        }
    }
}

fn lower_struct<T: TypeMaps + ?Sized>(maps: &T, description: &Description) -> Result<T::Map> {
    let (lengths, displacements) = description.arguments[1..].split_at(description.children.len());
    let (mut parts, mut done) = (Vec::new(), 0);
    for same in description.children.chunk_by(|a, b| a.extent == b.extent && a.matches(b)) {
        let mut offsets = memory::with_capacity(same.len());
        for &displacement in &displacements[done..][..same.len()] {
            offsets.push(bytes(displacement, 1)?);
        }
        let blocks = maps.blocks(maps.lower(&same[0])?, same[0].extent, &lengths[done..][..same.len()], &offsets)?;
        memory::push(&mut parts, blocks);
        done += same.len();
    }
    maps.concatenated(parts)
}

/// Applies `select(map, axis, step)` to each axis of an array of `sizes`, fastest first.
fn lower_array<Map>(
    mut map: Map,
    mut step: isize,
    sizes: &[i64],
    order: i64,
    select: impl Fn(Map, usize, isize) -> Result<Map>,
) -> Result<Map> {
    for i in 0..sizes.len() {
        let axis = if order == sfpack_shim_arrays.order_c.into() { sizes.len() - 1 - i } else { i };
        map = select(map, axis, step)?;
        step = bytes(sizes[axis], step)?;
    }
    Ok(map)
}

/// One process's share of an axis: from `start` on, `block` elements in every `cycle`, up to `size`.
struct Share {
    start: i64,
    block: i64,
    cycle: i64,
    size: i64,
}

impl Share {
    fn new(size: i64, distribution: i64, argument: i64, processes: i64, coordinate: i64) -> Self {
        let constants = &sfpack_shim_arrays;
        let chosen = (argument != constants.default_argument.into()).then_some(argument);
        let block = if distribution == constants.distribute_block.into() {
            chosen.unwrap_or((size + processes - 1) / processes)
        } else if distribution == constants.distribute_cyclic.into() {
            chosen.unwrap_or(1)
        } else {
            return Self { start: 0, block: size, cycle: size, size };
        };
        Self { start: block * coordinate, block, cycle: block * processes, size }
    }

    fn lower<T: TypeMaps + ?Sized>(&self, maps: &T, map: T::Map, step: isize) -> Result<T::Map> {
        let available = (self.size - self.start).max(0);
        let (cycles, rest) = (available / self.cycle, (available % self.cycle).min(self.block));
        let (cycles, rest) = if rest == self.block { (cycles + 1, 0) } else { (cycles, rest) };
        let whole = maps.repeated(maps.repeated(map.clone(), self.block, step)?, cycles, bytes(self.cycle, step)?)?;
        let partial = maps.shifted(maps.repeated(map, rest, step)?, bytes(cycles * self.cycle, step)?)?;
        maps.shifted(maps.concatenated(vec![whole, partial])?, bytes(self.start, step)?)
    }
}
