//! A layout as a thread finds its way in it: levels of items, and in the innermost item one run or a table of runs.

use std::ptr::null;

use super::variant::Shape;
use super::{Context, DeviceMemory};
use crate::error::Result;
use crate::layout::{self, Layout};
use crate::memory;

/// Whatever lies deeper goes into the table of runs.
pub const MOST_LEVELS: usize = 6;

/// These three are as in `kernel.cu`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Divisor {
    value: u64,
    /// For a quotient of 32-bit numbers by one multiplication.
    inverse: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Level {
    count: Divisor,
    stride: i64,
    places: *const u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Runs {
    starts: *const u8,
    offsets: *const u8,
    buckets: *const u8,
    shift: u64,
}

impl Divisor {
    pub fn new(value: usize) -> Self {
        Self { value: value as u64, inverse: (u64::MAX / value.max(1) as u64).wrapping_add(1) }
    }
}

#[derive(Clone, Copy)]
pub struct Nest {
    pub shape: Shape,
    pub origin: isize,
    pub size: usize,
    /// Of the innermost item.
    pub item_size: usize,
    pub runs: Runs,
    pub levels: [Level; MOST_LEVELS],
    /// The unions of the bits of all lengths of runs, and of all distances between runs.
    pub length_bits: usize,
    pub place_bits: usize,
}

// SAFETY: the host never follows its addresses.
unsafe impl Send for Nest {}
// SAFETY: as above.
unsafe impl Sync for Nest {}

/// A nest with the tables that it points to.
pub struct Resident {
    pub nest: Nest,
    _tables: Vec<DeviceMemory>,
}

impl Nest {
    pub fn run(origin: isize, size: usize) -> Self {
        Self {
            shape: Shape::default(),
            origin,
            size,
            item_size: size,
            runs: Runs { starts: null(), offsets: null(), buckets: null(), shift: 0 },
            levels: [Level { count: Divisor::new(1), stride: 0, places: null() }; MOST_LEVELS],
            length_bits: size,
            place_bits: 0,
        }
    }

    /// Puts `count` of what there is so far into a new outermost level.
    fn wrap(&mut self, count: usize, stride: isize, places: *const u8) {
        self.levels[self.shape.levels] = Level { count: Divisor::new(count), stride: stride as i64, places };
        self.shape.listed_levels |= u32::from(!places.is_null()) << self.shape.levels;
        self.shape.levels += 1;
        self.size *= count;
        self.place_bits |= stride as usize;
    }

    /// The layout with each byte widened to `factor` bytes, if that needs no table.
    pub fn strided(layout: &Layout, factor: usize) -> Option<Self> {
        let mut nest = match layout.shape() {
            layout::Shape::Run => Self::run(0, layout.size() * factor),
            layout::Shape::Repeat { count, stride, item } => {
                let mut nest = Self::strided(item, factor).filter(|nest| nest.shape.levels < MOST_LEVELS)?;
                nest.wrap(*count, stride * factor as isize, null());
                nest
            }
            _ => return None,
        };
        nest.origin = layout.origin() * factor as isize;
        Some(nest)
    }
}

impl Resident {
    /// `layout` has at least one byte.
    pub fn new(context: &Context, layout: &Layout) -> Result<Self> {
        let mut tables = Vec::new();
        let mut nest = build(context, layout, MOST_LEVELS, &mut tables)?;
        nest.origin += layout.origin();
        Ok(Self { nest, _tables: tables })
    }
}

fn upload<T: Copy>(context: &Context, values: &[T], tables: &mut Vec<DeviceMemory>) -> Result<*const u8> {
    let table = DeviceMemory::holding(context, values)?;
    let address = table.address;
    tables.push(table);
    Ok(address)
}

/// The nest of `layout` moved to origin 0, in up to `levels` levels.
fn build(context: &Context, layout: &Layout, levels: usize, tables: &mut Vec<DeviceMemory>) -> Result<Nest> {
    Ok(match layout.shape() {
        layout::Shape::Run => Nest::run(0, layout.size()),
        layout::Shape::Repeat { count, stride, item } if levels > 0 => {
            let mut nest = build(context, item, levels - 1, tables)?;
            nest.wrap(*count, *stride, null());
            nest
        }
        layout::Shape::Indexed { indices, scale, item } if levels > 0 => {
            let mut nest = build(context, item, levels - 1, tables)?;
            nest.wrap(indices.len(), *scale, upload(context, indices, tables)?);
            nest.origin -= indices[0] as isize * scale;
            nest
        }
        _ => {
            let (runs, size, mut end) = (layout.clone().at(0).to_runs(), layout.size(), 0);
            let starts = memory::collect(runs.iter().map(|run| {
                end += run.len;
                end - run.len
            }));
            // About one run for each bucket.
            let shift = (size / runs.len()).ilog2();
            let run_at = |bucket: usize| starts.partition_point(|&start| start <= bucket << shift) - 1;
            let buckets = memory::collect((0..(size >> shift) + 2).map(run_at));
            let offsets = memory::collect(runs.iter().map(|run| run.offset));
            Nest {
                shape: Shape { has_runs: true, ..Shape::default() },
                runs: Runs {
                    starts: upload(context, &starts, tables)?,
                    offsets: upload(context, &offsets, tables)?,
                    buckets: upload(context, &buckets, tables)?,
                    shift: shift.into(),
                },
                length_bits: runs.iter().fold(0, |bits, run| bits | run.len),
                place_bits: runs.iter().fold(0, |bits, run| bits | run.offset as usize),
                ..Nest::run(0, size)
            }
        }
    })
}
