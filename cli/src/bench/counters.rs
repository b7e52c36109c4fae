//! Hardware counters, where the machine has them.

use std::io;

use perf_event::events::{Cache, CacheId, CacheOp, CacheResult, Hardware};
use perf_event::{Builder, Counter};

use super::timing::Contender;

pub const NAMES: [&str; 4] = ["cycles", "instructions", "cache_misses", "tlb_misses"];

/// Events per call, in the order of [`NAMES`].
pub type Counts = [Option<f64>; 4];

/// They count this thread's events outside the kernel.
pub struct Counters([io::Result<Counter>; 4]);

impl Counters {
    pub fn open() -> Self {
        Self([
            Builder::new(Hardware::CPU_CYCLES).build(),
            Builder::new(Hardware::INSTRUCTIONS).build(),
            Builder::new(Hardware::CACHE_MISSES).build(),
            Builder::new(Cache { which: CacheId::DTLB, operation: CacheOp::READ, result: CacheResult::MISS }).build(),
        ])
    }

    /// Which counters are missing, and why.
    pub fn status(&self) -> String {
        let present: Vec<_> = NAMES.iter().zip(&self.0).filter(|(_, c)| c.is_ok()).map(|(&name, _)| name).collect();
        let Some(error) = self.0.iter().find_map(|counter| counter.as_ref().err()) else { return present.join(", ") };
        let reason = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::Unsupported => "this machine does not offer them".into(),
            io::ErrorKind::PermissionDenied => "not permitted; see kernel.perf_event_paranoid".into(),
            _ => error.to_string(),
        };
        if present.is_empty() {
            format!("none ({reason})")
        } else {
            format!("{}; no others ({reason})", present.join(", "))
        }
    }

    /// Counts over calls of their own, so that the timed ones are undisturbed.
    pub fn count(&mut self, contender: &Contender, calls: usize) -> Counts {
        if self.0.iter().all(Result::is_err) {
            return Counts::default();
        }
        (contender.run)(1);
        let before = self.0.each_mut().map(|counter| {
            let counter = counter.as_mut().ok()?;
            let reading = counter.read_full().ok()?;
            counter.enable().ok().map(|()| (counter, reading))
        });
        (contender.run)(calls);
        let stopped =
            before.map(|entry| entry.and_then(|(counter, before)| counter.disable().ok().map(|()| (counter, before))));
        stopped.map(|entry| {
            let (counter, before) = entry?;
            let after = counter.read_full().ok()?;
            // A counter that had to share its hardware has missed events.
            let unshared =
                after.time_enabled()? - before.time_enabled()? == after.time_running()? - before.time_running()?;
            unshared.then(|| (after.count() - before.count()) as f64 / calls as f64)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use perf_event::events::Software;

    use super::*;

    /// The kernel's own counters go through the same calls, and virtual machines have them too.
    #[test]
    fn counts_are_per_call_and_missing_counters_are_named() {
        let faults = match Builder::new(Software::PAGE_FAULTS).build() {
            Ok(counter) => counter,
            Err(error) => return eprintln!("skipped: perf_event_open fails here: {error}"),
        };
        let absent = || Err(io::ErrorKind::NotFound.into());
        let mut counters = Counters([absent(), Ok(faults), absent(), absent()]);
        assert_eq!(counters.status(), "instructions; no others (this machine does not offer them)");

        // So large an array is mapped afresh each time, and each write is the first in its huge page.
        let twenty_faults = Contender::new("test", || {
            black_box(&mut vec![0u8; 80 << 20]).iter_mut().step_by(4 << 20).for_each(|byte| *black_box(byte) = 1);
            0
        });
        for calls in [2, 5] {
            let [None, Some(count), None, None] = counters.count(&twenty_faults, calls) else {
                panic!("wrong counters")
            };
            assert!((20.0..30.0).contains(&count), "{count}");
        }
    }
}
