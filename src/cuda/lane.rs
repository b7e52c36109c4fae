//! The GPU's types and operations for each scalar, by their names in `kernel.cu`.

use crate::kernel::{Integer, Op, Real, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneType {
    Plain(&'static str),
    Complex(&'static str),
    Pair(&'static str, &'static str),
    /// A pair with a hole inside.
    ShortInt,
    /// Bytes that are only moved.
    Raw,
}

/// What one operation works on at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub(super) kind: LaneType,
    pub(super) op: &'static str,
    /// For a copy, the scalar that must not be torn; 0 if that is unknown.
    pub(super) bytes: usize,
}

/// The name and the size. Operations that do not depend on the sign take the unsigned type, which wraps.
fn integer(integer: Integer, keeps_sign: bool) -> Option<(&'static str, usize)> {
    use Integer::*;
    let (names, bytes) = match integer {
        I8 | U8 => (["u8", "i8"], 1),
        I16 | U16 => (["u16", "i16"], 2),
        I32 | U32 => (["u32", "i32"], 4),
        I64 | U64 => (["u64", "i64"], 8),
        I128 | U128 => return None,
    };
    Some((names[usize::from(keeps_sign && matches!(integer, I8 | I16 | I32 | I64))], bytes))
}

fn real(real: Real) -> Option<(&'static str, usize)> {
    match real {
        Real::Single => Some(("f32", 4)),
        Real::Double => Some(("f64", 8)),
        Real::Extended | Real::Quad => None,
    }
}

fn pair(scalar: Scalar) -> Option<(LaneType, usize)> {
    let int = ("i32", 4);
    let (value, index) = match scalar {
        Scalar::IntegerPair(both) | Scalar::IntegerCouple(both) => (integer(both, true)?, integer(both, true)?),
        Scalar::RealPair(both) => (real(both)?, real(both)?),
        Scalar::RealInt(value) => (real(value)?, int),
        Scalar::LongInt => (("i64", 8), int),
        Scalar::ShortInt => return Some((LaneType::ShortInt, 6)),
        _ => return None,
    };
    Some((LaneType::Pair(value.0, index.0), value.1 + index.1))
}

fn number(scalar: Scalar, keeps_sign: bool) -> Option<(&'static str, usize)> {
    match scalar {
        Scalar::Byte | Scalar::Bool => Some(("u8", 1)),
        Scalar::Logical(width) | Scalar::Integer(width) | Scalar::IntegerCouple(width) => integer(width, keeps_sign),
        Scalar::Real(part) | Scalar::Complex(part) => real(part),
        _ => None,
    }
}

/// For an `op` that the host has for `scalar`. `None` where the GPU has no such arithmetic.
pub fn lane_of(scalar: Scalar, op: Op) -> Option<Lane> {
    const NAMES: [&str; Op::ALL.len()] = [
        "Insert",
        "Add",
        "Mult",
        "Max",
        "Min",
        "LogicalAnd",
        "LogicalOr",
        "LogicalXor",
        "BitwiseAnd",
        "BitwiseOr",
        "BitwiseXor",
        "Maxloc",
        "Minloc",
    ];
    let (kind, bytes) = match (scalar, op) {
        (_, Op::Insert) => (LaneType::Raw, number(scalar, false).map_or(0, |number| number.1)),
        (_, Op::Maxloc | Op::Minloc) => pair(scalar)?,
        (Scalar::Complex(part), Op::Mult) => real(part).map(|(name, bytes)| (LaneType::Complex(name), 2 * bytes))?,
        _ => number(scalar, matches!(op, Op::Max | Op::Min)).map(|(name, bytes)| (LaneType::Plain(name), bytes))?,
    };
    let op = match (scalar, op) {
        (Scalar::Complex(_), Op::Mult) => "ComplexMult",
        (Scalar::Logical(_), Op::LogicalAnd) => "FortranAnd",
        (Scalar::Logical(_), Op::LogicalOr) => "FortranOr",
        (Scalar::Logical(_), Op::LogicalXor) => "FortranXor",
        _ => NAMES[op as usize],
    };
    Some(Lane { kind, op, bytes })
}
