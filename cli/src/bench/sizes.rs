//! The doubling sizes, and how sizes are read and written.

use std::fmt;
use std::ops::RangeInclusive;

use fastrand::Rng;

const UNITS: [(char, usize); 2] = [('M', 1 << 20), ('K', 1 << 10)];

/// Five steps each.
pub const CLASSES: [&str; 5] = ["32-640", "1K-20K", "32K-640K", "1M-20M", "32M-320M"];

/// One of the doubling sizes, from 32 bytes to 256 MB.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step(pub usize);

impl Step {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..24).map(Self)
    }

    pub fn bytes(self) -> usize {
        32 << self.0
    }

    /// A size up to a quarter larger, so that no run sees only powers of two.
    pub fn draw(self, rng: &mut Rng) -> usize {
        self.bytes() + rng.usize(..=self.bytes() / 4)
    }

    /// An index into [`CLASSES`].
    pub fn class(self) -> usize {
        self.0 / 5
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format_size(self.bytes()))
    }
}

pub fn format_size(bytes: usize) -> String {
    match UNITS.into_iter().find(|&(_, unit)| bytes.is_multiple_of(unit)) {
        Some((letter, unit)) => format!("{}{letter}", bytes / unit),
        None => bytes.to_string(),
    }
}

pub fn parse_size(text: &str) -> Result<usize, String> {
    let upper = text.to_ascii_uppercase();
    let with_unit = UNITS.into_iter().find_map(|(letter, unit)| Some((upper.strip_suffix(letter)?, unit)));
    let (digits, unit) = with_unit.unwrap_or((&upper, 1));
    let bytes = digits.parse::<usize>().ok().and_then(|number| number.checked_mul(unit));
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| "expected a positive size such as 4096, 32K or 2M".into())
}

/// `SIZE` or `LOW:HIGH`. An end that is left out is 1K or 16M, unless the other lies beyond.
pub fn parse_steps(text: &str) -> Result<RangeInclusive<Step>, String> {
    let (low, high) = text.split_once(':').unwrap_or((text, text));
    let end = |text: &str, open| if text.is_empty() { Ok(open) } else { parse_size(text) };
    let range = end(low, end(high, usize::MAX)?.min(1 << 10))?..=end(high, end(low, 0)?.max(16 << 20))?;
    let steps = || Step::all().filter(|step| range.contains(&step.bytes()));
    let (first, last) = steps().next().zip(steps().last()).ok_or("it holds none of the sizes 32, 64, 128 ... 256M")?;
    Ok(first..=last)
}
