//! Random nested layouts, each beside the naive list of its offsets.

use sfpack::layout::{Index, Layout, Run, Shape};

use crate::lists;
use crate::random::{Random, cases};

/// Lanes of `size` bytes, at multiples of `grain`.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub size: usize,
    pub grain: isize,
}

impl Lanes {
    /// Mostly aligned with each other, but also as in a packed struct.
    pub fn new(random: &mut Random, size: usize) -> Self {
        Self { size, grain: random.pick(&[size, size, size.div_ceil(2), 1]) as isize }
    }
}

pub struct Sample {
    pub layout: Layout,
    /// The offset of each lane, in stream order.
    pub offsets: Vec<isize>,
}

impl Sample {
    /// A layout of 1 to `most` lanes.
    pub fn new(random: &mut Random, lanes: Lanes, most: usize, depth: usize) -> Self {
        let (lane, unit, grain) = (lanes.size, lanes.size as isize, lanes.grain);
        let count = if random.one_in(3) { 1 + random.below(most) } else { random.size(most) };
        let Self { layout, offsets } = match if depth == 0 { random.below(3) } else { random.below(12) } {
            0 | 1 => {
                let lanes = count.min(random.pick(&[1, 2, 3, 9, 200]));
                Self { layout: Layout::run(lanes * lane), offsets: (0..lanes as isize).map(|i| i * unit).collect() }
            }
            2 => {
                let (longest, back) = (random.pick(&[2, 5, 20, 300]), random.pick(&[0, 0, -30]));
                let (mut runs, mut offsets, mut next) = (Vec::new(), Vec::new(), 0);
                while offsets.len() < count {
                    let (start, lanes) = (next + grain * random.within(back..=8), random.below(longest + 1));
                    next = start + unit * lanes.min(count - offsets.len()) as isize;
                    runs.push(Run { offset: start, len: (next - start) as usize });
                    offsets.extend((start..next).step_by(lane));
                }
                Self { layout: Layout::from_runs(runs), offsets }
            }
            3..=7 => {
                let item = Self::new(random, lanes, most / count, depth - 1);
                let stride = item.stride(random, lanes, count);
                Self { offsets: item.copies(count, stride), layout: Layout::repeat(count, stride, item.layout) }
            }
            8 | 9 => {
                let item = Self::new(random, lanes, most / count, depth - 1);
                let scale = item.stride(random, lanes, 50 * count);
                let places: Vec<_> = lists::pattern(random, count).iter().map(|place| place * scale).collect();
                Self { offsets: item.at(places.iter().copied()), layout: Layout::from_offsets(&places, &item.layout) }
            }
            _ => {
                let count = count.min(random.pick(&[2, 3, 40]));
                let mut part = Self::new(random, lanes, most / count, depth - 1);
                let (mut parts, mut offsets) = (vec![Layout::empty()], Vec::new());
                for _ in 0..count {
                    let next = offsets.last().map_or(0, |last| last + unit);
                    let shift = next - part.offsets[0] + grain * random.pick(&[0, 0, 1, 7, -9, 5000 / grain]);
                    offsets.extend(part.at([shift].into_iter()));
                    parts.push(part.layout.clone().shifted(shift));
                    if random.one_in(2) {
                        part = Self::new(random, lanes, most / count, depth - 1);
                    }
                }
                Self { layout: Layout::sequence(parts), offsets }
            }
        };
        let shift = grain * random.pick(&[0, 0, 1, -5, 1000]);
        Self { layout: layout.shifted(shift), offsets: offsets.iter().map(|offset| offset + shift).collect() }
    }

