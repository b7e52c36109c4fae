//! The measurements, and their CSV form.

use std::io::Write;

use anyhow::Result;

use super::counters::{self, Counts};
use super::mode::Mode;
use super::sizes::Step;
use super::timing::Timing;

/// What a run's figures depend on.
pub struct Setting {
    pub version: String,
    pub instruction_set: String,
    pub mpi: String,
    pub seed: u64,
}

pub struct Entry {
    pub contender: String,
    pub timing: Timing,
    pub counts: Counts,
}

/// One case in one mode at one size.
pub struct Measurement {
    pub case: String,
    pub mode: Mode,
    pub step: Step,
    pub bytes: usize,
    pub layout: String,
    /// sfpack, in one piece, comes first.
    pub entries: Vec<Entry>,
}

impl Measurement {
    /// In 10⁹ packed bytes per second.
    pub fn bandwidth(&self, entry: &Entry) -> f64 {
        self.bytes as f64 / entry.timing.seconds / 1e9
    }

    pub fn entry(&self, contender: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.contender == contender)
    }

    /// sfpack's speed over a peer's, or the speed in segments over that in one piece. Higher is better for sfpack.
    pub fn ratio(&self, contender: &str) -> Option<f64> {
        let slowness = self.entry(contender)?.timing.seconds / self.entries[0].timing.seconds;
        Some(if self.mode == Mode::Pipeline { slowness.recip() } else { slowness })
    }
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value.ln(), count + 1));
    (count > 0).then(|| (sum / f64::from(count)).exp())
}

/// Each value once, in the order of their first appearance.
pub fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}

/// One row for each contender of each measurement.
pub fn write_csv(out: impl Write, setting: &Setting, measurements: &[Measurement]) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let figures = ["case", "mode", "size", "bytes", "contender", "ns", "gb_per_s", "spread", "trials", "ratio"];
    csv.write_record(figures.iter().chain(&counters::NAMES).chain(&["seed", "isa", "mpi", "layout"]))?;
    for measurement in measurements {
        for entry in &measurement.entries {
            let figures = [
                measurement.case.clone(),
                measurement.mode.to_string(),
                measurement.step.bytes().to_string(),
                measurement.bytes.to_string(),
                entry.contender.clone(),
                format!("{:.2}", entry.timing.seconds * 1e9),
                format!("{:.4}", measurement.bandwidth(entry)),
                format!("{:.4}", entry.timing.spread),
                entry.timing.trials.to_string(),
                format!("{:.4}", measurement.ratio(&entry.contender).expect("the entry exists")),
            ];
            let counts = entry.counts.map(|count| count.map(|count| format!("{count:.2}")).unwrap_or_default());
            let context = [&setting.seed.to_string(), &setting.instruction_set, &setting.mpi, &measurement.layout];
            csv.write_record(figures.iter().chain(&counts).chain(context))?;
        }
    }
    Ok(csv.flush()?)
}
