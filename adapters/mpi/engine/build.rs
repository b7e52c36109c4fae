fn main() {
    build_support::describe_mpi_header(build_support::use_mpi());
    // The library's C ABI is not ours to export.
    println!("cargo::rustc-cdylib-link-arg=-Wl,--exclude-libs,ALL");
}
