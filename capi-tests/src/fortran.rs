//! Compiles the Fortran module and programs that use it.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::program::{compile, empty_folder, link_by};
use crate::{Language, MPI_ENVIRONMENT, Program, report_skipped, repository, succeed};

const FLAGS: [&str; 6] = ["-O2", "-g", "-std=f2018", "-Wall", "-Wextra", "-Werror"];

/// A folder in which one Fortran wrapper compiles files in turn, each seeing the modules of those before.
pub struct Fortran {
    wrapper: PathBuf,
    folder: PathBuf,
    objects: Vec<PathBuf>,
}

impl Fortran {
    /// Whether the library has 64-bit indices.
    pub const INT64: bool = cfg!(feature = "int64");

    /// With the wrapper of the library's MPI. No two tests may share a `name`.
    pub fn new(name: &str) -> Self {
        let folder = empty_folder(&format!("fortran-{name}"));
        Self { wrapper: MPI_ENVIRONMENT["MPIFORT"].clone().into(), folder, objects: Vec::new() }
    }

    /// With the wrapper of the other of Debian's two MPIs, if it is installed.
    pub fn of_another_mpi(name: &str) -> Option<Self> {
        let mut ours = Self::new(name);
        let other = match ours.wrapper.extension().and_then(|family| family.to_str()) {
            Some("mpich") => Some(ours.wrapper.with_extension("openmpi")),
            Some("openmpi") => Some(ours.wrapper.with_extension("mpich")),
            _ => None,
        };
        let Some(other) = other.filter(|wrapper| wrapper.exists()) else {
            report_skipped(&format!("{name} (it needs both of Debian's MPIs)"));
            return None;
        };
        ours.wrapper = other;
        Some(ours)
    }

    /// `source` is given from the top of the repository.
    fn compiler(&self, source: &str, flags: &[&str]) -> Command {
        let mut compiler = Command::new(&self.wrapper);
        compiler.current_dir(&self.folder).args(FLAGS).args(flags).arg("-c").arg(repository().join(source));
        compiler
    }

    pub fn file(mut self, source: &str, flags: &[&str]) -> Self {
        succeed(&mut self.compiler(source, flags));
        self.objects.push(self.folder.join(Path::new(source).with_extension("o").file_name().expect("a file")));
        self
    }

    pub fn c_file(mut self, source: &str) -> Self {
        self.objects.extend(compile(source, Language::StrictC99, &self.folder));
        self
    }

    pub fn library(mut self, file: &str) -> Self {
        self.objects.push(file.into());
        self
    }

    pub fn module(self, int64: bool) -> Self {
        self.file("fortran/sfpack.F90", if int64 { &["-DSFPACK_INT64"] } else { &[] })
    }

    /// Compiles against the module files of `other`, and links with its objects.
    pub fn using(mut self, other: &Self) -> Self {
        std::fs::copy(other.folder.join("sfpack.mod"), self.folder.join("sfpack.mod")).expect("it has the module");
        self.objects.extend_from_slice(&other.objects);
        self
    }

    /// Compiles against the module file of `other`, but keeps the objects that it has.
    pub fn with_module_file_of(self, other: &Self) -> Self {
        Self { objects: self.objects.clone(), ..self.using(other) }
    }

    /// What the compiler says about a file that must not compile.
    pub fn refusal(&self, source: &str, flags: &[&str]) -> String {
        let output = self.compiler(source, flags).output().expect("the compiler starts");
        assert!(!output.status.success(), "{source} compiles with {flags:?}");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    pub fn link(&self) -> Program {
        self.try_link().unwrap_or_else(|errors| panic!("the program does not link:\n{errors}"))
    }

    /// What a program prints that need only link with the shared library, or else what the linker says.
    pub fn run_shared(&self) -> Result<String, String> {
        self.try_link().map(drop).or_else(|errors| self.folder.join("shared").exists().then_some(()).ok_or(errors))?;
        let program = Program { executables: [(); 2].map(|()| self.folder.join("shared")) };
        let [printed, _] = program.run().passes();
        Ok(printed.stdout)
    }

    /// The program, or what the linker says.
    pub fn try_link(&self) -> Result<Program, String> {
        link_by(&self.wrapper, &self.objects, &self.folder, [&[], &[]])
    }
}
