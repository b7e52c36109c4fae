//! A layout, ready to run.

use std::ops::Range;

use super::Sides;
use super::copies::{Copies, Places};
use super::pieces::Pieces;
use super::whole::Whole;
use super::windows::Windows;
use crate::kernel::{Kernels, Level, Piece};
use crate::layout::{Layout, RunList, Shape};
use crate::memory;

/// What a program may assume and use.
pub(super) struct Builder {
    pub level: Level,
    /// The bytes left for [`Shortcuts`].
    pub spare_bytes: usize,
}

pub struct Program {
    origin: isize,
    size: usize,
    body: Body,
    shortcuts: Option<Box<Shortcuts>>,
    whole: Option<Whole>,
}

enum Body {
    Block,
    Copies(Copies, usize),
    Runs(RunList),
    /// Each part with its stream position.
    Sequence(Vec<(usize, Program)>),
}

/// Faster forms of an irregular list, each for the operations that have its kernels.
struct Shortcuts {
    windows: Option<Windows>,
    pieces: Option<Pieces>,
}

impl Builder {
    pub fn program(&mut self, layout: &Layout) -> Program {
        let body = match layout.shape() {
            Shape::Run => Body::Block,
            Shape::Repeat { count, stride, item } => {
                Body::Copies(Copies::strided(*stride, item, memory::shared(self.program(item)), self.level), *count)
            }
            Shape::Indexed { indices, scale, item } => {
                let places = Places::List { indices: indices.clone(), scale: *scale };
                Body::Copies(Copies::listed(places, layout, item, memory::shared(self.program(item))), indices.len())
            }
            Shape::Runs(list) => Body::Runs(list.clone()),
            Shape::Sequence(parts) => {
                let mut position = 0;
                Body::Sequence(memory::collect(parts.iter().map(|part| {
                    position += part.size();
                    (position - part.size(), self.program(part))
                })))
            }
        };
        let shortcuts = self.shortcuts(layout);
        let whole = match &body {
            Body::Block => Whole::block(layout.size()),
            Body::Copies(copies, count) => copies.as_one_call(*count),
            _ => None,
        };
        let whole =
            whole.or_else(|| Whole::mixed(layout, || body.calls()).filter(|whole| self.spend(whole.heap_size())));
        Program { origin: layout.origin(), size: layout.size(), body, shortcuts, whole }
    }

    /// Builds the shortcuts that should beat the plain walk, by rough counts of cycles.
    fn shortcuts(&mut self, layout: &Layout) -> Option<Box<Shortcuts>> {
        const FEWEST_RUNS: usize = 4;
        const LAST_CACHE_BYTES: usize = 16 << 20;
        let (plain_cost, may_ascend) = match layout.shape() {
            // The plain walk already moves such blocks a vector at a time, and prefetches.
            Shape::Indexed { item, .. } if item.size() >= 16 => return None,
            Shape::Indexed { indices, item, .. } if item.is_run() => {
                let sample = &indices[indices.len() / 2..];
                (indices.len() * block_cost(item.size()), sample[..sample.len().min(8)].is_sorted())
            }
            Shape::Runs(_) => (8 * layout.runs() + layout.size() / 48, true),
            _ => return None,
        };
        let pieces_cost = Pieces::cost(layout);
        // From memory, a walk in order gains more by the CPU's prefetching than pieces do by their widths.
        let is_streamed = layout.size() > LAST_CACHE_BYTES && matches!(layout.shape(), Shape::Indexed { .. });
        let wants_pieces = pieces_cost < plain_cost && !is_streamed;
        let most_windows = Windows::most_within(pieces_cost.min(plain_cost), layout, self.level).filter(|_| may_ascend);
        if layout.runs() < FEWEST_RUNS || (!wants_pieces && most_windows.is_none()) {
            return None;
        }
        let runs = layout.clone().at(0).to_runs();
        let pieces = wants_pieces.then(|| Pieces::new(&runs)).flatten();
        let windows = most_windows.and_then(|most| Windows::new(&runs, most, self.level));
        let windows = windows.filter(|windows| self.spend(windows.heap_size()));
        let pieces = pieces.filter(|pieces| self.spend(pieces.heap_size()));
        (windows.is_some() || pieces.is_some()).then(|| Box::new(Shortcuts { windows, pieces }))
    }

    fn spend(&mut self, bytes: usize) -> bool {
        self.spare_bytes.checked_sub(bytes).map(|left| self.spare_bytes = left).is_some()
    }
}

impl Body {
    /// About how many kernel calls it takes.
    fn calls(&self) -> usize {
        match self {
            Self::Block => 1,
            Self::Copies(copies, count) => copies.calls(*count),
            Self::Runs(list) => list.iter().size_hint().0,
            Self::Sequence(parts) => parts.iter().map(|part| part.1.calls()).sum(),
        }
    }
}

/// The cycles to move one block of a known width.
pub(super) fn block_cost(width: usize) -> usize {
    if width <= 32 && width.is_power_of_two() { 1 } else { width.div_ceil(48).max(2) }
}

