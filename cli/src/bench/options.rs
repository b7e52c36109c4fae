//! The command line of `sfpack bench`, and the measurements that it selects.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use super::cases;
use super::mode::{Mode, Suite};
use super::sizes::{Step, parse_size, parse_steps};

#[derive(Args)]
pub struct Options {
    /// Only the cases whose names contain one of these
    #[arg(long = "case", value_name = "TEXT", value_delimiter = ',', value_parser = parse_case)]
    cases: Vec<String>,
    /// Only these, at every size. By default pack and unpack run at every size, and the others at every fourth
    #[arg(long = "mode", value_name = "MODE", value_delimiter = ',')]
    modes: Vec<Mode>,
    /// Time sfpack through MPI's own names, on one rank or two: [mpirun -n 2] sfpack run sfpack bench --preload
    #[arg(long)]
    pub preload: bool,
    /// Packed bytes: one of 32, 64, 128 ... 256M, or LOW:HIGH. Each size is drawn up to a quarter larger
    #[arg(long, default_value = "1K:20M", value_parser = parse_steps)]
    size: RangeInclusive<Step>,
    /// The segment sizes of the pipelined pack
    #[arg(long = "segment", value_name = "SIZE", value_delimiter = ',')]
    #[arg(default_value = "4K,32K,256K", value_parser = parse_size)]
    pub segments: Vec<usize>,
    /// Draws the sizes, strides and indices. By default it is fresh
    #[arg(long)]
    pub seed: Option<u64>,
    /// The least time for each measurement, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 10, value_parser = value_parser!(u64).range(..=60_000))]
    pub time: u64,
    /// Print every measurement, not only the means
    #[arg(long)]
    pub detail: bool,
    /// Write every measurement to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Draw the results in this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// The plot's title. By default it names the MPI and the instruction set
    #[arg(long, value_name = "TEXT", requires = "svg")]
    pub title: Option<String>,
    /// Print the names of the selected cases, and stop
    #[arg(long)]
    pub list: bool,
}

fn parse_case(text: &str) -> Result<String, &'static str> {
    let known = cases::all().iter().any(|case| case.name.contains(text));
    known.then(|| text.into()).ok_or("no case has that in its name; `sfpack bench --list` prints them")
}

impl Options {
    pub fn wants(&self, case: &str) -> bool {
        self.cases.is_empty() || self.cases.iter().any(|text| case.contains(text))
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> {
        Step::all().filter(|step| self.size.contains(step))
    }

    /// The modes of the case with this number at one size. Unless they are named, the costly ones take turns.
    pub fn modes(&self, case: usize, step: Step, ranks: i32) -> Vec<Mode> {
        let applies = |mode: &Mode| match mode {
            Mode::Pack | Mode::Unpack => ranks == 1,
            Mode::Pipeline => !self.preload,
            Mode::PingPong => ranks == 2,
            _ => true,
        };
        let wanted = |&mode: &Mode| match self.modes[..] {
            [] => mode.suite() == Suite::Local || (case + step.0 + mode as usize).is_multiple_of(4),
            _ => self.modes.contains(&mode),
        };
        Mode::value_variants().iter().copied().filter(applies).filter(wanted).collect()
    }
}
