//! `sfpack bench`.

mod buffers;
mod calls;
mod cases;
mod contest;
mod counters;
mod datatype;
mod hand;
mod mode;
mod options;
mod plot;
mod results;
mod runner;
mod shape;
mod sizes;
mod table;
mod timing;
mod walk;

use std::fs::File;
use std::io::{Write, sink, stdout};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
pub use options::Options;

use self::calls::Calls;
use self::cases::Case;
use self::contest::Field;
use self::mode::Suite;
use self::results::{Measurement, Setting};
use self::runner::{Runner, Workload};
use crate::session::Session;
use crate::{info, library, progress};

/// The worst cases are measured again for this many times as long.
const SECOND_LOOK: u32 = 3;

pub fn run(options: &Options) -> Result<()> {
    // A case keeps its number under a filter.
    let cases: Vec<_> = cases::all().into_iter().enumerate().filter(|(_, case)| options.wants(&case.name)).collect();
    if options.list {
        return cases.iter().try_for_each(|(_, case)| Ok(writeln!(stdout(), "{}", case.name)?));
    }
    let (version, instruction_set) = (library::version(), library::instruction_set()?);
    let session = Session::start();
    let ranks = session.ranks();
    let most_ranks = if options.preload { 2 } else { 1 };
    ensure!(
        ranks.count <= most_ranks,
        "run bench on one rank, or two with --preload: {} would disturb each other",
        ranks.count
    );
    let field = Field { ranks, own: Calls::own()?, preloaded: options.preload.then(Calls::preloaded).transpose()? };
    let seed = options.seed.unwrap_or_else(|| ranks.largest(fastrand::u32(..).into()) as u64);
    let setting = Setting { version, instruction_set, mpi: info::mpi_name(), seed };
    // The second rank takes every step of the first, in silence.
    let is_heard = ranks.own == 0;
    let mut out: Box<dyn Write> = if is_heard { Box::new(stdout()) } else { Box::new(sink()) };
    // A bad path fails now, not after minutes.
    let csv = options.csv.as_deref().filter(|_| is_heard).map(create).transpose()?;
    let svg = options.svg.as_deref().filter(|_| is_heard).map(create).transpose()?;

    let mut runner = Runner::new(&options.segments, field);
    let Setting { version, instruction_set, mpi, seed } = &setting;
    writeln!(out, "sfpack {version} ({instruction_set}) beside {mpi}, seed {seed}")?;
    writeln!(out, "Hardware counters: {}", runner.counters.status())?;

    let budget = Duration::from_millis(options.time);
    let measurements =
        measure_all(options, &cases, *seed, budget, &mut runner, &mut out).with_context(|| format!("seed {seed}"))?;
    ensure!(
        !measurements.is_empty(),
        "nothing to measure: these sizes are below one element or one segment, or these modes need other ranks"
    );
    if let Some(file) = csv {
        results::write_csv(file, &setting, &measurements).context("cannot write the CSV file")?;
    }
    if let Some(mut file) = svg {
        let title = options.title.clone().unwrap_or_else(|| format!("sfpack ({instruction_set}) beside {mpi}"));
        file.write_all(plot::svg(&title, &measurements)?.as_bytes()).context("cannot write the plot")?;
    }
    let summary = table::summary(&measurements, |first| {
        let (_, case) = cases.iter().find(|(_, case)| case.name == first.case).expect("it was measured");
        let workload = Workload::new(case, *seed, first.step).expect("it was measured");
        Ok(runner.measure(&workload, &[first.mode], SECOND_LOOK * budget)?.remove(0))
    })?;
    Ok(write!(out, "{summary}")?)
}

fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot create {}", path.display()))
}

fn measure_all(
    options: &Options,
    cases: &[(usize, Case)],
    seed: u64,
    budget: Duration,
    runner: &mut Runner,
    out: &mut dyn Write,
) -> Result<Vec<Measurement>> {
    let ranks = runner.field.ranks;
    let progress = if ranks.own == 0 { progress::bar(cases.len(), "cases")? } else { ProgressBar::hidden() };
    let (mut measurements, mut has_compiler) = (Vec::new(), true);
    for (number, case) in cases {
        if ranks.own == 0 {
            progress::announce(&progress, &case.name);
        }
        let workloads: Vec<_> = options.steps().filter_map(|step| Workload::new(case, seed, step)).collect();
        let modes = |workload: &Workload| options.modes(*number, workload.step, ranks.count);
        if has_compiler
            && workloads.iter().flat_map(modes).any(|mode| mode.suite() == Suite::Local)
            && let Err(error) = runner.compile(case, &workloads)
        {
            has_compiler = false;
            progress.suspend(|| writeln!(out, "No hand loops: {error:#}"))?;
        }
        for workload in &workloads {
            progress.set_message(format!("{} {}", case.name, workload.step));
            for measurement in runner.measure(workload, &modes(workload), budget)? {
                if options.detail {
                    progress.suspend(|| writeln!(out, "{}", table::detail(&measurement)))?;
                }
                measurements.push(measurement);
            }
        }
        progress.inc(1);
    }
    Ok(measurements)
}
