//! The program that tests star forests.

use crate::Program;
use crate::program::{Language, compile, empty_folder, link_with};

impl Program {
    /// Builds everything in `programs/forest/` and `support/`.
    pub fn forest() -> Self {
        let folder = empty_folder("forest");
        let sources = ["capi-tests/programs/forest", "capi-tests/support"];
        link_with(&sources.map(|source| compile(source, Language::GnuC, &folder)).concat(), &folder, [&[], &[]])
    }
}
