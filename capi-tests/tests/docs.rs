//! Every C and Fortran block of the manual compiles, and does what its page says.

use capi_tests::docs::{examples_in, source_from};
use capi_tests::{Fortran, GpuShim, Language, Program, pool_library};

fn c_program(page: &str, name: &str, libraries: &[String]) -> Program {
    Program::with_libraries(&format!("docs-{name}"), &source_from(page, name), Language::StrictC99, libraries)
}

#[test]
fn readme() {
    for printed in c_program("README.md", "readme.c", &[]).run().passes() {
        assert_eq!(printed.stdout, "12 14 16\n");
    }
}

#[test]
fn datatypes() {
    c_program("docs/datatypes.md", "datatypes.c", &[]).run().passes();
}

#[test]
fn forest() {
    c_program("docs/forest.md", "forest.c", &[]).run().ranks(2).passes();
}

#[test]
fn pool() {
    c_program("docs/pool.md", "pool.c", &[pool_library()]).run().passes();
}

#[test]
fn cuda() {
    let Some(shim) = GpuShim::find() else { return };
    for printed in shim.run(&c_program("docs/cuda.md", "cuda.c", &[shim.driver()])).passes() {
        assert_eq!(printed.stdout, "13 10 13, then 10 12\n");
    }
}

#[test]
fn fortran() {
    let source = source_from("docs/fortran.md", "fortran.F90");
    Fortran::new("docs").module(Fortran::INT64).file(&source, &[]).link().run().passes();
}

#[test]
fn no_other_page_has_code() {
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).expect("the folder exists");
    let mut found = Vec::new();
    for page in pages.map(|page| format!("docs/{}", page.expect("an entry").file_name().display())) {
        let languages = ["c", "fortran"].into_iter().filter(|language| !examples_in(&page, language).is_empty());
        found.extend(languages.map(|language| format!("{page} {language}")));
    }
    found.sort();
    assert_eq!(
        found,
        ["docs/cuda.md c", "docs/datatypes.md c", "docs/forest.md c", "docs/fortran.md fortran", "docs/pool.md c"]
    );
}
