//! Short runs of mixed lengths, sorted by length.
//!
//! Branching on each run's length costs more than moving it. So within each tile of neighbouring
//! runs, all those of one class of widths go through one branch-free kernel.

use std::ops::Range;

use super::Sides;
use super::program::run_cut;
use crate::kernel::{Kernels, PIECE_CLASSES, Piece, claim_line, lines, piece_class, prefetch_line};
use crate::layout::{Layout, Run};
use crate::memory;

/// A tile ends once it holds this much of the stream. Longer runs are cut at this length.
const TILE_BYTES: usize = 8192;
/// From this mean length on, a call for each run is as good.
const LONG_RUN: usize = 512;
/// A list of this many tiles has probably left the second cache.
const PREFETCH_FROM: usize = 48;

struct Tile {
    data: isize,
    stream: Range<usize>,
    first_piece: usize,
    /// The pieces of each class.
    counts: [u16; PIECE_CLASSES],
}

pub(super) struct Pieces {
    pieces: Vec<Piece>,
    tiles: Vec<Tile>,
    /// Whether the order of writes within each tile is free.
    disjoint: bool,
}

impl Pieces {
    /// The cycles that `layout` would take.
    pub fn cost(layout: &Layout) -> usize {
        if layout.size() / LONG_RUN >= layout.runs() { usize::MAX } else { 5 * layout.runs() / 2 + layout.size() / 48 }
    }

    /// The tiles for `runs`, unless they jump so far that tiles stay nearly empty.
    pub fn new(runs: &[Run]) -> Option<Self> {
        let mut all = Self { pieces: memory::with_capacity(runs.len()), tiles: Vec::new(), disjoint: true };
        let (mut tile, mut held): (Vec<Run>, usize) = (Vec::new(), 0);
        for &(mut run) in runs {
            while run.len > 0 {
                let is_far = tile.first().is_some_and(|first| i32::try_from(run.offset - first.offset).is_err());
                if held >= TILE_BYTES || is_far {
                    all.add_tile(&tile);
                    tile.clear();
                    held = 0;
                }
                let len = run.len.min(TILE_BYTES);
                memory::push(&mut tile, Run { len, ..run });
                held += len;
                run = Run { offset: run.offset + len as isize, len: run.len - len };
            }
        }
        all.add_tile(&tile);
        all.pieces.shrink_to_fit();
        all.tiles.shrink_to_fit();
        (4 * all.tiles.len() <= all.pieces.len()).then_some(all)
    }

    fn add_tile(&mut self, runs: &[Run]) {
        self.disjoint = self.disjoint && Run::are_disjoint(runs);
        let mut counts = [0; PIECE_CLASSES];
        runs.iter().for_each(|run| counts[piece_class(run.len)] += 1);
        let first_piece = self.pieces.len();
        let mut end = first_piece;
        let mut next = counts.map(|count| {
            end += usize::from(count);
            end - usize::from(count)
        });
        memory::reserve(&mut self.pieces, runs.len());
        self.pieces.resize(end, Piece::default());
        let (data, mut held) = (runs[0].offset, 0);
        for run in runs {
            let slot = &mut next[piece_class(run.len)];
            self.pieces[*slot] = Piece { data: (run.offset - data) as i32, packed: held as u16, len: run.len as u16 };
            *slot += 1;
            held += run.len;
        }
        let start = self.tiles.last().map_or(0, |tile| tile.stream.end);
        memory::push(&mut self.tiles, Tile { data, stream: start..start + held, first_piece, counts });
    }

    #[inline]
    pub fn serves(&self, kernels: &Kernels) -> bool {
        kernels.pieces.is_some() && (self.disjoint || !kernels.writes_data)
    }

    /// # Safety
    /// The pieces [serve](Self::serves) the kernels, and the contract of
    /// [`Program::run_range`](super::Program::run_range) holds.
    pub unsafe fn run(&self, kernels: &Kernels, sides: Sides, range: Range<usize>) {
        let Some(by_class) = &kernels.pieces else { return };
        let first = self.tiles.partition_point(|tile| tile.stream.end <= range.start);
        for tile in self.tiles[first..].iter().take_while(|tile| tile.stream.start < range.end) {
            let sides = sides.offset(tile.data, tile.stream.start);
            let is_cut = tile.stream.start < range.start || range.end < tile.stream.end;
            let mut rest = &self.pieces[tile.first_piece..];
            // The classes jump about in the stream, which hides from the CPU that all of it is wanted.
            // A stream that is written was probably last read by its receiver's core, however short it is.
            if kernels.writes_packed && self.tiles.len() > 1 {
                lines(sides.packed, tile.stream.len()).for_each(claim_line);
            } else if self.tiles.len() >= PREFETCH_FROM {
                lines(sides.packed, tile.stream.len()).for_each(prefetch_line);
            }
            for (kernel, &count) in by_class.iter().zip(&tile.counts).filter(|(_, count)| **count > 0) {
                let mut pieces;
                (pieces, rest) = rest.split_at(count.into());
                // SAFETY: by the contract; only what lies within the range is run.
                unsafe {
                    if is_cut {
                        let own = range.start.saturating_sub(tile.stream.start)..range.end - tile.stream.start;
                        pieces = run_cut_ends(kernels, sides, pieces, &own);
                    }
                    kernel(sides.data, sides.packed, pieces);
                }
            }
        }
    }

    pub fn heap_size(&self) -> usize {
        size_of_val(self.pieces.as_slice()) + size_of_val(self.tiles.as_slice())
    }
}

/// Runs the first and the last of the `pieces` that meet `range`, and returns those between.
///
/// # Safety
/// What lies within the range is valid and whole lanes.
unsafe fn run_cut_ends<'a>(kernels: &Kernels, sides: Sides, pieces: &'a [Piece], range: &Range<usize>) -> &'a [Piece] {
    let stream = |piece: &Piece| usize::from(piece.packed)..usize::from(piece.packed + piece.len);
    let pieces = &pieces[pieces.partition_point(|piece| stream(piece).end <= range.start)..];
    let mut pieces = &pieces[..pieces.partition_point(|piece| stream(piece).start < range.end)];
    for piece in [pieces.split_off_first(), pieces.split_off_last()].into_iter().flatten() {
        // SAFETY: by the contract.
        unsafe { run_cut(kernels, sides.offset(piece.data as isize, piece.packed.into()), stream(piece), range) };
    }
    pieces
}
