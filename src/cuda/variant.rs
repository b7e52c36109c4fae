//! All that a kernel is compiled for. Counts and strides are not among that, so few kernels serve many plans.

use super::lane::{Lane, LaneType};
use crate::kernel::Op;
use crate::layout::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Pack,
    Unpack,
    Fetch,
}

/// What a call does.
#[derive(Clone, Copy, Debug)]
pub struct Action {
    pub direction: Direction,
    pub op: Op,
}

/// This and the next are as in `kernel.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entries {
    Single,
    Consecutive,
    Listed,
    Grouped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    None,
    Atomic,
    Locked,
}

/// The shape of a [nest](super::nest).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub levels: usize,
    /// A bit for each level that has a list.
    pub listed_levels: u32,
    pub has_runs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub direction: Direction,
    pub kind: LaneType,
    pub op: &'static str,
    pub word: Word,
    pub entries: Entries,
    pub guard: Guard,
    pub shape: Shape,
    pub is_mirrored: bool,
    /// Whether there are too many words for quick 32-bit division.
    pub is_huge: bool,
}

/// What a thread moves at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub width: usize,
    pub lanes: usize,
    /// The bytes of each load and store.
    pub alignment: usize,
}

const WIDEST: usize = 16;

/// The largest power of two, up to [`WIDEST`], that divides all the numbers whose union is `bits`.
fn common_power(bits: usize) -> usize {
    1 << (bits | WIDEST).trailing_zeros()
}

impl Word {
    /// The widest that fits runs whose lengths have the bits `lengths`, at addresses with the bits `places`.
    /// With `may_repeat` it also decides how a unit is protected.
    pub fn choose(lane: Lane, lengths: usize, places: usize, may_repeat: bool) -> (Self, Guard) {
        let (alignment, widest) = (common_power(places), common_power(places | lengths));
        if may_repeat
            && lane.kind != LaneType::ShortInt
            && matches!(lane.bytes, 1 | 2 | 4 | 8)
            && alignment >= lane.bytes
        {
            return (Self { width: lane.bytes, lanes: 1, alignment: lane.bytes }, Guard::Atomic);
        }
        let word = match lane.kind {
            LaneType::Raw => Self { width: widest, lanes: 1, alignment: widest },
            // Its stores must be narrow enough to leave out the hole.
            LaneType::ShortInt => Self { width: lane.bytes, lanes: 1, alignment: alignment.min(2) },
            _ => {
                let width = if lane.bytes.is_power_of_two() { widest.max(lane.bytes) } else { lane.bytes };
                Self { width, lanes: width / lane.bytes, alignment: common_power(places | width) }
            }
        };
        (word, if may_repeat { Guard::Locked } else { Guard::None })
    }
}

impl Variant {
    pub fn source(&self) -> String {
        let Self { op, is_mirrored, word: Word { width, lanes, alignment }, shape, .. } = *self;
        let Shape { levels, listed_levels, has_runs } = shape;
        let lane = match self.kind {
            LaneType::Plain(name) => name.into(),
            LaneType::Complex(part) => format!("Complex<{part}>"),
            LaneType::Pair(value, index) => format!("Pair<{value}, {index}>"),
            LaneType::ShortInt => "ShortInt".into(),
            LaneType::Raw => format!("Chunk<{width}>::Type"),
        };
        let [direction, entries, guard] =
            [format!("{:?}", self.direction), format!("{:?}", self.entries), format!("{:?}", self.guard)]
                .map(|name| name.to_uppercase());
        let (index, position) = (Index::BITS, if self.is_huge { 64 } else { 32 });
        let locks = if self.guard == Guard::Locked { "LOCKS" } else { "1" };
        format!(
            "{}
struct Variant {{
  typedef {lane} Lane;
  typedef {op} Op;
  typedef i{index} Index;
  typedef u{position} Position;
  static constexpr int WIDTH = {width}, LANES = {lanes}, ALIGNMENT = {alignment};
  static constexpr int LEVELS = {levels}, LISTED_LEVELS = {listed_levels};
  static constexpr bool HAS_RUNS = {has_runs}, IS_MIRRORED = {is_mirrored};
  static constexpr Direction DIRECTION = {direction};
  static constexpr Entries ENTRIES = {entries};
  static constexpr Guard GUARD = {guard};
}};
__device__ u32 locks[{locks}];
extern \"C\" __global__ void __launch_bounds__(THREADS) KERNEL(const Arguments a) {{ run<Variant>(a, locks); }}
",
            include_str!("kernel.cu")
        )
    }
}
