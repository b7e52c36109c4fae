//! Plans of MPI datatypes. Every run happens twice: with libsfpack.so and with libsfpack.a.

use capi_tests::Program;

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
