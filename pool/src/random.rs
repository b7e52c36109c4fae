//! Seeded nests of constructors with a given signature.
//!
//! No two elements overlap, because a type is only repeated at a distance of its span or more. Every element is
//! aligned, because every distance in bytes is a multiple of the alignment.

use fastrand::Rng;

use crate::array::{Distribution, Order, Share, Slice};
use crate::datatype::{Datatype, Unit};
use crate::error::{Result, collect};
use crate::pool::{Member, divisors};

const DEEPEST: u32 = 4;

/// A datatype and its count.
pub fn build(members: &[Member], seed: u64) -> Result<(Datatype, i64)> {
    let occupied: Vec<_> = members.iter().copied().filter(|member| member.count > 0).collect();
    if occupied.is_empty() {
        return Ok((Datatype::basic(members[0].basic).contiguous(0)?, 1));
    }
    let mut dice = Dice(Rng::with_seed(seed));
    let depth = dice.0.u32(1..=DEEPEST);
    dice.repeated(&occupied, depth + 1)
}

/// Each way to write a signature as copies of a shorter one, fewest copies first.
fn factorings(members: &[Member]) -> Vec<(&[Member], i64)> {
    let periods = divisors(members.len() as i64).into_iter().map(|copies| (members.len() / copies as usize, copies));
    let periods = periods.filter(|&(period, _)| members.iter().zip(&members[period..]).all(|(a, b)| a == b));
    periods.map(|(period, copies)| (&members[..period], copies)).collect()
}

/// The widest gap, in copies, to put between copies. It stops buffers from growing with every level.
fn slack(datatype: &Datatype) -> i64 {
    if datatype.extent.abs() < 8 * datatype.offsets.len() as i64 * datatype.alignment { 2 } else { 0 }
}

struct Dice(Rng);

