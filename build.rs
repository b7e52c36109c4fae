//! Compiles the two C files, and ties the build to one MPI.

fn main() {
    println!("cargo::rerun-if-changed=src/kernel/wide.c");
    // A fused multiply-add would change the last bit of complex products.
    cc::Build::new().file("src/kernel/wide.c").flag("-ffp-contract=off").warnings_into_errors(true).compile("wide");
    #[cfg(feature = "mpi")]
    {
        println!("cargo::rerun-if-changed=src/mpi/shim.c");
        build_support::use_mpi().file("src/mpi/shim.c").compile("shim");
        // MPI keeps pointers to our attribute callbacks, so the library must outlive a dlclose.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
