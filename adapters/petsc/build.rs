fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // PetscFinalize closes the plugin, whose report is still to come.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
