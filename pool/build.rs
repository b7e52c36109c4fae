fn main() {
    println!("cargo::rerun-if-changed=src/shim.c");
    build_support::use_mpi().file("src/shim.c").compile("pool_shim");
}
