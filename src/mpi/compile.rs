//! Type maps as layouts.

use super::lower::{TypeMaps, bytes, too_large};
use super::{Basic, Description};
use crate::error::{Result, ensure};
use crate::kernel::{Level, Scalar};
use crate::layout::{Layout, MAX_BYTES, Run};
use crate::memory;
use crate::plan::Unit;

/// Blocks of this mean length or less are listed copy by copy, which gives one uniform loop.
const SHORT_BLOCK: i64 = 16;

struct Layouts {
    /// Whether a pair counts as one run, even with a hole inside.
    whole_pairs: bool,
}

/// Succeeds if layouts within these sizes and bounds can be combined without overflow.
fn ensure_fits(size: i128, reach: i128) -> Result {
    if size.max(reach) <= MAX_BYTES as i128 { Ok(()) } else { Err(too_large()) }
}

/// The greatest distance of a byte of `layout` from offset 0.
fn reach(layout: &Layout) -> i128 {
    layout.bounds().start.abs().max(layout.bounds().end.abs()) as i128
}

impl TypeMaps for Layouts {
    type Map = Layout;

    fn basic(&self, basic: &Basic) -> Result<Layout> {
        Ok(Layout::run(basic.size))
    }

    fn predefined(&self, basic: &Basic) -> Result<Layout> {
        if self.whole_pairs { self.basic(basic) } else { self.members(basic) }
    }

    fn shifted(&self, layout: Layout, offset: isize) -> Result<Layout> {
        let layout = layout.shifted(offset);
        ensure_fits(0, reach(&layout)).map(|()| layout)
    }

    fn repeated(&self, layout: Layout, count: i64, stride: isize) -> Result<Layout> {
        let last = bytes((count - 1).max(0), stride)?;
        ensure_fits(count as i128 * layout.size() as i128, reach(&layout) + last.abs() as i128)?;
        Ok(Layout::repeat(count as usize, stride, layout))
    }

    fn concatenated(&self, layouts: Vec<Layout>) -> Result<Layout> {
        ensure_fits(layouts.iter().map(|layout| layout.size() as i128).sum(), 0)?;
        Ok(Layout::sequence(layouts))
    }

    fn blocks(&self, item: Layout, extent: isize, lengths: &[i64], offsets: &[isize]) -> Result<Layout> {
        let blocks = || offsets.iter().copied().zip(lengths.iter().copied().cycle());
        let longest = lengths.iter().copied().max().unwrap_or(0);
        let longest_block = self.repeated(item.clone(), longest, extent)?;
        let copies: i128 = blocks().map(|(_, length)| i128::from(length)).sum();
        let farthest = offsets.iter().map(|offset| offset.abs()).max().unwrap_or(0);
        ensure_fits(copies.saturating_mul(item.size() as i128), reach(&longest_block) + farthest as i128)?;

        if lengths.iter().all(|&length| length == longest) {
            Ok(Layout::from_offsets(offsets, &longest_block))
        } else if longest_block.is_run() {
            let run = |(offset, length)| Run { offset: item.origin() + offset, len: length as usize * item.size() };
            Ok(Layout::from_runs(blocks().map(run)))
        } else if copies <= i128::from(SHORT_BLOCK) * offsets.len() as i128 {
            let mut places = memory::with_capacity(copies as usize);
            blocks().for_each(|(offset, length)| places.extend((0..length as isize).map(|i| offset + i * extent)));
            Ok(Layout::from_offsets(&places, &item))
        } else {
            self.blocks_one_by_one(item, extent, lengths, offsets)
        }
    }
}

impl Description {
    pub(super) fn compile(&self, level: Level) -> Result<Unit> {
        let layout = Layouts { whole_pairs: false }.lower(self)?;
        let (ours, theirs) = (layout.size(), self.size);
        ensure!(ours == theirs, Mpi, "the datatype's constructors give {ours} bytes, but MPI reports {theirs}");
        let scalar = self.element.scalar();
        let lanes = (scalar == Scalar::ShortInt).then(|| Layouts { whole_pairs: true }.lower(self)).transpose()?;
        Ok(Unit::new(layout, lanes, self.extent, scalar, level))
    }
}
