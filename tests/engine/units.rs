//! Units at the entries of index lists.

use sfpack::kernel::{Op, Operations, Scalar};
use sfpack::layout::{Index, Layout, Run};
use sfpack::plan::{IndexPlan, Unit};

use crate::arithmetic::Kind;
use crate::check::{Action, Block, Check};
use crate::lists;
use crate::random::{LEVELS, Random, cases};

/// Checks one random list of about `scalars` scalars at most: with a plan, without, or as null indices.
fn check_list(random: &mut Random, kind: Kind, action: Action, scalars: usize) {
    let width = random.pick(&[1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 16, 33, 0, 0]);
    let width = if width == 0 { random.size(600) } else { width };
    let mut slots: Vec<_> = (0..width).collect();
    if random.one_in(6) {
        let stretch = random.pick(&[2, 3]);
        slots.iter_mut().for_each(|slot| *slot = *slot * stretch + random.below(stretch));
        if random.one_in(4) {
            random.shuffle(&mut slots);
        }
    }
    let extent = ((slots.iter().max().unwrap() + 1 + usize::from(random.one_in(12))) * kind.extent()) as isize;
    let of_scalars = |runs: &[(usize, usize)]| {
        let run = |slot, &(at, len)| Run { offset: (slot * kind.extent() + at) as isize, len };
        Layout::from_runs(slots.iter().flat_map(|&slot| runs.iter().map(move |field| run(slot, field))))
    };
    let (layout, lanes) = match kind.scalar {
        Scalar::ShortInt => (of_scalars(&[(0, 2), (4, 4)]), Some(of_scalars(&[(0, 6)]))),
        _ => (of_scalars(&[(0, kind.size())]), None),
    };
    let runs: Vec<_> = match extent as usize == width * kind.size() && slots.is_sorted() {
        true if lanes.is_none() => vec![(0, extent as usize)],
        _ => slots.iter().map(|slot| ((slot * kind.extent()) as isize, kind.size())).collect(),
    };

    let (list, ranks) = lists::ranks(random, (scalars / width).max(3));
    let (is_null, count) = (random.one_in(10), list.len());
    let list = if is_null { (0..count as isize).collect() } else { list };
    let indices: Vec<_> = list.iter().map(|&index| index as Index).collect();
    let plan = (!is_null).then(|| IndexPlan::new(&indices, ranks.into_iter()).unwrap());
    let indices = if is_null { std::ptr::null() } else { indices.as_ptr() };

    // Where the packed units start, if they lie within or right beside the data.
    let (low, high) = (*list.iter().min().unwrap(), *list.iter().max().unwrap());
    let (before, anywhere) = (low - count as isize, random.within(low - count as isize..=high));
    let starts = [before, before + 1, low - 1, low, low + 1, high, high + 1, anywhere];
    let shared = random.one_in(if is_null { 2 } else { 6 }).then(|| random.pick(&starts));
    let shift = shared.unwrap_or(0) * extent;
    let mut blocks = Vec::new();
    for (i, index) in list.iter().enumerate() {
        let (data, packed) = (index * extent, shift + i as isize * extent);
        blocks.extend(runs.iter().map(|&(at, len)| Block { data: data + at, packed: packed + at, len }));
    }

    for &level in LEVELS.iter() {
        let unit = Unit::new(layout.clone(), lanes.clone(), extent, kind.scalar, level);
        assert_eq!(unit.operations.level, level);
        let mut check = Check::new(random, kind, action, &blocks, shared.is_some());
        for plan in plan.iter().map(Some).chain([None]) {
            let sides = check.sides().offset(0, shift as usize);
            // SAFETY: the arrays hold every unit, and the plan is that of the indices.
            unsafe { unit.run(action.kernels(unit.operations), sides, indices, count, plan) };
            let plan = plan.map(|plan| plan.layout().describe("unit").to_string());
            let unit = layout.describe("byte");
            let case = format_args!("{level:?}, {count} of {unit} in {extent}, {is_null}, {shared:?}, plan {plan:?}");
            check.expect(&blocks, case);
        }
    }
}

#[test]
fn copies_match_the_plain_loop() {
    let (kinds, actions) = (Kind::numbers(), Action::all([Op::Insert]));
    cases(600, |random| {
        let (kind, action) = (kinds[random.size(kinds.len()) - 1], random.pick(&actions));
        check_list(random, kind, action, 3000);
    });
}

#[test]
fn sums_match_the_plain_loop() {
    let (kinds, actions) = (Kind::numbers(), [Action::Unpack(Op::Add), Action::Fetch(Op::Add)]);
    let tuned: Vec<_> = kinds.into_iter().filter(|kind| matches!(kind.size(), 4 | 8)).collect();
    cases(300, |random| {
        let (kind, action) = (random.pick(&tuned), random.pick(&actions));
        check_list(random, kind, action, 1500);
    });
}

#[test]
fn every_operation_on_every_scalar_matches_the_plain_loop() {
    cases(2, |random| {
        for kind in Kind::all() {
            for action in Action::all(Op::ALL.into_iter().filter(|&op| kind.has(op))) {
                check_list(random, kind, action, 300);
            }
        }
    });
}

#[test]
fn long_lists_match_the_plain_loop() {
    let (kinds, actions) = (Kind::numbers(), Action::all([Op::Insert, Op::Add]));
    cases(8, |random| {
        let (kind, action) = (random.pick(&kinds), random.pick(&actions));
        check_list(random, kind, action, 150_000);
    });
}

#[test]
fn scalars_have_exactly_their_operations() {
    for (kind, &level) in Kind::all().into_iter().flat_map(|kind| LEVELS.iter().map(move |level| (kind, level))) {
        for (op, fetch) in Op::ALL.into_iter().flat_map(|op| [(op, false), (op, true)]) {
            assert_eq!(Operations::of(kind.scalar, level).get(op, fetch).is_some(), kind.has(op), "{kind:?} {op:?}");
        }
    }
}
