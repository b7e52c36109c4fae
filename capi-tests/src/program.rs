//! Compiles a program once and links it twice.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use crate::{MPI_ENVIRONMENT, repository};

#[derive(Clone, Copy)]
pub enum Language {
    /// With atomics, threads and 128-bit numbers, which the tests need.
    GnuC,
    /// What the header and the examples keep to.
    StrictC99,
    Cxx,
}

impl Language {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::GnuC => &["-std=gnu11", "-pthread"],
            Self::StrictC99 => &["-std=c99", "-pedantic"],
            // Without MPI's own C++ bindings, which need another library and do not pass these warnings.
            Self::Cxx => &["-xc++", "-std=c++11", "-pedantic", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"],
        }
    }
}

pub struct Program {
    /// One with the shared library and one with the static library.
    pub(crate) executables: [PathBuf; 2],
}

impl Program {
    /// Builds `programs/NAME.c` with everything in `support/`.
    pub fn test(name: &str) -> Self {
        static SUPPORT: OnceLock<Vec<PathBuf>> = OnceLock::new();
        let folder = empty_folder(name);
        let mut objects = compile(&format!("capi-tests/programs/{name}.c"), Language::GnuC, &folder);
        // In the first program's folder, which no other process writes to even if each test has its own.
        objects.extend_from_slice(SUPPORT.get_or_init(|| compile("capi-tests/support", Language::GnuC, &folder)));
        link_with(&objects, &folder, [&[], &[]])
    }

    /// Builds a C file, or a folder of them, given from the top of the repository. No two tests may share a `name`.
    pub fn standalone(name: &str, source: &str, language: Language) -> Self {
        Self::with_libraries(name, source, language, &[])
    }

    pub fn with_libraries(name: &str, source: &str, language: Language, libraries: &[String]) -> Self {
        let folder = empty_folder(name);
        link_with(&compile(source, language, &folder), &folder, [libraries, &[]])
    }
}

/// Cargo builds a test's dependencies into the folder of its executable. The libraries one level up are copies
/// that only `cargo build` refreshes.
pub(crate) fn library_folder() -> PathBuf {
    let mut path = env::current_exe().expect("the test has a path");
    path.pop();
    path
}

pub(crate) fn empty_folder(name: &str) -> PathBuf {
    let folder = library_folder().with_file_name("capi-tests").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).expect("the last run's programs can be removed");
    }
    fs::create_dir_all(&folder).expect("the target folder is writable");
    folder
}

fn c_files(source: &Path) -> Vec<PathBuf> {
    if !source.is_dir() {
        return vec![source.to_owned()];
    }
    let files = source.read_dir().expect("the folder is readable").map(|entry| entry.expect("an entry").path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "c")).collect()
}

pub(crate) fn compile(source: &str, language: Language, folder: &Path) -> Vec<PathBuf> {
    let mut build = cc::Build::new();
    build.compiler(&MPI_ENVIRONMENT["MPICC"]).target(env!("TARGET")).host(env!("TARGET")).out_dir(folder);
    build.cargo_metadata(false).emit_rerun_if_env_changed(false);
    build.opt_level(1).debug(true).warnings(true).extra_warnings(true).warnings_into_errors(true);
    // The plain loops that results are compared with must round each product.
    build.flag("-ffp-contract=off").flags(language.flags());
    build.includes(["include", "capi-tests/support"].map(|path| repository().join(path)));
    build.flags(env::var("SFPACK_TEST_FLAG"));
    if let Ok(folder) = env::var("SFPACK_CUDA_HEADERS") {
        build.flag("-isystem").flag(folder);
    }
    if cfg!(feature = "int64") {
        build.define("SFPACK_INT64", None);
    }
    build.files(c_files(&repository().join(source)));
    build.try_compile_intermediates().unwrap_or_else(|error| panic!("{source} does not compile: {error}"))
}

/// Links with other libraries `before` and `after` sfpack.
pub(crate) fn link_with(objects: &[PathBuf], folder: &Path, libraries: [&[String]; 2]) -> Program {
    let linked = link_by(Path::new(&MPI_ENVIRONMENT["MPICC"]), objects, folder, libraries);
    linked.unwrap_or_else(|errors| panic!("the program does not link:\n{errors}"))
}

/// The program, or what the linker says.
pub(crate) fn link_by(
    wrapper: &Path,
    objects: &[PathBuf],
    folder: &Path,
    [before, after]: [&[String]; 2],
) -> Result<Program, String> {
    let [shared, archive] = [("shared", "libsfpack.so"), ("static", "libsfpack.a")].map(|(name, library)| {
        let executable = folder.join(name);
        let mut linker = Command::new(wrapper);
        linker.args(env::var("SFPACK_TEST_FLAG"));
        linker.arg("-o").arg(&executable).args(objects).args(before).arg(library_folder().join(library)).args(after);
        // An old-style rpath comes before LD_LIBRARY_PATH, where there may be another libsfpack.
        linker.args(["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker"]).arg(library_folder());
        let output = linker.args(["-pthread", "-ldl", "-lm"]).output().expect("the linker starts");
        output
            .status
            .success()
            .then_some(executable)
            .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
    });
    Ok(Program { executables: [shared?, archive?] })
}
