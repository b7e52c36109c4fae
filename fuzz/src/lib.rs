//! Byte patterns as the fuzzer spells them. Each gives its layout, and by a plain loop the offset of each byte.

use arbitrary::Arbitrary;
use sfpack::layout::{Layout, Run};

const MOST_BYTES: usize = 1 << 14;

#[derive(Arbitrary, Debug)]
pub enum Spelling {
    Run(u8),
    /// Each with the gap before it.
    Runs(Vec<(i8, u8)>),
    Repeat(u8, Distance, Box<Spelling>),
    /// Copies whose places differ by these steps, times a distance.
    Listed(Vec<i8>, Distance, Box<Spelling>),
    /// Each with its distance from the end of the one before.
    Sequence(Vec<(Distance, Spelling)>),
    /// The same bytes, given as a flat list.
    Flat(Box<Spelling>),
}

/// The relative forms let the fuzzer find the distances at which copies merge.
#[derive(Arbitrary, Debug, Clone, Copy)]
pub enum Distance {
    Bytes(i16),
    BeyondSpan(i8),
    BeyondEnd(i8),
    Far(i8),
}

impl Distance {
    pub fn for_item(self, offsets: &[isize]) -> isize {
        let between = |low: Option<&isize>, high: Option<&isize>| high.zip(low).map_or(0, |(high, low)| high + 1 - low);
        match self {
            Self::Bytes(bytes) => bytes.into(),
            Self::BeyondSpan(gap) => between(offsets.iter().min(), offsets.iter().max()) + isize::from(gap),
            Self::BeyondEnd(gap) => between(offsets.first(), offsets.last()) + isize::from(gap),
            Self::Far(count) => isize::from(count) << 29,
        }
    }
}

/// `None` for too many.
pub fn copies(offsets: &[isize], places: &[isize]) -> Option<Vec<isize>> {
    (offsets.len() * places.len() <= MOST_BYTES)
        .then(|| places.iter().flat_map(|place| offsets.iter().map(move |offset| place + offset)).collect())
}

impl Spelling {
    /// `None` for a pattern that is too large to check quickly.
    pub fn build(&self) -> Option<(Layout, Vec<isize>)> {
        let (layout, offsets) = match self {
            Self::Run(len) => (Layout::run((*len).into()), (0..(*len).into()).collect()),
            Self::Runs(list) => {
                let runs = Vec::from_iter(list.iter().scan(0, |end, &(gap, len)| {
                    let run = Run { offset: *end + isize::from(gap), len: len.into() };
                    *end = run.end();
                    Some(run)
                }));
                (Layout::from_runs(runs.iter().copied()), runs.iter().flat_map(|run| run.offset..run.end()).collect())
            }
            Self::Repeat(count, distance, item) => {
                let (item, offsets) = item.build()?;
                let stride = distance.for_item(&offsets);
                let offsets = copies(&offsets, &Vec::from_iter((0..isize::from(*count)).map(|i| i * stride)))?;
                (Layout::repeat((*count).into(), stride, item), offsets)
            }
            Self::Listed(steps, distance, item) => {
                let (item, offsets) = item.build()?;
                let scale = distance.for_item(&offsets);
                let advance = |place: &mut isize, &step: &i8| Some((*place += isize::from(step) * scale, *place).1);
                let places = Vec::from_iter(steps.iter().scan(0, advance));
                let offsets = copies(&offsets, &places)?;
                (Layout::from_offsets(&places, &item), offsets)
            }
            Self::Sequence(list) => {
                let (mut parts, mut all) = (Vec::new(), Vec::new());
                for (distance, part) in list {
                    let (part, offsets) = part.build().filter(|_| all.len() <= MOST_BYTES)?;
                    let shift = all.last().map_or(0, |last| last + 1) + distance.for_item(&[]);
                    all.extend(copies(&offsets, &[shift])?);
                    parts.push(part.shifted(shift));
                }
                (Layout::sequence(parts), all)
            }
            Self::Flat(item) => {
                let (_, offsets) = item.build()?;
                (Layout::from_offsets(&offsets, &Layout::run(1)), offsets)
            }
        };
        (offsets.len() <= MOST_BYTES && offsets.iter().all(|offset| offset.abs() < 1 << 40))
            .then_some((layout, offsets))
    }
}
