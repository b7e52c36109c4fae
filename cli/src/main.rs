//! The `sfpack` tool. See docs/tool.md.

mod bench;
mod check;
mod info;
mod installed;
mod library;
mod progress;
mod run;
mod session;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::Parser;

/// Runs programs on sfpack, and describes, checks and times it with the MPI that it was built for.
#[derive(Parser)]
#[command(name = "sfpack", version)]
enum Command {
    /// Run an already compiled MPI or PETSc program on sfpack: mpirun -n 4 sfpack run ./app
    Run(run::Options),
    /// Print the version, the MPI, the instruction set and the index width
    Info,
    /// Move data between every pair of test layouts, and stop at the first wrong byte
    Check(check::Options),
    /// Time MPI datatypes beside the MPI, a hand-written loop and memcpy
    Bench(bench::Options),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(options) => return run::run(&options),
        Command::Info => info::run(),
        Command::Check(options) => check::run(&options),
        Command::Bench(options) => bench::run(&options),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen enough.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
        eprintln!("sfpack: {error:#}");
    }
    ExitCode::FAILURE
}
