//! `sfpack run`.

mod petsc_options;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use crate::installed;

#[derive(clap::Args)]
pub struct Options {
    /// The program, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

/// Returns only if the program cannot start, with the status that a shell would give.
pub fn run(options: &Options) -> ExitCode {
    let (program, arguments) = options.words.split_first().expect("clap requires one");
    let mut command = Command::new(program);
    if let Some(plugin) = installed::library(installed::PETSC_PLUGIN) {
        match petsc_options::loading(&plugin, arguments) {
            Ok(options) => drop(command.env(petsc_options::VARIABLE, options)),
            Err(error) => eprintln!("sfpack: running without the PETSc plugin: {error}"),
        }
    } else if std::env::var_os("SFPACK_REPORT").is_some_and(|value| value == "1") {
        eprintln!("sfpack: this install has no PETSc plugin");
    }
    let error = command.args(arguments).exec();
    eprintln!("sfpack: cannot run {}: {error}", program.display());
    ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}
