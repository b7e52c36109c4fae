//! Plans of MPI datatypes. Every run happens twice: with libsfpack.so and with libsfpack.a.

use capi_tests::{Language, Program};

#[test]
fn edge_cases() {
    Program::test("type_edges").run().passes_at_every_level();
}

#[test]
fn random_nests() {
    Program::test("type_nests").run().passes_at_every_level();
}

#[test]
fn huge_types() {
    Program::test("type_huge").run().passes_at_every_level();
}

#[test]
fn normal_forms() {
    Program::test("type_forms").run().passes();
}

#[test]
fn comparisons() {
    Program::test("type_compare").run().passes();
}

#[test]
fn errors() {
    Program::test("type_errors").run().passes();
}

#[test]
fn lifetime_and_threads() {
    Program::test("type_lifetime").run().passes_at_every_level();
}

#[test]
fn example_in_the_docs() {
    let (_, rest) = include_str!("../../docs/datatypes.md").split_once("```c\n").expect("the page has an example");
    let (example, _) = rest.split_once("```").expect("the example ends");
    let source = include_str!("../programs/type_example.c").replace("/* THE EXAMPLE */", example);
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/type_example.c");
    std::fs::write(path, source).expect("the target folder is writable");
    Program::standalone("type_example", path, Language::StrictC99).run().passes();
}
