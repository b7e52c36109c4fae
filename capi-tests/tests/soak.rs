//! Long random runs against the oracles, for `scripts/soak`. Each prints its number of cases.

use std::env;

use capi_tests::{Program, Run, levels_of_this_cpu};

fn number(name: &str) -> u64 {
    env::var(name).ok().and_then(|text| text.parse().ok()).expect("scripts/soak sets it")
}

/// Runs `passes` at each level, with the first of `count` seeds of its own.
fn at_every_level(run: Run, count: u64, passes: impl Fn(Run, String) -> String) {
    for (turn, level) in (0..).zip(levels_of_this_cpu()) {
        let run = run.clone().env("SFPACK_ISA", level).env("EXPECTED_ISA", level).env("SECONDS_ALLOWED", "36000");
        let printed = passes(run, (number("SOAK_SEED") + turn * count).to_string());
        printed.lines().filter(|line| line.contains("random")).for_each(|line| println!("soak: {level}: {line}"));
    }
}

#[test]
#[ignore = "for scripts/soak"]
fn datatypes() {
    let count = number("SOAK_CASES") / 16;
    let (program, seeds) = (Program::test("type_nests"), count.to_string());
    at_every_level(program.run(), count, |run, first| run.arg(&first).arg(&seeds).passes_once(0).stdout);
}

#[test]
#[ignore = "for scripts/soak"]
fn graphs() {
    let (program, graphs) = (Program::forest(), (number("SOAK_CASES") / 2000).to_string());
    for (ranks, delay) in [(1, "0"), (2, "0"), (2, "100")] {
        let run = program.run().ranks(ranks).arg("random").env("GRAPHS", &graphs).env("LONGEST_DELAY", delay);
        at_every_level(run, 1, |run, seed| run.env("SEED", &seed).passes_once(0).stdout);
    }
}

#[test]
#[ignore = "for scripts/soak"]
fn cycles() {
    Program::test("cycles").run().env("CYCLES", &number("SOAK_CASES").to_string()).passes_once(0);
}

#[test]
#[ignore = "for scripts/soak"]
fn over_4_gib_in_one_call() {
    Program::test("huge_arrays").run().env("DENSE", "1").passes_once(0);
}