impl Program {
    pub fn new(layout: &Layout, level: Level) -> Self {
        Builder { level, spare_bytes: usize::MAX }.program(layout)
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The runs of a program with origin 0, if one call takes them all.
    #[inline(always)]
    pub(super) fn as_pieces(&self) -> Option<&[Piece]> {
        if let Some(Whole::Mixed(pieces)) = &self.whole { Some(pieces) } else { None }
    }

    pub(super) fn calls(&self) -> usize {
        self.body.calls()
    }

    /// Applies `kernels` to the whole stream.
    ///
    /// # Safety
    /// The layout's bytes from `sides.data` and as many from `sides.packed` are valid, and the two
    /// sets are disjoint. Runs are whole lanes, and `kernels` are of the program's level.
    #[inline(always)]
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides) {
        // SAFETY: by the contract.
        unsafe {
            if !self.whole.as_ref().is_some_and(|whole| whole.run(kernels, sides.offset(self.origin, 0))) {
                self.run_by_parts(kernels, sides);
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_by_parts(&self, kernels: &Kernels, sides: Sides) {
        let first = sides.offset(self.origin, 0);
        // SAFETY: by the contract.
        unsafe {
            match &self.body {
                _ if self.shortcuts.is_some() => self.run_range(kernels, sides, 0..self.size),
                Body::Copies(copies, count) => copies.run(kernels, first, 0..*count),
                Body::Sequence(parts) => {
                    parts.iter().for_each(|(position, part)| part.run(kernels, first.offset(0, *position)))
                }
                _ => self.run_body(kernels, first, 0..self.size),
            }
        }
    }

    /// Applies `kernels` to part of the stream. `sides.packed` is where stream byte 0 would be.
    ///
    /// # Safety
    /// As for [`run`](Self::run), for a `range` of whole lanes within the stream.
    pub unsafe fn run_range(&self, kernels: &Kernels, sides: Sides, range: Range<usize>) {
        let sides = sides.offset(self.origin, 0);
        // SAFETY: by the contract; each call gets a part of the range.
        unsafe {
            let plain = |range| self.run_body(kernels, sides, range);
            match self.shortcuts.as_deref() {
                Some(Shortcuts { windows: Some(windows), .. }) if windows.serves(kernels) => {
                    windows.run(kernels, sides, range, plain);
                }
                Some(Shortcuts { pieces: Some(pieces), .. }) if pieces.serves(kernels) => {
                    pieces.run(kernels, sides, range);
                }
                _ => plain(range),
            }
        }
    }

    /// # Safety
    /// As for [`run_range`](Self::run_range), with `sides.data` at the stream's first byte.
    unsafe fn run_body(&self, kernels: &Kernels, sides: Sides, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        // SAFETY: by the contract; each call gets a part of the range.
        unsafe {
            match &self.body {
                Body::Block => run_cut(kernels, sides, 0..self.size, &range),
                Body::Copies(copies, _) => copies.run_range(kernels, sides, range),
                Body::Runs(list) => {
                    for (position, run) in list.iter_from(range.start).take_while(|(start, _)| *start < range.end) {
                        run_cut(kernels, sides.offset(run.offset, position), position..position + run.len, &range);
                    }
                }
                Body::Sequence(parts) => {
                    let first = parts.partition_point(|(position, _)| *position <= range.start) - 1;
                    for (position, part) in parts[first..].iter().take_while(|(start, _)| *start < range.end) {
                        part.run_overlap(kernels, sides, *position, &range);
                    }
                }
            }
        }
    }

    /// Runs what lies within `range` of this program, which starts at `position` of a longer stream.
    ///
    /// # Safety
    /// As for [`run_range`](Self::run_range), for the longer stream.
    #[inline]
    pub(super) unsafe fn run_overlap(&self, kernels: &Kernels, sides: Sides, position: usize, range: &Range<usize>) {
        let own = range.start.saturating_sub(position)..range.end.saturating_sub(position).min(self.size);
        // SAFETY: by the contract.
        unsafe {
            match own.len() {
                0 => {}
                len if len == self.size => self.run(kernels, sides.offset(0, position)),
                _ => self.run_range(kernels, sides.offset(0, position), own),
            }
        }
    }

    /// The heap bytes that the program holds, without the lists that it shares with its layout.
    pub fn heap_size(&self) -> usize {
        let shortcuts = self.shortcuts.as_deref().map_or(0, |Shortcuts { windows, pieces }| {
            size_of::<Shortcuts>()
                + windows.as_ref().map_or(0, Windows::heap_size)
                + pieces.as_ref().map_or(0, Pieces::heap_size)
        });
        let whole = self.whole.as_ref().map_or(0, Whole::heap_size);
        shortcuts
            + whole
            + match &self.body {
                Body::Block | Body::Runs(_) => 0,
                Body::Copies(copies, _) => copies.heap_size(),
                Body::Sequence(parts) => parts.iter().map(|part| size_of_val(part) + part.1.heap_size()).sum(),
            }
    }
}

/// Runs what lies within `range` of the block at `sides`, which holds the stream bytes `block`.
///
/// # Safety
/// That part is valid on both sides, and is whole lanes.
#[inline(always)]
pub(super) unsafe fn run_cut(kernels: &Kernels, sides: Sides, block: Range<usize>, range: &Range<usize>) {
    let (start, end) = (block.start.max(range.start), block.end.min(range.end));
    if start < end {
        let skipped = start - block.start;
        let sides = sides.offset(skipped as isize, skipped);
        // SAFETY: by the contract.
        unsafe { kernels.block(sides.data, sides.packed, end - start) }
    }
}
