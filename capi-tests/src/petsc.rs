//! Programs that use a real PETSc too.

use std::process::{Command, Output};

use crate::program::{empty_folder, link_with};
use crate::{MPI_ENVIRONMENT, Program, report_skipped, repository, succeed};

pub struct Petsc {
    package: &'static str,
}

/// Which library comes first on the link line, and so keeps a symbol that both export.
#[derive(Clone, Copy, Debug)]
pub enum First {
    Petsc,
    Sfpack,
}

impl Petsc {
    /// The PETSc that pkg-config finds for this width of index, if it was built with our MPI.
    pub fn find(int64: bool) -> Option<Self> {
        let petsc = Self { package: if int64 { "PETSc64" } else { "PETSc" } };
        let exists = Command::new("pkg-config").args(["--exists", petsc.package]).status();
        let obstacle = if !exists.is_ok_and(|status| status.success()) {
            "pkg-config does not find it"
        } else if petsc.complaints(&["-include", "petscsys.h", "-xc", "/dev/null"]).contains("was configured with") {
            "it was built with another MPI"
        } else {
            return Some(petsc);
        };
        report_skipped(&format!("tests beside {} ({obstacle})", petsc.package));
        None
    }

    fn query(&self, option: &str) -> Vec<String> {
        let output = succeed(Command::new("pkg-config").args([option, self.package]));
        String::from_utf8_lossy(&output.stdout).split_whitespace().map(String::from).collect()
    }

    fn compiler(&self) -> Command {
        let mut compiler = Command::new(&MPI_ENVIRONMENT["MPICC"]);
        compiler.current_dir(repository()).args(["-Wall", "-Wextra", "-Werror", "-Iinclude"]);
        // PETSc's own headers do not pass these warnings.
        compiler.args(self.query("--cflags-only-I").iter().flat_map(|flag| ["-isystem", &flag[2..]]));
        compiler.args(cfg!(feature = "int64").then_some("-DSFPACK_INT64"));
        compiler
    }

    /// What the compiler says against these sources and flags; nothing if they compile.
    pub fn complaints(&self, arguments: &[&str]) -> String {
        let Output { stderr, .. } =
            self.compiler().arg("-fsyntax-only").args(arguments).output().expect("MPICC starts");
        String::from_utf8_lossy(&stderr).into_owned()
    }

    /// Builds a C file, given from the top of the repository.
    pub fn program(&self, source: &str, first: First) -> Program {
        let folder = empty_folder(&format!("beside-petsc-{first:?}"));
        let object = folder.join("main.o");
        succeed(self.compiler().args(["-c", source, "-o"]).arg(&object));
        let mut libraries = self.query("--libs");
        libraries.extend(self.query("--variable=libdir").iter().map(|folder| format!("-Wl,-rpath,{folder}")));
        match first {
            First::Petsc => link_with(&[object], &folder, [&libraries, &[]]),
            First::Sfpack => link_with(&[object], &folder, [&[], &libraries]),
        }
    }
}
