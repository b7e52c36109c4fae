//! Compiles the table of MPI handles, and gives the tool an rpath to its MPI.

fn main() {
    println!("cargo::rerun-if-env-changed=MPICC");
    println!("cargo::rerun-if-changed=src/bench/handles.c");
    let mpi = build_probe_mpi::probe().unwrap_or_else(|errors| panic!("no MPI was found; set MPICC: {errors:?}"));
    cc::Build::new().includes(&mpi.include_paths).file("src/bench/handles.c").compile("handles");
    for path in &mpi.lib_paths {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{}", path.display());
    }
}
