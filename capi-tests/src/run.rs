//! Runs both executables of a program.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Output};

use crate::{MPI_ENVIRONMENT, Program, report_skipped, succeed};

const LEVELS: [&str; 3] = ["portable", "avx2", "avx512"];

/// The values of `SFPACK_ISA` that this CPU can run, lowest first, found without asking the library.
pub fn levels_of_this_cpu() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        let avx512 = is_x86_feature_detected!("avx512vbmi") && is_x86_feature_detected!("avx512vbmi2");
        return &LEVELS[..if avx512 { 3 } else { 2 }];
    }
    &LEVELS[..1]
}

#[derive(Clone)]
#[must_use]
pub struct Run<'a> {
    program: &'a Program,
    ranks: Option<usize>,
    wrapper: &'a [&'a str],
    arguments: Vec<&'a str>,
    variables: Vec<(&'a str, &'a str)>,
}

/// What one executable printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Program {
    /// One process without a launcher, and none of the user's settings for sfpack.
    pub fn run(&self) -> Run<'_> {
        Run { program: self, ranks: None, wrapper: &[], arguments: Vec::new(), variables: Vec::new() }
    }
}

impl<'a> Run<'a> {
    pub fn ranks(self, ranks: usize) -> Self {
        Self { ranks: Some(ranks), ..self }
    }

    /// Starts the launcher through this command.
    pub fn under(self, wrapper: &'a [&'a str]) -> Self {
        Self { wrapper, ..self }
    }

    pub fn arg(mut self, argument: &'a str) -> Self {
        self.arguments.push(argument);
        self
    }

    pub fn env(mut self, name: &'a str, value: &'a str) -> Self {
        self.variables.push((name, value));
        self
    }

    /// Both executables exit with success, and MPICH's report of leaked datatypes does not appear.
    pub fn passes(&self) -> [Printed; 2] {
        let printed = self.execute();
        report_skipped_parts(&printed);
        printed
    }

    /// The same for one executable, where a run is costly. An even `turn` takes the one with the shared library.
    pub fn passes_once(&self, turn: usize) -> Printed {
        self.execute_one(&self.program.executables[turn % 2])
    }

    /// `test_begin` checks in each run that the level asked for is the one in use.
    pub fn passes_at_every_level(&self) {
        let (present, absent) = LEVELS.split_at(levels_of_this_cpu().len());
        let at = |&level| self.clone().env("SFPACK_ISA", level).env("EXPECTED_ISA", level).execute();
        report_skipped_parts(&present.iter().flat_map(at).collect::<Vec<_>>());
        for level in absent {
            report_skipped(&format!("SFPACK_ISA={level} (this CPU lacks it)"));
        }
    }

    fn execute(&self) -> [Printed; 2] {
        self.program.executables.each_ref().map(|executable| self.execute_one(executable))
    }

    /// The executable with the shared library ends with a failure.
    pub fn fails(&self) -> Printed {
        let output = self.command(&self.program.executables[0]).output().expect("it starts");
        assert!(!output.status.success(), "it passed");
        output.into()
    }

    fn execute_one(&self, executable: &Path) -> Printed {
        let printed = Printed::from(succeed(&mut self.command(executable)));
        assert!(!printed.stderr.contains("leaked"), "{}", printed.stderr);
        printed
    }

    fn command(&self, executable: &Path) -> Command {
        let mut command = match self.ranks {
            Some(ranks) => {
                let words = [self.wrapper, &[&MPI_ENVIRONMENT["MPIEXEC"]]].concat();
                let mut launcher = Command::new(words[0]);
                launcher.args(&words[1..]).args(["-n", &ranks.to_string()]).arg(executable);
                launcher
            }
            None => Command::new(executable),
        };
        command.env_clear().envs(MPI_ENVIRONMENT.iter().filter(|(name, _)| !name.starts_with("SFPACK_")));
        // Spares a lone Open MPI process the start of a daemon.
        command.env("OMPI_MCA_ess_singleton_isolated", "1");
        // The tests of errors expect no GPU.
        command.env("CUDA_VISIBLE_DEVICES", "");
        // Shown only if the test fails.
        println!("running {} with {:?}", executable.display(), self.variables);
        command.envs(self.variables.iter().copied()).args(&self.arguments);
        command
    }
}

impl From<Output> for Printed {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
        Self { stdout, stderr }
    }
}

fn report_skipped_parts(printed: &[Printed]) {
    let lines = printed.iter().flat_map(|printed| printed.stdout.lines());
    let parts: BTreeSet<_> = lines.filter_map(|line| line.strip_prefix("skipped: ")).collect();
    parts.into_iter().for_each(report_skipped);
}
