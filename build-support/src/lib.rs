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

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let family = family(compiler.clone(), out.join("family.c"));
    refuse_another_mpi(out.join("mpi"), &format!("{family} in {:?}", mpi.include_paths));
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

/// The MPI's binary interface, by the same test as the header's.
fn family(mut compiler: cc::Build, source: PathBuf) -> String {
    let test = "#include <mpi.h>\n#if defined(OPEN_MPI)\nopen_mpi\n#elif defined(MPICH_VERSION)\nmpich\n#else\nother_mpi\n#endif\n";
    fs::write(&source, test).expect("OUT_DIR is writable");
    let expanded = compiler.file(source).flag("-P").expand();
    String::from_utf8_lossy(&expanded).split_whitespace().last().expect("the test leaves one word").to_owned()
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
