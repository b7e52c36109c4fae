//! Measures the cases.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result};

use super::buffers::Buffers;
use super::cases::Case;
use super::contest::{Contest, Field};
use super::counters::Counters;
use super::hand::HandLoops;
use super::mode::Mode;
use super::results::{Entry, Measurement};
use super::shape::Message;
use super::sizes::Step;
use super::timing::{calls_per_trial, race};
use super::walk::Walk;

/// Counters run for as long as this many trials, which hides the cost of starting and stopping them.
const COUNTED_TRIALS: f64 = 20.0;

/// A case at one size.
pub struct Workload<'a> {
    pub case: &'a Case,
    pub step: Step,
    message: Message,
    walk: Walk,
}

impl<'a> Workload<'a> {
    pub fn new(case: &'a Case, seed: u64, step: Step) -> Option<Self> {
        let message = case.message(seed, step)?;
        Some(Self { case, step, walk: Walk::of_message(&message), message })
    }
}

pub struct Runner<'a> {
    segments: &'a [usize],
    pub field: Field,
    buffers: Buffers,
    pub counters: Counters,
    /// By the name of their case.
    hand_loops: HashMap<String, HandLoops>,
}

impl<'a> Runner<'a> {
    pub fn new(segments: &'a [usize], field: Field) -> Self {
        Self { segments, field, buffers: Buffers::new(), counters: Counters::open(), hand_loops: HashMap::new() }
    }

    /// Adds the hand loop to the contenders of these workloads.
    pub fn compile(&mut self, case: &Case, workloads: &[Workload]) -> Result<()> {
        let loops = HandLoops::compile(workloads.iter().map(|workload| (workload.step, &workload.walk)))?;
        self.hand_loops.insert(case.name.clone(), loops);
        Ok(())
    }

    /// It leaves out the pipelined pack of a message that no segment size would cut.
    pub fn measure(&mut self, workload: &Workload, modes: &[Mode], budget: Duration) -> Result<Vec<Measurement>> {
        let Workload { case, step, ref message, ref walk } = *workload;
        let contest = Contest::new(message, walk, &mut self.buffers, self.field)?;
        let hand = self.hand_loops.get(&case.name).map(|loops| (loops, step));
        let mut measurements = Vec::new();
        for &mode in modes {
            let contenders = contest
                .contenders(mode, hand, self.segments)
                .with_context(|| format!("{} {mode} {step}", case.name))?;
            if contenders.len() == 1 {
                continue;
            }
            let entries =
                race(&contenders, budget, self.field.ranks).into_iter().zip(&contenders).map(|(timing, contender)| {
                    Entry {
                        contender: contender.name.clone(),
                        counts: self.counters.count(contender, calls_per_trial(timing.seconds / COUNTED_TRIALS)),
                        timing,
                    }
                });
            let (case, bytes, layout) = (case.name.clone(), contest.bytes, contest.layout()?);
            measurements.push(Measurement { case, mode, step, bytes, layout, entries: entries.collect() });
        }
        Ok(measurements)
    }
}
