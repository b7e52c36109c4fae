//! Ties the crate whose build script calls this to one MPI.

use std::path::PathBuf;
use std::{env, fs};

/// Sets the crate's rpath, its soname from `SFPACK_SONAME_<crate>`, and `SFPACK_MPI_FAMILY` for its sources.
/// Gives a C compiler that finds `mpi.h`.
pub fn use_mpi() -> cc::Build {
    let name = env::var("CARGO_PKG_NAME").expect("cargo names the package").replace('-', "_");
    let soname_variable = format!("SFPACK_SONAME_{name}");
    for variable in ["MPICC", "MPI_PKG_CONFIG", "CRAY_MPICH_DIR", &soname_variable] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let mpi = build_probe_mpi::probe().unwrap_or_else(|errors| panic!("no MPI was found; set MPICC: {errors:?}"));
    let mut compiler = cc::Build::new();
    compiler.includes(&mpi.include_paths);

    let family = family(compiler.clone());
    refuse_another_mpi(out_folder().join("mpi"), &format!("{family} in {:?}", mpi.include_paths));
    println!("cargo::rustc-env=SFPACK_MPI_FAMILY={family}");

    for path in &mpi.lib_paths {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", path.display());
    }
    if let Ok(soname) = env::var(soname_variable) {
        // Cargo would pass a cdylib-link-arg on to the libraries that depend on this one.
        println!("cargo::rustc-link-arg=-Wl,-soname,{soname}");
    }
    compiler
}

/// Sets `SFPACK_MPI_STANDARD`, such as 3.1, and `cfg(has = "MPI_Send_c")` and the like for what only some MPIs declare.
pub fn describe_mpi_header(compiler: cc::Build) {
    const OPTIONAL: [&str; 4] =
        ["MPI_Send_c", "MPI_Isendrecv", "MPI_Request_get_status_all", "MPIX_Request_is_complete"];
    let header = preprocess(compiler, "#include <mpi.h>\nMPI_VERSION MPI_SUBVERSION\n");
    let mut words = header.split_whitespace().rev();
    let (minor, major) = words.next().zip(words.next()).expect("the test leaves two numbers");
    println!("cargo::rustc-env=SFPACK_MPI_STANDARD={major}.{minor}");
    for name in OPTIONAL {
        println!("cargo::rustc-check-cfg=cfg(has, values(\"{name}\"))");
        if header.contains(&format!(" {name}(")) {
            println!("cargo::rustc-cfg=has=\"{name}\"");
        }
    }
}

fn out_folder() -> PathBuf {
    env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").into()
}

fn preprocess(mut compiler: cc::Build, text: &str) -> String {
    let source = out_folder().join("probe.c");
    fs::write(&source, text).expect("OUT_DIR is writable");
    String::from_utf8_lossy(&compiler.file(source).flag("-P").expand()).into_owned()
}

/// The MPI's binary interface, by the same test as the header's.
fn family(compiler: cc::Build) -> String {
    let test = "#include <mpi.h>\n#if defined(OPEN_MPI)\nopen_mpi\n#elif defined(MPICH_VERSION)\nmpich\n#else\nother_mpi\n#endif\n";
    preprocess(compiler, test).split_whitespace().last().expect("the test leaves one word").to_owned()
}

/// mpi-sys keeps its bindings when MPICC changes, and the mixture would crash at run time.
fn refuse_another_mpi(stamp: PathBuf, mpi: &str) {
    match fs::read_to_string(&stamp) {
        Ok(earlier) => assert!(
            earlier == mpi,
            "this target folder was built for {earlier}, not {mpi}; run `cargo clean` or set CARGO_TARGET_DIR"
        ),
        Err(_) => fs::write(stamp, mpi).expect("OUT_DIR is writable"),
    }
}
