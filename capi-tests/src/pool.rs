//! Programs that test libsfpack_pool.so.

use crate::Program;
use crate::program::{Language, compile, empty_folder, library_folder, link_with};

impl Program {
    /// Builds everything in `programs/pool/`. It calls libsfpack only through the checks of `support/`.
    pub fn pool() -> Self {
        let folder = empty_folder("pool");
        let sources = ["capi-tests/programs/pool", "capi-tests/support/check.c"];
        let objects = sources.map(|source| compile(source, Language::GnuC, &folder)).concat();
        link_with(&objects, &folder, [&[pool_library()], &[]])
    }
}

pub fn pool_library() -> String {
    library_folder().join("libsfpack_pool.so").display().to_string()
}
