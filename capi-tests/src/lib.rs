//! Builds programs against the libsfpack that cargo has just made, and runs them.
//!
//! To add a test, write `programs/NAME.c` on top of `support/support.h`, and a line in `tests/programs.rs`:
//!
//! ```ignore
//! Program::test("NAME").run().ranks(3).passes();
//! ```

pub mod docs;
mod forest;
mod fortran;
mod gpu;
mod petsc;
mod pool;
mod program;
mod run;

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

pub use fortran::Fortran;
pub use gpu::GpuShim;
pub use petsc::{First, Petsc};
pub use pool::pool_library;
pub use program::{Language, Program};
pub use run::{Printed, Run, levels_of_this_cpu};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is inside the repository")
}

/// The environment that the scripts give an MPI program: `MPICC`, its `MPIEXEC`, and settings for one machine.
static MPI_ENVIRONMENT: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let script = "source scripts/lib/setup.sh && select_mpi && env -0";
    let output = succeed(Command::new("bash").args(["-c", script]).current_dir(repository()));
    let variables = String::from_utf8_lossy(&output.stdout);
    let variables = variables.split('\0').filter_map(|variable| variable.split_once('='));
    variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
});

fn succeed(command: &mut Command) -> Output {
    let program = command.get_program().to_owned();
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {program:?}: {error}"));
    assert!(
        output.status.success(),
        "{program:?} {:?} ended with {}\n{}{}",
        command.get_args().collect::<Vec<_>>(),
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    output
}

/// Tells the user, who would not see `eprintln!` from a test that passes.
pub fn report_skipped(what: &str) {
    writeln!(std::io::stderr(), "skipped: {what}").expect("stderr is open");
}
