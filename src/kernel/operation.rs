//! Which operations each scalar has, and the kernels for them.

use std::sync::{Mutex, PoisonError};

use super::action::*;
use super::mover::ShortIntPairs;
use super::number::{Extended, Number, Quad};
use super::{Integer, Kernels, Level, Real, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Insert,
    Add,
    Mult,
    Max,
    Min,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    BitwiseAnd,
    BitwiseOr,
    BitwiseXor,
    Maxloc,
    Minloc,
}

impl Op {
    pub const ALL: [Self; 13] = [
        Self::Insert,
        Self::Add,
        Self::Mult,
        Self::Max,
        Self::Min,
        Self::LogicalAnd,
        Self::LogicalOr,
        Self::LogicalXor,
        Self::BitwiseAnd,
        Self::BitwiseOr,
        Self::BitwiseXor,
        Self::Maxloc,
        Self::Minloc,
    ];

    pub fn mpi_name(self) -> &'static str {
        [
            "MPI_REPLACE",
            "MPI_SUM",
            "MPI_PROD",
            "MPI_MAX",
            "MPI_MIN",
            "MPI_LAND",
            "MPI_LOR",
            "MPI_LXOR",
            "MPI_BAND",
            "MPI_BOR",
            "MPI_BXOR",
            "MPI_MAXLOC",
            "MPI_MINLOC",
        ][self as usize]
    }
}

/// The tables for unpacking and for fetching with one operation.
type Directions = [Kernels; 2];

/// Every kernel for one scalar at one level.
pub struct Operations {
    pub level: Level,
    pub scalar: Scalar,
    pub pack: Kernels,
    insert: Directions,
    reductions: [Option<Box<Directions>>; Op::ALL.len()],
}

impl Operations {
    /// The tables for `scalar`, at `level` or the best that this CPU runs if that is lower.
    pub fn of(scalar: Scalar, level: Level) -> &'static Self {
        static BUILT: Mutex<Vec<&'static Operations>> = Mutex::new(Vec::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        let level = level.min(Level::best());
        if let Some(found) = built.iter().find(|built| built.scalar == scalar && built.level == level) {
            return found;
        }
        let operations = Box::leak(Box::new(Self {
            level,
            scalar,
            pack: Kernels::packing(level),
            insert: [Kernels::tuned::<Scatter>(level), Kernels::tuned::<Swap>(level)],
            reductions: Op::ALL.map(|op| reduction(scalar, op, level).map(Box::new)),
        }));
        built.push(operations);
        operations
    }

    /// The kernels that unpack by copying.
    #[inline(always)]
    pub fn insert(&self) -> &Kernels {
        &self.insert[0]
    }

    /// The kernels that unpack or `fetch` with `op`, if the scalar has it.
    #[inline(always)]
    pub fn get(&self, op: Op, fetch: bool) -> Option<&Kernels> {
        let directions = match op {
            Op::Insert => &self.insert,
            _ => self.reductions[op as usize].as_deref()?,
        };
        Some(&directions[usize::from(fetch)])
    }
}

/// Evaluates `$body` with `$T` naming the Rust type that each variant stands for.
macro_rules! with_type {
    ($value:expr, $T:ident in [$($variant:pat => $type:ty),*] $body:expr) => {
        match $value {
            $($variant => {
                type $T = $type;
                $body
            })*
        }
    };
}
macro_rules! with_real {
    ($value:expr, $T:ident => $body:expr) => {
        with_type!($value, $T in [Real::Single => f32, Real::Double => f64, Real::Extended => Extended, Real::Quad => Quad] $body)
    };
}
macro_rules! with_integer {
    ($value:expr, $T:ident => $body:expr) => {{
        use Integer::*;
        with_type!($value, $T in [I8 => i8, I16 => i16, I32 => i32, I64 => i64, I128 => i128, U8 => u8, U16 => u16, U32 => u32, U64 => u64, U128 => u128] $body)
    }};
}
/// For operations that do not depend on the sign.
macro_rules! with_bits {
    ($value:expr, $T:ident => $body:expr) => {{
        use Integer::*;
        with_type!($value, $T in [I8 | U8 => u8, I16 | U16 => u16, I32 | U32 => u32, I64 | U64 => u64, I128 | U128 => u128] $body)
    }};
}

fn reduction(scalar: Scalar, op: Op, level: Level) -> Option<Directions> {
    const INTS: [Scalar; 2] = [Scalar::IntegerPair(Integer::I32), Scalar::IntegerCouple(Integer::I32)];
    Some(match (scalar, op) {
        (_, Op::Maxloc) if INTS.contains(&scalar) => ordering::<LocateInts<true>>(level),
        (_, Op::Minloc) if INTS.contains(&scalar) => ordering::<LocateInts<false>>(level),
        (Scalar::IntegerPair(integer) | Scalar::IntegerCouple(integer), Op::Maxloc | Op::Minloc) => {
            with_integer!(integer, T => locate::<T, T>(op))
        }
        (Scalar::RealPair(Real::Single), Op::Maxloc | Op::Minloc) => locate::<f32, f32>(op),
        (Scalar::RealPair(Real::Double), Op::Maxloc | Op::Minloc) => locate::<f64, f64>(op),
        (Scalar::RealInt(real), Op::Maxloc | Op::Minloc) => with_real!(real, T => locate::<T, i32>(op)),
        (Scalar::LongInt, Op::Maxloc | Op::Minloc) => locate::<i64, i32>(op),
        (Scalar::ShortInt, Op::Maxloc) => short_int::<true>(),
        (Scalar::ShortInt, Op::Minloc) => short_int::<false>(),

        (Scalar::Real(real) | Scalar::Complex(real), Op::Add) => with_real!(real, T => sum::<T>(level)),
        (Scalar::Real(real), Op::Mult) => with_real!(real, T => occasional::<Mult<T>>(level)),
        (Scalar::Complex(real), Op::Mult) => with_real!(real, T => scalar_only::<ComplexMult<T>>()),
        (Scalar::Real(real), Op::Max) => with_real!(real, T => occasional::<Max<T>>(level)),
        (Scalar::Real(real), Op::Min) => with_real!(real, T => occasional::<Min<T>>(level)),

        (Scalar::Logical(width), Op::LogicalAnd) => with_bits!(width, T => scalar_only::<FortranAnd<T>>()),
        (Scalar::Logical(width), Op::LogicalOr) => with_bits!(width, T => scalar_only::<FortranOr<T>>()),
        (Scalar::Logical(width), Op::LogicalXor) => with_bits!(width, T => scalar_only::<FortranXor<T>>()),
        (Scalar::Bool, Op::LogicalAnd | Op::LogicalOr | Op::LogicalXor)
        | (Scalar::Byte, Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor) => integer_reduction(Integer::U8, op, level)?,
        (Scalar::Integer(integer) | Scalar::IntegerCouple(integer), _) => integer_reduction(integer, op, level)?,
        _ => return None,
    })
}

