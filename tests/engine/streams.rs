//! Copies of nested layouts: whole, in pieces, and from one layout to another.

use sfpack::kernel::{Op, Operations, Scalar};
use sfpack::layout::{Layout, Run};
use sfpack::plan::{Stream, Typed, transfer};

use crate::arithmetic::Kind;
use crate::check::{Action, Block, Check};
use crate::layouts::{Lanes, Sample, are_disjoint};
use crate::lists;
use crate::random::{LEVELS, Random, cases};

/// Bytes to copy, or numbers to add.
fn work(random: &mut Random) -> (Kind, Action) {
    match random.below(3) {
        0 => (random.pick(&Kind::numbers()), random.pick(&[Action::Unpack(Op::Add), Action::Fetch(Op::Add)])),
        1 => (random.pick(&Kind::numbers()), random.pick(&Action::all([Op::Insert]))),
        _ => (Kind::BYTE, random.pick(&Action::all([Op::Insert]))),
    }
}

/// A layout, an extent, a count, and the offset of each lane of that many copies.
type Datatype = (Sample, isize, usize, Vec<isize>);

fn datatype(random: &mut Random, kind: Kind) -> Datatype {
    let mut lanes = Lanes::new(random, kind.size());
    // Reals that overlap in part can become NaNs, and the sum of two NaNs has the payload of either.
    if matches!(kind.scalar, Scalar::Real(_)) {
        lanes.grain = kind.size() as isize;
    }
    let (most, depth) = (random.pick(&[8, 40, 400, 4000]), random.below(4));
    let sample = Sample::new(random, lanes, most, depth);
    let count = random.size((4000 / sample.offsets.len()).max(3));
    let extent = sample.stride(random, lanes, count);
    let offsets = sample.copies(count, extent);
    (sample, extent, count, offsets)
}

/// Pairs the lanes at `data` with those at `packed`.
fn blocks(data: &[isize], packed: impl Iterator<Item = isize>, lane: usize) -> Vec<Block> {
    data.iter().zip(packed).map(|(&data, packed)| Block { data, packed, len: lane }).collect()
}

fn check_stream(random: &mut Random, kind: Kind, action: Action, datatype: Datatype) {
    let ((Sample { layout, .. }, extent, count, offsets), lane) = (datatype, kind.size());
    let blocks = blocks(&offsets, (0..).step_by(lane), lane);
    for &level in LEVELS.iter() {
        let stream = Stream::new(layout.clone(), extent, level);
        let kernels = action.kernels(Operations::of(kind.scalar, level));
        let case = format!("{level:?}, {count} of {} in {extent}", layout.describe("byte"));
        let mut check = Check::new(random, kind, action, &blocks, false);
        // SAFETY: the arrays hold every lane of the copies.
        unsafe { stream.run(kernels, check.sides(), count) };
        check.expect(&blocks, format_args!("{case}"));

        let mut cuts = vec![0, blocks.len()];
        for _ in 0..random.size(5) {
            let cut = random.below(blocks.len());
            cuts.extend([cut, cut + random.size(blocks.len() - cut) - 1]);
        }
        cuts.sort_unstable();
        let mut pieces: Vec<_> = cuts.windows(2).map(|ends| ends[0]..ends[1]).collect();
        match random.below(3) {
            0 => pieces.reverse(),
            1 => random.shuffle(&mut pieces),
            _ => {}
        }
        for piece in pieces {
            let range = piece.start * lane..piece.end * lane;
            // Now and then the piece has arrays of its own, so that reading beyond it faults too.
            let own = &blocks[piece];
            let mut alone = (!own.is_empty() && random.one_in(4)).then(|| Check::new(random, kind, action, own, false));
            let check = alone.as_mut().unwrap_or(&mut check);
            // SAFETY: the arrays hold every lane of the range.
            unsafe { stream.run_range(kernels, check.sides().offset(0, range.start), count, range.clone()) };
            check.expect(own, format_args!("bytes {range:?}, {case}"));
        }
    }
}

#[test]
fn streams_match_the_plain_loop_whole_and_in_pieces() {
    cases(1000, |random| {
        let (kind, action) = work(random);
        let datatype = datatype(random, kind);
        check_stream(random, kind, action, datatype);
    });
}

#[test]
fn offsets_beyond_32_bits_are_not_cut() {
    cases(60, |random| {
        let (kind, action) = work(random);
        let (lane, far) = (kind.size(), random.pick(&[1 << 31, 1 << 32, -1 << 32, (1 << 32) + 16]));
        let (len, longest, clusters) = (random.size(400), random.pick(&[1, 3]), random.pick(&[2, 2, 5, 400]));
        let mut runs = Vec::new();
        for (i, place) in lists::pattern(random, len).into_iter().enumerate() {
            let offset = place * (longest * lane) as isize + (i * clusters / len % 2) as isize * far;
            runs.push(Run { offset, len: lane * (1 + random.below(longest)) });
        }
        let offsets = runs.iter().flat_map(|run| (run.offset..run.end()).step_by(lane)).collect();
        let sample = Sample { layout: Layout::from_runs(runs), offsets };
        let (extent, count) = (random.pick(&[1 << 16, far]), random.size(4));
        let offsets = sample.copies(count, extent);
        check_stream(random, kind, action, (sample, extent, count, offsets));
    });
}

#[test]
fn transfers_match_the_plain_loop() {
    cases(400, |random| {
        let (kind, action) = work(random);
        let lane = kind.size();
        let types = [datatype(random, kind), datatype(random, kind)];
        let blocks = blocks(&types[0].3, types[1].3.iter().copied(), lane);
        // A packed side that names a byte twice can only be read.
        let is_writable = are_disjoint(&types[1].3[..blocks.len()], lane);
        let action = if is_writable { action } else { Action::Unpack(action.op()) };
        for &level in LEVELS.iter() {
            let streams =
                types.each_ref().map(|(sample, extent, ..)| Stream::new(sample.layout.clone(), *extent, level));
            let operations = Operations::of(kind.scalar, level);
            let mut check = Check::new(random, kind, action, &blocks, false);
            let data = Typed { stream: &streams[0], base: check.sides().data, count: types[0].2 };
            let packed = Typed { stream: &streams[1], base: check.sides().packed, count: types[1].2 };
            // SAFETY: two arrays hold these lanes of the two streams.
            unsafe { transfer(operations, action.kernels(operations), data, packed, blocks.len() * lane) };
            let [data, packed] = streams.each_ref().map(|stream| stream.layout().describe("byte"));
            check.expect(&blocks, format_args!("{level:?}, {data} and {packed}"));
        }
    });
}
