//! The scalars to check, and values for them.

use fastrand::Rng;
use sfpack::kernel::{Integer, Op, Real, Scalar};
use sfpack::layout::{Layout, Run};

/// A scalar as MPI lays it out.
#[derive(Clone, Copy)]
pub struct Element {
    pub scalar: Scalar,
    pub extent: usize,
    /// Its members: the offset, the size, and whether it is real.
    members: [(usize, usize, bool); 2],
}

impl Element {
    fn of(scalar: Scalar, first: (usize, bool), second: (usize, bool)) -> Self {
        let offset = first.0.next_multiple_of(second.0.max(1));
        let extent = (offset + second.0).next_multiple_of(first.0);
        Self { scalar, extent, members: [(0, first.0, first.1), (offset, second.0, second.1)] }
    }

    pub fn all() -> Vec<Self> {
        let (none, int) = ((0, false), (4, false));
        let mut all = vec![
            Self::of(Scalar::Opaque, (1, false), (2, false)),
            Self::of(Scalar::Byte, (1, false), none),
            Self::of(Scalar::Bool, (1, false), none),
            Self::of(Scalar::LongInt, (8, false), int),
            Self::of(Scalar::ShortInt, (2, false), int),
        ];
        for (size, is_signed) in [1, 2, 4, 8].into_iter().flat_map(|size| [(size, true), (size, false)]) {
            let (integer, member) = (Integer::new(size, is_signed).expect("a power of two"), (size, false));
            all.extend([
                Self::of(Scalar::Integer(integer), member, none),
                Self::of(Scalar::IntegerPair(integer), member, member),
            ]);
            all.extend(is_signed.then(|| Self::of(Scalar::Logical(integer), member, none)));
        }
        for (real, member) in [(Real::Single, (4, true)), (Real::Double, (8, true))] {
            all.extend([Self::of(Scalar::Real(real), member, none), Self::of(Scalar::RealInt(real), member, int)]);
            all.extend([Scalar::Complex(real), Scalar::RealPair(real)].map(|scalar| Self::of(scalar, member, member)));
        }
        all
    }

    pub fn layout(&self) -> Layout {
        Layout::from_runs(self.members.iter().map(|&(offset, len, _)| Run { offset: offset as isize, len }))
    }

    /// Overwrites the members of the element at the start of `bytes`. With `is_exact`, the values give one result in
    /// whatever order `op` combines them.
    pub fn draw(&self, op: Op, is_exact: bool, rng: &mut Rng, bytes: &mut [u8]) {
        let is_complex_product = op == Op::Mult && matches!(self.scalar, Scalar::Complex(_));
        for &(offset, size, is_real) in &self.members {
            let member = &mut bytes[offset..offset + size];
            let real = match op {
                // Multiples of 1 + 2i keep a product exact, and free of zeros with their signs.
                Op::Mult if is_exact && is_complex_product => {
                    if offset == 0 {
                        1.0
                    } else {
                        2.0
                    }
                }
                Op::Mult if is_exact => [1.0, -1.0, 2.0, 0.5][rng.usize(..4)],
                _ if is_exact => f64::from(rng.i8(1..9)),
                Op::Add => [rng.f64() - 0.5, 1e-40, 3e-310][rng.usize(..8).saturating_sub(5)],
                Op::Mult => 0.5 + rng.f64(),
                _ => [f64::NAN, 0.0, -0.0, 1.0, 2.0, f64::INFINITY][rng.usize(..6)],
            };
            match (is_real && op != Op::Insert, size) {
                (true, 4) => member.copy_from_slice(&(real as f32).to_ne_bytes()),
                (true, _) => member.copy_from_slice(&real.to_ne_bytes()),
                _ if is_exact && matches!(self.scalar, Scalar::Logical(_)) => member.fill(rng.u8(..2)),
                // Zeros and ties, as well as any bits.
                _ if rng.bool() => member.fill([0, 1, 255][rng.usize(..3)]),
                _ => rng.fill(member),
            }
        }
    }
}