fn integer_reduction(integer: Integer, op: Op, level: Level) -> Option<Directions> {
    Some(match op {
        Op::Add => with_bits!(integer, T => sum::<T>(level)),
        Op::Mult => with_bits!(integer, T => ordering::<Mult<T>>(level)),
        Op::Max => with_integer!(integer, T => ordering::<Max<T>>(level)),
        Op::Min => with_integer!(integer, T => ordering::<Min<T>>(level)),
        Op::LogicalAnd => with_bits!(integer, T => occasional::<LogicalAnd<T>>(level)),
        Op::LogicalOr => with_bits!(integer, T => occasional::<LogicalOr<T>>(level)),
        Op::LogicalXor => with_bits!(integer, T => occasional::<LogicalXor<T>>(level)),
        Op::BitwiseAnd => with_bits!(integer, T => occasional::<BitwiseAnd<T>>(level)),
        Op::BitwiseOr => with_bits!(integer, T => occasional::<BitwiseOr<T>>(level)),
        Op::BitwiseXor => with_bits!(integer, T => occasional::<BitwiseXor<T>>(level)),
        Op::Insert | Op::Maxloc | Op::Minloc => return None,
    })
}

fn sum<T: Number>(level: Level) -> Directions {
    if const { matches!(size_of::<T>(), 4 | 8) } {
        [Kernels::tuned::<Reduce<Add<T>, false>>(level), Kernels::tuned::<Reduce<Add<T>, true>>(level)]
    } else {
        occasional::<Add<T>>(level)
    }
}

fn occasional<C: Combine>(level: Level) -> Directions {
    let unpack = if const { size_of::<C::Lane>() < 4 } {
        Kernels::narrow::<Reduce<C, false>>(level)
    } else if const { size_of::<C::Lane>() <= 8 } {
        Kernels::vector::<Reduce<C, false>>(level)
    } else {
        Kernels::scalar::<Reduce<C, false>>()
    };
    [unpack, Kernels::scalar::<Reduce<C, true>>()]
}

/// The same for comparisons and products of integers, which SSE2 lacks for 64 bits.
fn ordering<C: Combine>(level: Level) -> Directions {
    let [unpack, fetch] = occasional::<C>(level);
    if const { cfg!(target_arch = "x86_64") && size_of::<C::Lane>() == 8 } && level == Level::Portable {
        return [Kernels::single::<Reduce<C, false>>(), fetch];
    }
    [unpack, fetch]
}

fn scalar_only<C: Combine>() -> Directions {
    [Kernels::scalar::<Reduce<C, false>>(), Kernels::scalar::<Reduce<C, true>>()]
}

fn locate<V: Number, I: Number>(op: Op) -> Directions {
    match op {
        Op::Maxloc => scalar_only::<Locate<V, I, true>>(),
        _ => scalar_only::<Locate<V, I, false>>(),
    }
}

fn short_int<const MAX: bool>() -> Directions {
    [
        Kernels::from_mover::<ShortIntPairs<Reduce<Locate<i16, i32, MAX>, false>>>(),
        Kernels::from_mover::<ShortIntPairs<Reduce<Locate<i16, i32, MAX>, true>>>(),
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn kernels_stay_within_their_budget() {
        let sizes = [1, 2, 4, 8, 16].into_iter();
        let integers = sizes.flat_map(|size| [true, false].map(|signed| Integer::new(size, signed).unwrap()));
        let reals = [Real::Single, Real::Double, Real::Extended, Real::Quad];
        let scalars = integers
            .flat_map(|integer| [Scalar::IntegerCouple(integer), Scalar::Logical(integer)])
            .chain(reals.into_iter().flat_map(|real| {
                [Scalar::Real, Scalar::Complex, Scalar::RealPair, Scalar::RealInt].map(|kind| kind(real))
            }))
            .chain([Scalar::LongInt, Scalar::ShortInt]);
        let mut addresses = HashSet::new();
        for scalar in scalars {
            let operations = Operations::of(scalar, Level::best());
            let tables = Op::ALL.into_iter().flat_map(|op| [false, true].map(|fetch| operations.get(op, fetch)));
            addresses.extend(tables.flatten().chain([&operations.pack]).flat_map(Kernels::addresses));
        }
        println!("{} kernels at one level", addresses.len());
        assert!((500..1400).contains(&addresses.len()), "{} kernels", addresses.len());
    }
}
