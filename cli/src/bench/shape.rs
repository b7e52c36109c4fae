//! The one description of a case, from which both its MPI datatype and its hand loop are made.

use std::rc::Rc;

/// In the order of `sfpack_bench_basics` in handles.c.
#[derive(Clone, Copy)]
pub enum Basic {
    Byte,
    Char,
    Int,
    Long,
    Float,
    Double,
    Complex,
    ShortInt,
    LongInt,
    DoubleInt,
    LongDoubleInt,
}

impl Basic {
    /// The bytes of the value, and whether an `int` follows it.
    pub fn parts(self) -> (usize, bool) {
        match self {
            Self::Byte | Self::Char => (1, false),
            Self::Int | Self::Float => (4, false),
            Self::Long | Self::Double => (8, false),
            Self::Complex => (16, false),
            Self::ShortInt => (2, true),
            Self::LongInt | Self::DoubleInt => (8, true),
            Self::LongDoubleInt => (16, true),
        }
    }
}

/// MPI's constructors. No offset or stride is negative.
#[derive(Clone)]
pub enum Shape {
    Basic(Basic),
    Contiguous {
        count: usize,
        of: Box<Shape>,
    },
    Vector {
        count: usize,
        block: usize,
        stride: usize,
        of: Box<Shape>,
    },
    Hvector {
        count: usize,
        stride_bytes: usize,
        of: Box<Shape>,
    },
    /// Each block is a length and a displacement.
    Indexed {
        blocks: Vec<(usize, usize)>,
        of: Box<Shape>,
    },
    /// The displacements are known only at run time, so a case has at most one such list.
    IndexedBlock {
        indices: Rc<[i32]>,
        of: Box<Shape>,
    },
    /// In C order.
    Subarray {
        sizes: Vec<usize>,
        subsizes: Vec<usize>,
        starts: Vec<usize>,
        of: Box<Shape>,
    },
    Struct(Vec<Field>),
    Resized {
        extent: usize,
        of: Box<Shape>,
    },
}

#[derive(Clone)]
pub struct Field {
    pub count: usize,
    pub offset: usize,
    pub of: Shape,
}

impl From<Basic> for Shape {
    fn from(basic: Basic) -> Self {
        Self::Basic(basic)
    }
}

impl From<Basic> for Box<Shape> {
    fn from(basic: Basic) -> Self {
        Box::new(basic.into())
    }
}

impl Shape {
    pub fn resized(self, extent: usize) -> Self {
        Self::Resized { extent, of: self.into() }
    }

    /// The distance between copies, for the shapes that the cases repeat.
    pub fn extent(&self) -> usize {
        match self {
            Self::Basic(basic) => match basic.parts() {
                (value, false) => value,
                (value, true) => 2 * value.max(4),
            },
            Self::Contiguous { count, of } => count * of.extent(),
            Self::Vector { count, block, stride, of } => ((count - 1) * stride + block) * of.extent(),
            Self::Resized { extent, .. } => *extent,
            _ => unreachable!("resize this shape before repeating it"),
        }
    }
}

/// What one call moves.
pub struct Message {
    pub shape: Shape,
    pub count: usize,
    /// The datatype holds addresses, and the buffer is `MPI_BOTTOM`. The shape is then a struct.
    pub absolute: bool,
}
