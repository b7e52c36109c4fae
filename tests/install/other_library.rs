//! Another Rust static library, with its own copy of the runtime, for the same program as libsfpack.a.

#[unsafe(no_mangle)]
pub extern "C" fn other_library_unwinds() -> bool {
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err()
}
