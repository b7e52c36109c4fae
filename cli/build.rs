//! Compiles the table of MPI handles, and ties the tool to one MPI.

fn main() {
    println!("cargo::rerun-if-changed=src/bench/handles.c");
    build_support::use_mpi().file("src/bench/handles.c").compile("handles");
}
