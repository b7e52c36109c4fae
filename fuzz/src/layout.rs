//! A normalised layout names the bytes that were spelled, in their order.

#![no_main]

use std::collections::HashSet;

use sfpack::layout::Run;
use sfpack_fuzz::Spelling;

libfuzzer_sys::fuzz_target!(|spelling: Spelling| {
    let Some((layout, offsets)) = spelling.build() else { return };
    let runs = offsets.chunk_by(|a, b| a + 1 == *b).map(|run| Run { offset: run[0], len: run.len() });
    let runs = Vec::from_iter(runs);
    assert_eq!((layout.size(), layout.runs(), layout.to_runs()), (offsets.len(), runs.len(), runs));
    assert_eq!(
        layout.bounds(),
        offsets.iter().min().zip(offsets.iter().max()).map_or(0..0, |(low, high)| *low..high + 1)
    );
    assert!(!layout.is_disjoint() || HashSet::<_>::from_iter(&offsets).len() == offsets.len());
});