    /// A distance for `count` copies that makes them touch, interleave, overlap or lie apart.
    pub fn stride(&self, random: &mut Random, lanes: Lanes, count: usize) -> isize {
        let (unit, grain, offsets) = (lanes.size as isize, lanes.grain, &self.offsets);
        let span = offsets.iter().max().unwrap() + unit - offsets.iter().min().unwrap();
        let joining = offsets[offsets.len() - 1] + unit - offsets[0];
        let continuing = offsets.get(1).map_or(0, |second| second - offsets[0]) * offsets.len() as isize;
        let (near, any) = (span + grain * random.within(1..=9), grain * random.within(0..=span / grain));
        let stride = random.pick(&[0, unit, span, near, near, near, any, joining, continuing, span + 80, span + 9008]);
        let stride = if stride.unsigned_abs() * count > 1 << 22 { unit } else { stride };
        stride * random.pick(&[1, 1, 1, -1])
    }

    pub fn copies(&self, count: usize, stride: isize) -> Vec<isize> {
        self.at((0..count as isize).map(|i| i * stride))
    }

    fn at(&self, places: impl Iterator<Item = isize>) -> Vec<isize> {
        places.flat_map(|place| self.offsets.iter().map(move |offset| place + offset)).collect()
    }
}

pub fn are_disjoint(offsets: &[isize], lane: usize) -> bool {
    let mut sorted = offsets.to_vec();
    sorted.sort_unstable();
    sorted.is_sorted_by(|a, b| a + lane as isize <= *b)
}

fn check_queries(layout: &Layout, offsets: &[isize], lane: usize) {
    let (unit, words) = (lane as isize, layout.describe("byte"));
    let run = |lanes: &[isize]| Run { offset: lanes[0], len: lanes.len() * lane };
    let runs: Vec<_> = offsets.chunk_by(|a, b| a + unit == *b).map(run).collect();
    let bounds = *offsets.iter().min().unwrap()..offsets.iter().max().unwrap() + unit;
    assert_eq!((layout.size(), layout.runs()), (offsets.len() * lane, runs.len()), "{words}");
    assert_eq!((layout.origin(), layout.span(), layout.bounds()), (offsets[0], bounds.len(), bounds), "{words}");
    assert!(layout.to_runs() == runs, "{words}");
    assert_eq!(layout.is_run(), runs.len() == 1, "{words}");
    // Only a layout of many runs may be in doubt.
    if layout.is_disjoint() || runs.len() <= 1000 {
        assert_eq!(layout.is_disjoint(), are_disjoint(offsets, lane), "{words}");
    }
}

#[test]
fn nested_layouts_answer_as_their_offsets_do() {
    cases(3000, |random| {
        let (lane, most) = (random.pick(&[1, 1, 4, 8]), random.pick(&[30, 300, 3000, 10_000]));
        let lanes = Lanes::new(random, lane);
        let Sample { layout, offsets } = Sample::new(random, lanes, most, 4);
        check_queries(&layout, &offsets, lane);
    });
}

#[test]
fn index_layouts_answer_as_their_lists_do() {
    cases(1000, |random| {
        let ((list, ranks), unit) = (lists::ranks(random, 2000), random.size(24));
        let indices: Vec<_> = list.iter().map(|&index| index as Index).collect();
        let offsets: Vec<_> = list.iter().map(|index| index * unit as isize).collect();
        check_queries(&Layout::from_indices(&indices, ranks.into_iter()).scaled(unit), &offsets, unit);
    });
}

#[test]
fn short_rows_stay_indices_only_where_they_meet() {
    let is_indexed = |width: Index, xs: &[Index], ys: &[Index]| {
        let plane = |z: Index| ys.iter().flat_map(move |y| xs.iter().map(move |x| (z * 16 + y) * width + x));
        let indices: Vec<_> = (0..20).flat_map(plane).collect();
        matches!(Layout::from_indices(&indices, std::iter::once(indices.len())).shape(), Shape::Indexed { .. })
    };
    // With ghosts that wrap around, first as a motif and then as a box.
    assert!(is_indexed(5, &[4, 0, 1, 2, 3, 4, 0], &[3, 0, 1, 2, 3, 0]));
    assert!(is_indexed(5, &[3, 4, 0, 1], &[2, 3, 0, 1, 2, 3, 0, 1]));
    assert!(!is_indexed(5, &[3, 4, 0, 1], &[2, 3, 0, 1]));
}
