//! Star forests. Each run names the parts of `programs/forest/` that it wants, and ends itself if it hangs.

use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Instant;

use capi_tests::{Program, Run, report_skipped};

type Settings = &'static [(&'static str, &'static str)];

const NO_SHARED_MEMORY: Settings = &[("SFPACK_SHARED_MEMORY", "0"), ("EXPECTED_GROUP", "1")];
const PAIRS_OF_RANKS: Settings = &[("SFPACK_SHARED_RANKS", "2"), ("EXPECTED_GROUP", "2")];
const EITHER_TRANSPORT: Settings = &[("EXPECTED_GROUP", "0")];
/// For Open MPI, and for MPICH on UCX.
const LOOPBACK_TCP: Settings = &[
    ("OMPI_MCA_btl", "self,tcp"),
    ("OMPI_MCA_btl_tcp_if_include", "lo"),
    ("UCX_TLS", "self,tcp"),
    ("UCX_NET_DEVICES", "lo"),
];
/// MPICH otherwise has its own shared memory for ranks on one node.
const NO_NEIGHBOURS_IN_MPICH: Settings = &[("MPIR_CVAR_NOLOCAL", "1")];
/// A rank that spins inside MPICH holds its CPU for a whole time slice, so crowded runs must be short.
const FEW_GRAPHS: Settings = &[("GRAPHS", "4"), ("LARGEST_LIST", "400")];

const EVERY_PART: &str = "random edges waiting lifetime large errors finalize";

fn run(ranks: usize, parts: &'static str, settings: &[Settings]) -> Run<'static> {
    static PROGRAM: LazyLock<Program> = LazyLock::new(Program::forest);
    let run = parts.split(' ').fold(PROGRAM.run().ranks(ranks), Run::arg).env("SFPACK_REPORT", "1");
    settings.concat().into_iter().fold(run, |run, (name, value)| run.env(name, value))
}

/// The messages that all ranks sent.
struct Traffic {
    shared: u64,
    mpi: u64,
}

/// Runs take turns, since ranks that wait keep their CPUs busy.
fn passes(run: Run) -> Traffic {
    static TURNS: Mutex<usize> = Mutex::new(0);
    let mut turns = TURNS.lock().unwrap_or_else(PoisonError::into_inner);
    *turns += 1;
    let report = run.passes_once(*turns).stderr;
    let total = |after: &str| {
        let number = |rest: &str| rest.split(' ').next().and_then(|word| word.parse::<u64>().ok()).expect("a count");
        report.split(after).skip(1).map(number).sum()
    };
    Traffic { shared: total("within the rank, "), mpi: total("through shared memory, ") }
}

#[test]
fn one_rank() {
    let traffic = passes(run(1, "random edges lifetime finalize", &[&[("GRAPHS", "60")]]));
    assert_eq!((traffic.shared, traffic.mpi), (0, 0));
}

#[test]
fn shared_memory() {
    let traffic = passes(run(2, EVERY_PART, &[&[("GRAPHS", "40")]]));
    assert!(traffic.shared > 0 && traffic.mpi > 0);
}

#[test]
fn three_to_eight_ranks() {
    assert!(passes(run(3, "random edges errors finalize", &[FEW_GRAPHS])).shared > 0);
    for ranks in 4..=8 {
        assert!(passes(run(ranks, "random", &[FEW_GRAPHS])).shared > 0);
    }
}

#[test]
fn thirty_two_ranks() {
    assert!(passes(run(32, "random", &[&[("GRAPHS", "1")]])).shared > 0);
}

#[test]
fn shared_memory_switched_off() {
    assert_eq!(passes(run(2, EVERY_PART, &[NO_SHARED_MEMORY])).shared, 0);
    assert_eq!(passes(run(3, "random", &[NO_SHARED_MEMORY, FEW_GRAPHS])).shared, 0);
}

#[test]
fn short_shared_memory() {
    const SHORT: Settings = &[("SFPACK_SHARED_MEMORY", "1"), ("LARGEST_LIST", "6000")];
    assert!(passes(run(2, "leases random waiting large", &[SHORT, EITHER_TRANSPORT])).shared > 0);
}

#[test]
fn some_neighbours_off_node() {
    assert!(passes(run(4, "random edges finalize", &[PAIRS_OF_RANKS, FEW_GRAPHS])).shared > 0);
    assert!(passes(run(3, "waiting", &[PAIRS_OF_RANKS])).shared > 0);
}

#[test]
fn loopback_tcp() {
    assert_eq!(passes(run(2, EVERY_PART, &[LOOPBACK_TCP, NO_NEIGHBOURS_IN_MPICH, NO_SHARED_MEMORY])).shared, 0);
    // Diverted messages then move only while their sender is in MPI.
    assert!(passes(run(2, "random waiting finalize", &[LOOPBACK_TCP])).shared > 0);
}

#[test]
fn random_delays() {
    assert!(passes(run(3, "random", &[FEW_GRAPHS, &[("LONGEST_DELAY", "2000")]])).shared > 0);
}

#[test]
fn a_rank_out_of_memory() {
    for ranks in [1, 3] {
        passes(run(ranks, "memory", &[]));
    }
}

#[test]
fn a_killed_rank_ends_the_job_and_leaves_no_shared_memory() {
    let start = Instant::now();
    let printed = run(2, "killed", &[]).fails();
    let window = printed.stdout.lines().find(|line| line.starts_with("/dev/shm/sfpack-")).expect("there was a window");
    // The program would end itself after two minutes.
    assert!(start.elapsed().as_secs() < 100 && !Path::new(window).exists());
}

#[test]
fn small_dev_shm() {
    // The mount is private to the command.
    const WRAPPER: &[&str] =
        &["unshare", "--mount", "sh", "-c", r#"mount -t tmpfs -o size=64m tmpfs /dev/shm && exec "$@""#, "sh"];
    if !Command::new(WRAPPER[0]).args(&WRAPPER[1..]).arg("true").output().is_ok_and(|output| output.status.success()) {
        return report_skipped("forests with a small /dev/shm (mounting one is not permitted)");
    }
    // It fills up after the window is made, or before. TCP keeps MPI itself from needing more of it.
    for parts in ["random large", "share fill random large", "fill random large"] {
        assert!(passes(run(2, parts, &[LOOPBACK_TCP, EITHER_TRANSPORT]).under(WRAPPER)).shared > 0);
    }
}

#[test]
fn message_at_byte_2_to_the_31() {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let first_number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
    let available = read("/proc/meminfo").split_once("MemAvailable:").and_then(|(_, rest)| first_number(rest));
    let limit = first_number(&read("/sys/fs/cgroup/memory.max")).unwrap_or(u64::MAX);
    if limit.min(available.unwrap_or(0) << 10) < 6 << 30 {
        return report_skipped("a forest's message of 2^31 bytes (it needs 6 GiB of memory)");
    }
    assert_eq!(passes(run(3, "huge", &[])).mpi, 2);
}
