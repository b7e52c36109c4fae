//! The predefined types: what each holds, and where.

use super::contents::Combiner;
use super::{Datatype, MPI_Datatype};
use crate::error::Result;
use crate::kernel::{Integer, Real, Scalar};

/// As `enum kind` in `shim.c`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
#[expect(dead_code, reason = "some variants come only from C")]
enum Kind {
    Byte,
    Bool,
    Logical,
    Signed,
    Unsigned,
    Real,
    Extended,
    Complex,
    ExtendedComplex,
    Pair,
}

#[repr(C)]
struct Named {
    handle: MPI_Datatype,
    kind: Kind,
    members: [MPI_Datatype; 2],
}

unsafe extern "C" {
    safe fn sfpack_shim_named(handle: MPI_Datatype) -> Option<&'static Named>;
    safe static sfpack_shim_byte: MPI_Datatype;
    safe static sfpack_shim_packed: MPI_Datatype;
}

#[inline]
pub fn packed_handle() -> MPI_Datatype {
    sfpack_shim_packed
}

pub fn byte_handle() -> MPI_Datatype {
    sfpack_shim_byte
}

#[derive(Clone, Debug)]
pub struct Basic {
    pub handle: MPI_Datatype,
    pub scalar: Scalar,
    pub size: usize,
    pub alignment: usize,
    /// The value and the index of a pair, each with its offset.
    pub members: Option<Box<[(isize, Basic); 2]>>,
}

// SAFETY: the handle of a predefined type is only a name, which any thread may hold.
unsafe impl Send for Basic {}
// SAFETY: as above.
unsafe impl Sync for Basic {}

impl Basic {
    /// The predefined type `handle` of `size` bytes, which `combiner` made from `arguments`.
    pub(super) fn new(handle: MPI_Datatype, size: usize, combiner: Combiner, arguments: &[i64]) -> Result<Self> {
        // Fortran picks the smallest kind that is precise enough, and x87's has 18 digits.
        let is_extended = |part: usize| part == 16 && cfg!(target_arch = "x86_64") && arguments[0] <= 18;
        let kind = match (combiner, sfpack_shim_named(handle)) {
            (Combiner::F90Integer, _) => Some(Kind::Signed),
            (Combiner::F90Real, _) => Some(if is_extended(size) { Kind::Extended } else { Kind::Real }),
            (Combiner::F90Complex, _) => {
                Some(if is_extended(size / 2) { Kind::ExtendedComplex } else { Kind::Complex })
            }
            (_, Some(Named { kind: Kind::Pair, members, .. })) => return Self::pair(handle, *members),
            (_, named) => named.map(|named| named.kind),
        };
        let scalar = kind.and_then(|kind| scalar_of(kind, size)).unwrap_or(Scalar::Opaque);
        let part = if matches!(scalar, Scalar::Complex(_)) { size / 2 } else { size };
        Ok(Self { handle, scalar, size, alignment: 1 << (part.max(1) | 16).trailing_zeros(), members: None })
    }

    fn pair(handle: MPI_Datatype, members: [MPI_Datatype; 2]) -> Result<Self> {
        let member = |handle| Datatype::with(handle, |member| Ok(member.description().basic().cloned()));
        let (Some(value), Some(index)) = (member(members[0])?, member(members[1])?) else {
            unreachable!("the members of a pair are predefined");
        };
        let scalar = match (value.scalar, index.scalar) {
            (Scalar::Integer(a), Scalar::Integer(b)) if a == b => Scalar::IntegerPair(a),
            (Scalar::Real(a), Scalar::Real(_)) => Scalar::RealPair(a),
            (Scalar::Real(real), Scalar::Integer(Integer::I32)) => Scalar::RealInt(real),
            (Scalar::Integer(Integer::I64), Scalar::Integer(Integer::I32)) => Scalar::LongInt,
            (Scalar::Integer(Integer::I16), Scalar::Integer(Integer::I32)) => Scalar::ShortInt,
            _ => Scalar::Opaque,
        };
        let (size, alignment) = (value.size + index.size, value.alignment.max(index.alignment));
        let index_offset = value.size.next_multiple_of(index.alignment) as isize;
        Ok(Self { handle, scalar, size, alignment, members: Some(Box::new([(0, value), (index_offset, index)])) })
    }
}

fn scalar_of(kind: Kind, size: usize) -> Option<Scalar> {
    let real = |size| match size {
        4 => Some(Real::Single),
        8 => Some(Real::Double),
        16 => Some(Real::Quad),
        _ => None,
    };
    match kind {
        Kind::Byte => Some(Scalar::Byte),
        Kind::Bool => (size == 1).then_some(Scalar::Bool),
        Kind::Logical => Integer::new(size, false).map(Scalar::Logical),
        Kind::Signed | Kind::Unsigned => Integer::new(size, kind == Kind::Signed).map(Scalar::Integer),
        Kind::Real => real(size).map(Scalar::Real),
        Kind::Complex => real(size / 2).map(Scalar::Complex),
        Kind::Extended => Some(Scalar::Real(Real::Extended)),
        Kind::ExtendedComplex => Some(Scalar::Complex(Real::Extended)),
        Kind::Pair => None,
    }
}
