fn main() {
    build_support::describe_mpi_header(build_support::use_mpi());
    // A preloaded libgcc_s would keep a program from the newer one that its own compiler needs.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
