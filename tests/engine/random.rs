//! Seeded cases, and the choices that they make.

use std::cell::Cell;
use std::io::Write;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sfpack::kernel::Level;

thread_local!(static SEED: Cell<u64> = const { Cell::new(0) });

pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        let spread = u128::from(seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        Self(TestRng::from_seed(RngAlgorithm::XorShift, &spread.to_le_bytes()))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    pub fn within(&mut self, range: RangeInclusive<isize>) -> isize {
        range.start() + self.below((range.end() - range.start() + 1) as usize) as isize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From 1 to `most`, with every order of magnitude about as likely.
    pub fn size(&mut self, most: usize) -> usize {
        let limit = 2 << self.below(most.max(1).ilog2() as usize + 1);
        1 + self.below(most.clamp(1, limit))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|i| items.swap(i, self.below(i + 1)));
    }
}

/// Writes past the test harness, which hides the output of a test that passes or crashes.
fn announce(message: std::fmt::Arguments) {
    std::io::stderr().write_all(format!("{message}\n").as_bytes()).unwrap();
}

pub static LEVELS: LazyLock<Vec<Level>> = LazyLock::new(|| {
    let (present, absent): (Vec<_>, Vec<_>) = Level::ALL.into_iter().partition(|&level| level <= Level::best());
    absent.iter().for_each(|level| announce(format_args!("skipped: this CPU lacks {level:?}")));
    present
});

extern "C" fn name_the_fault(signal: i32) {
    announce(format_args!("{:?} touched a guard page with seed {}", std::thread::current().name(), SEED.get()));
    // SAFETY: the default action is always valid, and ends the process when the access is retried.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

/// Runs `case` once for each seed below `count`.
pub fn cases(count: u64, case: impl Fn(&mut Random)) {
    // SAFETY: the handler only runs on the way to the end of the process.
    unsafe { libc::signal(libc::SIGSEGV, name_the_fault as *const () as libc::sighandler_t) };
    let seeds = std::env::var("SEEDS").map_or(0..count, |seeds| {
        let (start, end) = seeds.split_once("..").expect("SEEDS is START..END");
        start.parse().unwrap()..end.parse().unwrap()
    });
    for seed in seeds {
        SEED.set(seed);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&mut Random::new(seed))));
        assert!(outcome.is_ok(), "failed with seed {seed}");
    }
}