impl Dice {
    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        self.0.choice(choices).expect("there is a choice")
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.0.u32(..odds) == 0
    }

    /// Negates one time in three, but never to -1 byte, which Open MPI reads as no stride at all.
    fn direction(&mut self, distance: i64, bytes: i64) -> i64 {
        let distance = if self.one_in(3) { -distance } else { distance };
        if distance * bytes == -1 { -distance } else { distance }
    }

    /// Factors whose product is `count`.
    fn factors(&mut self, mut count: i64, how_many: usize) -> Vec<i64> {
        let mut factors = Vec::new();
        for _ in 1..how_many {
            let factor = self.pick(divisors(count));
            factors.push(factor);
            count /= factor;
        }
        factors.push(count);
        self.0.shuffle(&mut factors);
        factors
    }

    /// A nest of less than `depth` levels, and how many copies of it make the signature. Its extent keeps them apart.
    fn repeated(&mut self, members: &[Member], depth: u32) -> Result<(Datatype, i64)> {
        let choices = factorings(members);
        let (unit, mut copies) = if depth > 1 { self.pick(choices) } else { choices[choices.len() - 1] };
        let mut unit = unit.to_vec();
        if let [member] = &mut unit[..] {
            let factor = if depth > 1 { self.pick(divisors(member.count)) } else { member.count };
            (member.count, copies) = (member.count / factor, copies * factor);
        }
        let mut inner = self.nest(&unit, depth - 1)?;
        if inner.extent.abs() < inner.span() || inner.extent % inner.alignment != 0 || self.one_in(6) {
            let extent = inner.span() + self.0.i64(0..3) * inner.alignment;
            inner = inner.resized(self.0.i64(-4..=4) * inner.alignment, self.direction(extent, 1))?;
        }
        if self.one_in(10) {
            inner = inner.dup()?;
        }
        Ok((inner, copies))
    }

    /// At depth 0, `members` is one element or a list that does not repeat.
    fn nest(&mut self, members: &[Member], depth: u32) -> Result<Datatype> {
        match members {
            [Member { basic, count: 1 }] if depth == 0 || self.0.bool() => return Ok(Datatype::basic(basic)),
            _ if depth == 0 || self.one_in(if members.len() == 1 { 8 } else { 3 }) => {
                return self.structure(members, depth.max(1));
            }
            _ => {}
        }
        let (inner, copies) = self.repeated(members, depth)?;
        let (unit, order) = (self.pick([Unit::Extents, Unit::Bytes]), self.pick([Order::C, Order::Fortran]));
        let length = self.pick(divisors(copies));
        match self.0.u32(..11) {
            0 => inner.contiguous(copies),
            1 | 2 => {
                let stride = self.room(&inner, length, unit);
                let stride = self.direction(stride, if unit == Unit::Bytes { 1 } else { inner.extent });
                inner.vector(copies / length, length, stride, unit)
            }
            3 | 4 => {
                let lengths = self.partition(copies, copies / length)?;
                inner.indexed(&lengths, &self.scatter(&inner, &lengths, unit)?, unit)
            }
            5 | 6 => {
                let lengths = collect((copies / length) as usize, (0..copies / length).map(|_| length))?;
                inner.indexed_block(length, &self.scatter(&inner, &lengths, unit)?, unit)
            }
            7 => {
                // The columns of a matrix: copies that interleave.
                let (rows, columns, span) = (length, copies / length, inner.span());
                inner.vector(rows, 1, columns * span, Unit::Bytes)?.resized(0, span)?.contiguous(columns)
            }
            kind => {
                // An array's elements ascend.
                let inner = if inner.extent < 0 { inner.resized(0, -inner.extent)? } else { inner };
                let dimensions = self.0.usize(1..=3);
                let lengths = self.factors(copies, dimensions).into_iter();
                if kind == 8 {
                    inner.darray(&Vec::from_iter(lengths.map(|length| self.share(length, slack(&inner)))), order)
                } else {
                    inner.subarray(&Vec::from_iter(lengths.map(|length| self.slice(length, slack(&inner)))), order)
                }
            }
        }
    }

    /// Cuts the signature into members, at each change of type and perhaps between, and shuffles them in memory.
    fn structure(&mut self, members: &[Member], depth: u32) -> Result<Datatype> {
        let mut pieces = Vec::new();
        if members.len() > 2 && depth > 1 && self.0.bool() {
            let (head, tail) = members.split_at(self.0.usize(1..members.len()));
            pieces.extend([self.repeated(head, depth)?, self.repeated(tail, depth)?]);
        } else {
            for &Member { basic, count } in members {
                let cuts = self.0.i64(1..=3);
                for count in self.partition(count, cuts)?.into_iter().filter(|&count| count > 0) {
                    pieces.push(self.repeated(&[Member { basic, count }], depth)?);
                }
            }
        }
        let mut order = Vec::from_iter(0..pieces.len());
        if self.0.bool() {
            self.0.shuffle(&mut order);
        }
        Datatype::structure(&pieces, &order, self.0.i64(0..3))
    }

    /// `parts` numbers, some perhaps 0, whose sum is `total`.
    fn partition(&mut self, total: i64, parts: i64) -> Result<Vec<i64>> {
        let mut ends = collect(parts as usize, (1..parts).map(|_| self.0.i64(0..=total)).chain([total]))?;
        ends.sort_unstable();
        for index in (1..ends.len()).rev() {
            ends[index] -= ends[index - 1];
        }
        Ok(ends)
    }

    /// Room for `length` copies and a gap.
    fn room(&mut self, inner: &Datatype, length: i64, unit: Unit) -> i64 {
        match unit {
            Unit::Extents => length + self.0.i64(0..=slack(inner)),
            Unit::Bytes => length * inner.extent.abs() + self.0.i64(0..4) * inner.alignment,
        }
    }

    /// Displacements for blocks of `lengths`, which lie in order, backwards or shuffled, and may start below zero.
    fn scatter(&mut self, inner: &Datatype, lengths: &[i64], unit: Unit) -> Result<Vec<i64>> {
        let mut order = collect(lengths.len(), 0..lengths.len())?;
        match self.0.u32(..3) {
            0 => order.reverse(),
            1 => self.0.shuffle(&mut order),
            _ => {}
        }
        let mut displacements = collect(lengths.len(), lengths.iter().map(|_| 0))?;
        // With a negative extent, a block grows downwards from its displacement.
        let (sign, step) = if unit == Unit::Bytes { (inner.extent.signum(), inner.alignment) } else { (1, 1) };
        let mut next = self.0.i64(-3..=3) * step;
        for block in order {
            displacements[block] = sign * next;
            next += self.room(inner, lengths[block], unit);
        }
        Ok(displacements)
    }

    fn slice(&mut self, length: i64, slack: i64) -> Slice {
        let spare = self.0.i64(0..=slack.min(length));
        Slice { size: length + spare, length, start: self.0.i64(0..=spare) }
    }

    fn share(&mut self, length: i64, slack: i64) -> Share {
        let cycle = self.pick(divisors(length));
        let distribution = self.pick([Distribution::None, Distribution::Block, Distribution::Cyclic(cycle)]);
        let processes = if matches!(distribution, Distribution::None) { 1 } else { self.0.i64(1..=slack + 1) };
        Share { length, distribution, processes, coordinate: self.0.i64(0..processes) }
    }
}
