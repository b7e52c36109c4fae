//! An index list without a plan, whose long runs are found on the way.

use super::Sides;
use super::columns::Column;
use crate::kernel::Kernels;
use crate::layout::Index;

/// The list is first probed for a run after this many entries.
const PROBE: usize = 16;
/// A run shorter than this does not repay its two kernel calls.
const SHORTEST_RUN_BYTES: usize = 512;

/// How many leading `indices` count up by one.
#[inline]
fn run_length(indices: &[Index]) -> usize {
    let deviation = |block: &[Index], first: Index| {
        block.iter().zip(0..).fold(0, |bits, (&index, i)| bits | (index.wrapping_sub(i) ^ first))
    };
    let expected = |at: usize| indices[0].wrapping_add(at as Index);
    let mut len = 0;
    while indices[len..].first_chunk::<32>().is_some_and(|block| deviation(block, expected(len)) == 0) {
        len += 32;
    }
    while indices[len..].first_chunk::<4>().is_some_and(|block| deviation(block, expected(len)) == 0) {
        len += 4;
    }
    len + indices[len..].iter().zip(len..).take_while(|&(&index, at)| index == expected(at)).count()
}

/// Runs the dense units of `size` bytes at `indices`, for which `column` is made.
///
/// # Safety
/// The units are valid, and any two are the same or disjoint.
#[inline]
pub(super) unsafe fn run(column: &Column, size: usize, kernels: &Kernels, sides: Sides, indices: &[Index]) {
    // SAFETY: by the contract.
    let one_by_one = |from: usize, to: usize| unsafe {
        if from < to {
            column.run(kernels, sides.offset(0, from * size), indices[from..].as_ptr(), to - from);
        }
    };
    let reach = (SHORTEST_RUN_BYTES >> size.ilog2().min(9)).clamp(PROBE, 2 * PROBE) - 1;
    let (mut done, mut next, mut skip) = (0, 0, PROBE);
    while next + reach < indices.len() {
        if indices[next].checked_add(reach as Index) != Some(indices[next + reach]) {
            // Probing ever more rarely keeps it nearly free on a list without runs.
            next = indices.len().min(next + skip);
            skip *= 2;
            continue;
        }
        let len = run_length(&indices[next..]);
        let block = sides.offset((indices[next] as isize).wrapping_mul(size as isize), next * size);
        if len > reach && block.data.addr().abs_diff(block.packed.addr()) >= len * size {
            one_by_one(done, next);
            // SAFETY: these are `len` of the units on each side, and the two blocks are disjoint.
            unsafe { kernels.block(block.data, block.packed, len * size) };
            (done, skip) = (next + len, PROBE);
        }
        next += len;
    }
    one_by_one(done, indices.len());
}
