//! One test for each program. Every run happens twice: with libsfpack.so and with libsfpack.a.

use capi_tests::{Language, Program, levels_of_this_cpu};

#[test]
fn moves() {
    Program::test("moves").run().passes_at_every_level();
}

#[test]
fn reductions() {
    Program::test("reductions").run().passes_at_every_level();
}

#[test]
fn units() {
    Program::test("units").run().passes_at_every_level();
}

#[test]
fn plans() {
    Program::test("plans").run().passes_at_every_level();
}

#[test]
fn threads() {
    Program::test("threads").run().passes_at_every_level();
}

#[test]
fn cache() {
    Program::test("cache").run().passes();
}

#[test]
fn datatypes() {
    Program::test("datatypes").run().passes();
}

#[test]
fn errors() {
    Program::test("errors").run().passes();
}

#[test]
fn lifetime() {
    Program::test("lifetime").run().passes();
}

#[test]
fn failing_allocations() {
    Program::test("no_memory").run().passes();
}

#[test]
fn cycles_leave_the_heap_level() {
    Program::test("cycles").run().passes();
}

#[test]
fn arrays_beyond_4_gib() {
    Program::test("huge_arrays").run().passes_at_every_level();
}

#[test]
fn environment() {
    let program = Program::test("environment");
    let best = levels_of_this_cpu().last().unwrap();
    let bits = if cfg!(feature = "int64") { 64 } else { 32 };

    for printed in program.run().arg("pack").env("EXPECTED_ISA", best).passes() {
        let expected = format!("version {}, {bits}-bit indices", env!("CARGO_PKG_VERSION"));
        assert!(printed.stdout.contains(&expected), "{}", printed.stdout);
        assert!(!printed.stderr.contains("sfpack"), "{}", printed.stderr);
    }
    // SFPACK_ISA is a cap, so the highest level is safe to ask for on any CPU.
    program.run().arg("pack").env("SFPACK_ISA", "avx512").env("EXPECTED_ISA", best).passes();
    program.run().arg("unknown-level").env("SFPACK_ISA", "sse9").passes();

    for printed in program.run().arg("pack").env("SFPACK_REPORT", "1").env("SFPACK_ISA", "portable").passes() {
        assert!(printed.stderr.contains("sfpack") && printed.stderr.contains("portable"), "{}", printed.stderr);
        assert!(!printed.stdout.contains("sfpack"), "{}", printed.stdout);
    }
    for (setting, reports) in [("1", true), ("0", false)] {
        for idle in program.run().env("SFPACK_REPORT", setting).passes() {
            assert_eq!(idle.stderr.contains("sfpack"), reports, "SFPACK_REPORT={setting}: {}", idle.stderr);
        }
    }
}

#[test]
fn header_is_c99() {
    Program::standalone("header-c99", "capi-tests/programs/header.c", Language::StrictC99).run().passes();
}

#[test]
fn header_is_cxx() {
    Program::standalone("header-cxx", "capi-tests/programs/header.c", Language::Cxx).run().passes();
}

#[test]
fn ghost_exchange_example() {
    let program = Program::standalone("ghost_exchange", "examples/ghost_exchange", Language::StrictC99);
    for printed in program.run().ranks(2).arg("8").passes() {
        assert!(printed.stdout.contains("matches the serial result"), "{}", printed.stdout);
    }
}
