//! `sfpack run`.

mod petsc_options;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::installed;

const PRELOAD: &str = "LD_PRELOAD";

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
    let mut add = |name: &str, variable: &str, value: &dyn Fn(&Path) -> Result<OsString>| match installed::library(name)
        .map(|library| value(&library))
    {
        Some(Ok(value)) => _ = command.env(variable, value),
        Some(Err(error)) => eprintln!("sfpack: running without {name}: {error}"),
        None if sfpack::report::is_enabled() => eprintln!("sfpack: this install has no {name}"),
        None => {}
    };
    add(installed::PETSC_PLUGIN, petsc_options::VARIABLE, &|plugin| petsc_options::loading(plugin, arguments));
    add(installed::MPI_PRELOAD, PRELOAD, &preloading);
    let error = command.args(arguments).exec();
    eprintln!("sfpack: cannot run {}: {error}", program.display());
    ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}

/// The user's own libraries stay in front, where a sanitiser must be.
fn preloading(library: &Path) -> Result<OsString> {
    let (mut list, path) = (std::env::var_os(PRELOAD).unwrap_or_default(), library.to_string_lossy());
    ensure!(!path.contains([' ', ':', '$']), "{PRELOAD} cannot hold {path:?}, for its space, colon or $");
    if !list.to_string_lossy().split([' ', ':']).any(|present| present == path) {
        list.push(if list.is_empty() { "" } else { ":" });
        list.push(library);
    }
    Ok(list)
}
