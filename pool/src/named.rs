//! The layouts that have a name: a constructor and a shape.

use std::ffi::{CStr, CString};
use std::sync::LazyLock;

use crate::array::{Order, Slice};
use crate::datatype::{Datatype, Unit};
use crate::error::{Result, collect};
use crate::pool::{Member, divisors};

#[derive(Clone, Copy)]
pub enum Layout {
    Basic,
    Contiguous,
    Blocks(Form, Shape),
}

#[derive(Clone, Copy)]
pub enum Form {
    Vector(Unit),
    Indexed(Unit),
    IndexedBlock(Unit),
    Subarray(Order),
}

#[derive(Clone, Copy)]
pub enum Shape {
    Plain,
    LargeBlock,
    LargeCount,
    LargeStride,
}

const FORMS: [(&str, Form); 8] = [
    ("vector", Form::Vector(Unit::Extents)),
    ("hvector", Form::Vector(Unit::Bytes)),
    ("indexed", Form::Indexed(Unit::Extents)),
    ("hindexed", Form::Indexed(Unit::Bytes)),
    ("indexed-block", Form::IndexedBlock(Unit::Extents)),
    ("hindexed-block", Form::IndexedBlock(Unit::Bytes)),
    ("subarray-c", Form::Subarray(Order::C)),
    ("subarray-fortran", Form::Subarray(Order::Fortran)),
];

const SHAPES: [(&str, Shape); 4] = [
    ("", Shape::Plain),
    ("/large-block", Shape::LargeBlock),
    ("/large-count", Shape::LargeCount),
    ("/large-stride", Shape::LargeStride),
];

static LAYOUTS: LazyLock<Vec<(CString, Layout)>> = LazyLock::new(|| {
    let shaped = FORMS.into_iter().flat_map(|(name, form)| {
        SHAPES.map(|(suffix, shape)| {
            (CString::new([name, suffix].concat()).expect("no name holds a NUL"), Layout::Blocks(form, shape))
        })
    });
    [(c"basic".into(), Layout::Basic), (c"contiguous".into(), Layout::Contiguous)].into_iter().chain(shaped).collect()
});

pub fn layout_names() -> impl Iterator<Item = &'static CStr> {
    LAYOUTS.iter().map(|(name, _)| name.as_c_str())
}

impl Layout {
    pub fn named(name: &str) -> Option<Self> {
        LAYOUTS.iter().find(|(known, _)| known.as_bytes() == name.as_bytes()).map(|&(_, layout)| layout)
    }

    /// A datatype and its count.
    pub fn build(self, members: &[Member]) -> Result<(Datatype, i64)> {
        if let [member] = members {
            return self.build_member(member);
        }
        let built = members.iter().map(|member| self.build_member(member)).collect::<Result<Vec<_>>>()?;
        let gap = matches!(self, Self::Blocks(..)).into();
        Ok((Datatype::structure(&built, &Vec::from_iter(0..built.len()), gap)?, 1))
    }

    fn build_member(self, &Member { basic, count }: &Member) -> Result<(Datatype, i64)> {
        let element = Datatype::basic(basic);
        match self {
            Self::Basic => Ok((element, count)),
            Self::Blocks(form, shape) if count > 0 => Ok((form.build(&element, shape.grid(count, element.extent))?, 1)),
            // MPI has no empty subarray.
            _ => Ok((element.contiguous(count)?, 1)),
        }
    }
}

/// Equal blocks with a gap after each, counted in elements.
struct Grid {
    blocks: i64,
    length: i64,
    gap: i64,
}

/// The least factor above 1, or 1 for a prime.
fn least_factor(count: i64) -> i64 {
    divisors(count).into_iter().find(|&divisor| 1 < divisor && divisor < count).unwrap_or(1)
}

impl Shape {
    fn grid(self, count: i64, extent: i64) -> Grid {
        const PAGE: i64 = 4096;
        const MOST_PAGES: i64 = 16;
        let (blocks, gap) = match self {
            Self::Plain => (count, 1),
            Self::LargeBlock => (least_factor(count), 1),
            Self::LargeCount => (count / least_factor(count), 1),
            Self::LargeStride => ((2..=MOST_PAGES).rfind(|blocks| count % blocks == 0).unwrap_or(1), PAGE / extent + 1),
        };
        Grid { blocks, length: count / blocks, gap }
    }
}

impl Form {
    fn build(self, element: &Datatype, Grid { blocks, length, gap }: Grid) -> Result<Datatype> {
        // In bytes, the stride is no multiple of the extent, where alignment allows.
        let stride = |elements: i64, unit| match unit {
            Unit::Extents => elements,
            Unit::Bytes => elements * element.extent + element.alignment,
        };
        // The square root keeps the list from being a vector. In bytes, it runs downwards.
        let displacements = |elements: i64, unit| {
            let place = |block: i64| match unit {
                Unit::Extents => block * elements + block.isqrt(),
                Unit::Bytes => -(block * stride(elements, unit) + block.isqrt() * element.extent),
            };
            collect(blocks as usize, (0..blocks).map(place))
        };
        match self {
            Self::Vector(unit) => element.vector(blocks, length, stride(length + gap, unit), unit),
            Self::IndexedBlock(unit) => element.indexed_block(length, &displacements(length + gap, unit)?, unit),
            Self::Indexed(unit) => {
                // Of each three blocks, the first takes an element from the last.
                let lengths = (0..blocks).map(|block| length + if block < blocks / 3 * 3 { 1 - block % 3 } else { 0 });
                element.indexed(&collect(blocks as usize, lengths)?, &displacements(length + 1 + gap, unit)?, unit)
            }
            Self::Subarray(order) => {
                let planes = least_factor(blocks);
                let slices = [(planes, 1), (blocks / planes, 1), (length, gap)];
                element.subarray(&slices.map(|(length, gap)| Slice { size: length + gap, length, start: 1 }), order)
            }
        }
    }
}
