//! Each operation on each scalar, written from the definitions and sharing nothing with the kernels.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use sfpack::kernel::{Integer, Op, Real, Scalar};

use crate::random::Random;

#[derive(Clone, Copy, Debug)]
pub enum Field {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}
use Field::{Float, Signed, Unsigned};

/// Fields are handled as their bits, zero-extended.
impl Field {
    fn size(self) -> usize {
        let (Signed(size) | Unsigned(size) | Float(size)) = self;
        size
    }

    fn real(self, bits: u128) -> f64 {
        if self.size() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
    }

    /// A double has enough digits that rounding a sum or product of singles twice does no harm.
    fn rounded(self, value: f64) -> u128 {
        if self.size() == 4 { (value as f32).to_bits().into() } else { value.to_bits().into() }
    }

    fn compare(self, u: u128, p: u128) -> Option<Ordering> {
        let unused = 128 - 8 * self.size();
        match self {
            Signed(_) => Some(((u << unused) as i128).cmp(&((p << unused) as i128))),
            Unsigned(_) => Some(u.cmp(&p)),
            Float(_) => self.real(u).partial_cmp(&self.real(p)),
        }
    }

    fn combine(self, op: Op, u: u128, p: u128) -> u128 {
        match (op, self) {
            (Op::Add, Float(_)) => self.rounded(self.real(u) + self.real(p)),
            (Op::Mult, Float(_)) => self.rounded(self.real(u) * self.real(p)),
            (Op::Add, _) => u.wrapping_add(p),
            (Op::Mult, _) => u.wrapping_mul(p),
            (Op::Max | Op::Min, _) if (self.compare(u, p) == Some(Less)) == (op == Op::Max) => p,
            (Op::Max | Op::Min, _) => u,
            (Op::LogicalAnd, _) => (u != 0 && p != 0).into(),
            (Op::LogicalOr, _) => (u != 0 || p != 0).into(),
            (Op::LogicalXor, _) => ((u != 0) != (p != 0)).into(),
            (Op::BitwiseAnd, _) => u & p,
            (Op::BitwiseOr, _) => u | p,
            (Op::BitwiseXor, _) => u ^ p,
            _ => unreachable!("{op:?} is not element-wise"),
        }
    }

    fn value(self, random: &mut Random, op: Op) -> u128 {
        let compares = !matches!(op, Op::Add | Op::Mult);
        match self {
            Float(_) if compares && random.one_in(2) => {
                self.rounded(random.pick(&[0.0, -0.0, 1.0, f64::NAN, f64::INFINITY, -f64::INFINITY]))
            }
            Float(_) => self.rounded(random.pick(&[-1.0, 1.0]) * (0.5 + random.bits() as f64 / u64::MAX as f64)),
            _ if compares && random.one_in(2) => random.within(-1..=1) as u128,
            // Products of odd numbers never settle at zero.
            _ => u128::from(random.bits()) << 64 | u128::from(random.bits()) | u128::from(op == Op::Mult),
        }
    }
}

/// A scalar of one or two fields.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub scalar: Scalar,
    first: Field,
    second: Option<Field>,
}

impl Kind {
    pub const BYTE: Self = Self { scalar: Scalar::Byte, first: Unsigned(1), second: None };

    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::BYTE];
        let mut add = |scalar, first, second| all.push(Self { scalar, first, second });
        for size in [1, 2, 4, 8, 16] {
            for (signed, field) in [(true, Signed(size)), (false, Unsigned(size))] {
                let integer = Integer::new(size, signed).unwrap();
                add(Scalar::Integer(integer), field, None);
                add(Scalar::IntegerCouple(integer), field, Some(field));
            }
        }
        for (real, field) in [(Real::Single, Float(4)), (Real::Double, Float(8))] {
            add(Scalar::Real(real), field, None);
            add(Scalar::Complex(real), field, Some(field));
            add(Scalar::RealPair(real), field, Some(field));
            add(Scalar::RealInt(real), field, Some(Signed(4)));
        }
        add(Scalar::IntegerPair(Integer::I32), Signed(4), Some(Signed(4)));
        add(Scalar::LongInt, Signed(8), Some(Signed(4)));
        add(Scalar::ShortInt, Signed(2), Some(Signed(4)));
        all
    }

    /// The scalars of one field that have sums.
    pub fn numbers() -> Vec<Self> {
        Self::all().into_iter().filter(|kind| kind.second.is_none() && kind.has(Op::Add)).collect()
    }

    pub fn has(self, op: Op) -> bool {
        let locates = matches!(op, Op::Maxloc | Op::Minloc);
        op == Op::Insert
            || match self.scalar {
                Scalar::Byte => matches!(op, Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor),
                Scalar::Integer(_) => !locates,
                Scalar::IntegerCouple(_) => true,
                Scalar::Real(_) => matches!(op, Op::Add | Op::Mult | Op::Max | Op::Min),
                Scalar::Complex(_) => matches!(op, Op::Add | Op::Mult),
                _ => locates,
            }
    }

    /// The bytes from the first field to the end of the last.
    pub fn size(self) -> usize {
        self.second.map_or(self.first.size(), |second| self.first.size().max(second.size()) + second.size())
    }

    /// The size with C's padding.
    pub fn extent(self) -> usize {
        self.size().next_multiple_of(self.first.size())
    }

    pub fn read(self, bytes: &[u8]) -> [u128; 2] {
        let field = |bytes: &[u8]| {
            let mut wide = [0; 16];
            wide[..bytes.len()].copy_from_slice(bytes);
            u128::from_le_bytes(wide)
        };
        let second = self.second.map_or(0, |second| field(&bytes[self.size() - second.size()..self.size()]));
        [field(&bytes[..self.first.size()]), second]
    }

    pub fn write(self, bytes: &mut [u8], value: [u128; 2]) {
        bytes[..self.first.size()].copy_from_slice(&value[0].to_le_bytes()[..self.first.size()]);
        if let Some(second) = self.second {
            bytes[self.size() - second.size()..self.size()].copy_from_slice(&value[1].to_le_bytes()[..second.size()]);
        }
    }

    pub fn value(self, random: &mut Random, op: Op) -> [u128; 2] {
        if matches!(self.scalar, Scalar::Complex(_)) {
            // On the unit circle long products stay finite; the C tests cover infinities.
            let (sine, cosine) = (random.below(1 << 30) as f64).sin_cos();
            return [cosine, sine].map(|part| self.first.rounded(part));
        }
        [self.first.value(random, op), self.second.map_or(0, |second| second.value(random, op))]
    }

    pub fn combine(self, op: Op, u: [u128; 2], p: [u128; 2]) -> [u128; 2] {
        let field = self.first;
        match (op, self.second) {
            (Op::Insert, _) => p,
            (Op::Maxloc | Op::Minloc, Some(index)) => match (field.compare(p[0], u[0]), op) {
                (Some(Greater), Op::Maxloc) | (Some(Less), Op::Minloc) => p,
                (Some(Equal), _) if index.compare(p[1], u[1]) == Some(Less) => [u[0], p[1]],
                _ => u,
            },
            (Op::Mult, _) if matches!(self.scalar, Scalar::Complex(_)) => {
                let product = |i: usize, j: usize| field.real(field.combine(Op::Mult, u[i], p[j]));
                [product(0, 0) - product(1, 1), product(0, 1) + product(1, 0)].map(|part| field.rounded(part))
            }
            (_, second) => [field.combine(op, u[0], p[0]), second.map_or(0, |field| field.combine(op, u[1], p[1]))],
        }
    }
}
