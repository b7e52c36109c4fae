//! What plans find.

use sfpack::layout::{Index, Layout, Run, Shape};
use sfpack::plan::IndexPlan;

use crate::random::Random;

fn plan(ranks: &[Vec<Index>]) -> IndexPlan {
    IndexPlan::new(&ranks.concat(), ranks.iter().map(Vec::len)).unwrap()
}

/// The corner of side `n` of a cube of side 100.
fn corner(n: Index) -> Vec<Index> {
    (0..n * n * n).map(|i| i % n + i / n % n * 100 + i / n / n * 10_000).collect()
}

#[test]
fn regular_lists_have_plans_of_constant_size() {
    let falling = |n: Index| (0..n * n).rev().map(|i| 3 * i).collect();
    let transposed = |n: Index| (0..n * n).map(|i| i % n * n + i / n).collect();
    let motif = |n: Index| (0..n * n).flat_map(|i| [0, 5, 2].map(|at| 9 * i + at)).collect();
    for list in [corner, falling, transposed, motif] as [fn(Index) -> Vec<Index>; 4] {
        let [small, large] = [10, 60].map(|n| plan(&[list(n)]).heap_size());
        assert!(small == large && large < 1024, "{small} and {large} bytes");
    }
}

#[test]
fn an_irregular_rank_leaves_the_others_regular() {
    let mut random = Random::new(1);
    let irregular = (0..333).map(|_| random.below(5000) as Index).collect();
    let plan = plan(&[corner(12), irregular, (0..1000).rev().collect()]);
    let Shape::Sequence(parts) = plan.layout().shape() else { panic!("{}", plan.layout().describe("unit")) };
    let found: Vec<_> = parts.iter().map(|part| (part.size(), matches!(part.shape(), Shape::Repeat { .. }))).collect();
    assert_eq!(found, [(1728, true), (333, false), (1000, true)]);
}

#[test]
fn equal_bytes_give_equal_layouts() {
    for count in [4, 60, 1000] {
        let offsets: Vec<_> = (0..count as isize).map(|i| 40 * i).collect();
        let indices = offsets.iter().flat_map(|offset| [0, 1].map(|i| (offset / 8 + i) as Index)).collect();
        let (block, half) = (Layout::run(16), Layout::repeat(count / 2, 40, Layout::run(16)));
        let spellings = [
            Layout::repeat(count, 40, Layout::repeat(2, 8, Layout::run(8))),
            Layout::repeat(count / 2, 80, Layout::repeat(2, 40, block.clone())),
            Layout::repeat(count, 40, block.clone().shifted(7)).shifted(-7),
            Layout::from_offsets(&offsets, &block),
            Layout::from_runs(offsets.iter().map(|&offset| Run { offset, len: 16 })),
            Layout::sequence(offsets.iter().map(|&offset| block.clone().shifted(offset)).collect()),
            Layout::sequence(vec![half.clone(), half.shifted(20 * count as isize)]),
            plan(&[indices]).layout().scaled(8),
        ];
        for (i, spelling) in spellings.iter().enumerate() {
            assert_eq!(*spelling, Layout::repeat(count, 40, block.clone()), "spelling {i} of {count} blocks");
        }
    }
}
