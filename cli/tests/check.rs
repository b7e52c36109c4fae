//! `sfpack check` as users run it.

use std::io::{Write, stderr};
use std::process::Command;

/// The exit code, the output and the errors.
fn check(words: &str, level: &str) -> (Option<i32>, String, String) {
    // Open MPI processes that start together would otherwise share a session folder.
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sfpack"));
    command.arg("check").args(words.split_whitespace()).env("SFPACK_ISA", level);
    let output = command.env("OMPI_MCA_ess_singleton_isolated", "1").env("TMPDIR", folder.path()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn passes_at_every_level() {
    for (seed, level) in ["portable", "avx2", "avx512"].into_iter().enumerate() {
        let (code, out, errors) = check(&format!("--quick --seed {seed}"), level);
        assert_eq!(code, Some(0), "{errors}");
        let transfers = 12 * 46 * 46 * 5;
        assert!(out.starts_with(&format!("passed: {transfers} transfers among 46 layouts of 12 signatures")), "{out}");
        assert!(errors.contains("[12/12]") && !errors.contains("leaked"), "{errors}");
        if !out.contains(level) {
            assert_ne!(level, "portable", "{out}");
            // Unlike `eprintln!`, this shows when the test passes.
            writeln!(stderr(), "skipped: SFPACK_ISA={level} (this CPU lacks it)").unwrap();
        }
    }
}

#[test]
fn names_a_fault_on_each_route() {
    for route in ["whole", "forwards", "backwards", "shuffled", "copy"] {
        let (code, out, errors) = check(&format!("--count 36 --sabotage {route}"), "portable");
        assert_eq!((code, out.as_str()), (Some(1), ""), "{errors}");
        let element = if route == "copy" { 35 } else { 0 };
        let (route, fault) =
            (format!("route {route}"), format!("fault: element {element} (MPI_BYTE at byte {element})"));
        for words in ["failed for 36 MPI_BYTE", &route, "from basic", "to basic", &fault] {
            assert!(errors.contains(words), "no {words:?} in {errors}");
        }
    }
}

#[test]
fn refuses_bad_counts() {
    for (count, code, words) in [("0", 2, "--count"), ("20000000", 1, "limit")] {
        let (actual, _, errors) = check(&format!("--count {count}"), "portable");
        assert!(actual == Some(code) && errors.contains(words), "{errors}");
    }
}
