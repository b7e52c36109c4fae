//! Comparing type maps in time that follows their descriptions, not their lengths.
//!
//! A type map's types, and its displacements, are read as the coefficients of a polynomial, which is
//! evaluated at a random point modulo the prime 2^127 - 1. Polynomials of degree n that differ agree
//! at no more than n points, so two different maps pass as equal with a chance below 2^-67.

use std::hash::{BuildHasher, RandomState};
use std::ops::{Add, Mul};
use std::sync::LazyLock;

use super::lower::TypeMaps;
use super::{Basic, Description, key_of};
use crate::error::Result;

const PRIME: u128 = (1 << 127) - 1;

/// A number below [`PRIME`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Residue(u128);

impl Residue {
    fn of(value: u128) -> Self {
        let folded = (value & PRIME) + (value >> 127);
        Self(if folded >= PRIME { folded - PRIME } else { folded })
    }

    fn signed(value: isize) -> Self {
        Self((value as i128).rem_euclid(PRIME as i128) as u128)
    }
}

impl Add for Residue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::of(self.0 + other.0)
    }
}

impl Mul for Residue {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let halves = |value: u128| (value >> 64, value & u128::from(u64::MAX));
        let ((a, b), (c, d)) = (halves(self.0), halves(other.0));
        let (carried, middle) = halves(a * d + b * c);
        // 2^128 is 2.
        Self::of(2 * (a * c + carried)) + Self::of(middle << 64) + Self::of(b * d)
    }
}

/// For a type map of `n` entries and the point `x`, with sums over `k` below `n`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fingerprint {
    /// `x^n`.
    power: Residue,
    /// The sum of `x^k`.
    ones: Residue,
    /// The sum of `x^k` times the handle of entry `k`.
    types: Residue,
    /// The sum of `x^k` times its displacement.
    displacements: Residue,
}

impl Fingerprint {
    const EMPTY: Self = Self { power: Residue(1), ones: Residue(0), types: Residue(0), displacements: Residue(0) };

    fn then(self, next: Self) -> Self {
        Self {
            power: self.power * next.power,
            ones: self.ones + self.power * next.ones,
            types: self.types + self.power * next.types,
            displacements: self.displacements + self.power * next.displacements,
        }
    }

    fn shifted(self, offset: Residue) -> Self {
        Self { displacements: self.displacements + offset * self.ones, ..self }
    }

    /// Doubles the copies for each bit of `count`.
    fn repeated(self, count: u64, stride: isize) -> Self {
        let stride = Residue::signed(stride);
        let (mut all, mut end) = (Self::EMPTY, Residue(0));
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            (all, end) = (all.then(all.shifted(end)), end + end);
            if count >> bit & 1 == 1 {
                (all, end) = (all.then(self.shifted(end)), end + stride);
            }
        }
        all
    }
}

struct Fingerprints;

impl TypeMaps for Fingerprints {
    type Map = Fingerprint;

    fn basic(&self, basic: &Basic) -> Result<Fingerprint> {
        static POINT: LazyLock<Residue> = LazyLock::new(|| {
            let [high, low] = [0, 1].map(|half| u128::from(RandomState::new().hash_one(half)));
            Residue::of(high << 64 | low)
        });
        let types = Residue(key_of(basic.handle) as u128);
        Ok(Fingerprint { power: *POINT, ones: Residue(1), types, ..Fingerprint::EMPTY })
    }

    fn shifted(&self, map: Fingerprint, offset: isize) -> Result<Fingerprint> {
        Ok(map.shifted(Residue::signed(offset)))
    }

    fn repeated(&self, map: Fingerprint, count: i64, stride: isize) -> Result<Fingerprint> {
        Ok(map.repeated(count as u64, stride))
    }

    fn concatenated(&self, maps: Vec<Fingerprint>) -> Result<Fingerprint> {
        Ok(maps.into_iter().fold(Fingerprint::EMPTY, Fingerprint::then))
    }
}

impl Description {
    /// Whether both have the same bounds, and the same types at the same displacements in the same order.
    pub fn has_same_map(&self, other: &Self) -> Result<bool> {
        Ok((self.size, self.lower_bound, self.extent) == (other.size, other.lower_bound, other.extent)
            && Fingerprints.lower(self)? == Fingerprints.lower(other)?)
    }

    /// Whether `count` of this and `other_count` of `other` are the same sequence of types.
    pub fn has_same_signature(&self, count: usize, other: &Self, other_count: usize) -> Result<bool> {
        let types = |of: &Self, count| Fingerprints.lower(of).map(|map| map.repeated(count as u64, 0).types);
        Ok(self.size as u128 * count as u128 == other.size as u128 * other_count as u128
            && types(self, count)? == types(other, other_count)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_equal_repeated_sums() {
        let samples = [0, 1, 2, u64::MAX.into(), 1 << 64, 1 << 126, PRIME / 3, PRIME - 2, PRIME - 1];
        for (a, b) in samples.iter().flat_map(|&a| samples.map(|b| (a, b))) {
            let step = |sum: u128, bit: u32| (2 * sum % PRIME + a * (b >> bit & 1)) % PRIME;
            assert_eq!(Residue(a) * Residue(b), Residue((0..127).rev().fold(0, step)));
        }
    }
}
