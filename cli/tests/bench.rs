//! The tool as users run it, on tiny sizes. Nothing here depends on a timing.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::process::Command;

type Row = HashMap<String, String>;

/// A run in a folder of its own.
struct Run {
    code: Option<i32>,
    out: String,
    errors: String,
    folder: tempfile::TempDir,
}

fn sfpack(words: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sfpack"));
    command.args(words.split_whitespace()).current_dir(&folder).env("OMPI_MCA_ess_singleton_isolated", "1");
    // Open MPI processes that start together would otherwise share a session folder.
    let output = adjust(command.env("TMPDIR", folder.path())).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code(), out: text(output.stdout), errors: text(output.stderr), folder }
}

fn bench_with(words: &str, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Run {
    let run = sfpack(&format!("bench --time 0 --csv out.csv {words}"), adjust);
    assert_eq!(run.code, Some(0), "{}{}", run.out, run.errors);
    run
}

fn bench(words: &str) -> Run {
    bench_with(words, |command| command)
}

impl Run {
    /// The reader refuses rows of unequal length.
    fn rows(&self) -> Vec<Row> {
        let mut reader = csv::Reader::from_path(self.folder.path().join("out.csv")).unwrap();
        reader.deserialize().map(Result::unwrap).collect()
    }

    /// The distinct values of a column, sorted.
    fn column(&self, name: &str) -> Vec<String> {
        self.rows().iter().map(|row| row[name].clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The plot's pieces of text, and the names of its elements.
    fn plot(&self) -> (Vec<String>, BTreeSet<String>) {
        let svg = fs::read_to_string(self.folder.path().join("out.svg")).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts = document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
        let elements = document.descendants().filter(|node| node.is_element());
        (texts.map(|text| text.trim().into()).collect(), elements.map(|node| node.tag_name().name().into()).collect())
    }
}

fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap()
}

#[test]
fn info_names_the_build() {
    let run = sfpack("info", |command| command.env("SFPACK_ISA", "portable"));
    let width = format!("{} bits", sfpack::capi::types::PetscInt::BITS);
    for fact in [env!("CARGO_PKG_VERSION"), "portable", &width] {
        assert!(run.out.contains(fact), "{}", run.out);
    }
    assert!(run.out.contains("Open MPI v") || run.out.contains("MPICH "), "{}", run.out);

    let run = sfpack("info", |command| command.env("SFPACK_ISA", "sse9"));
    assert!(run.code == Some(1) && run.out.is_empty() && run.errors.contains("SFPACK_ISA"), "{}", run.errors);
}

/// The tool fails unless sfpack, MPI and the hand loop agree.
#[test]
fn every_case_runs_in_every_mode() {
    let modes = ["pack", "unpack", "pipeline", "isend-recv", "irecv-send", "isend-irecv", "irecv-isend"];
    let run = bench(&format!("--size 64K --segment 1000 --mode {} --svg out.svg", modes.join(",")));
    let (rows, (labels, _)) = (run.rows(), run.plot());
    let cases = sfpack("bench --list", |command| command).out;
    assert_eq!(cases.lines().count(), 33);
    for case in cases.lines() {
        assert!(run.out.contains(case) && labels.contains(&case.into()), "{case}");
        for mode in modes {
            let found = rows.iter().filter(|row| row["case"] == case && row["mode"] == mode);
            let expected = match mode {
                "pack" | "unpack" => &["sfpack", "MPI", "hand", "memcpy"][..],
                "pipeline" => &["sfpack", "1000"],
                _ => &["sfpack", "MPI"],
            };
            assert_eq!(found.map(|row| &row["contender"]).collect::<Vec<_>>(), expected, "{case} {mode}");
        }
    }
    for row in &rows {
        assert!((56e3..=81920.0).contains(&number(row, "bytes")), "{row:?}");
        let bandwidth = number(row, "bytes") / number(row, "ns");
        assert!((bandwidth - number(row, "gb_per_s")).abs() < 1e-4 * (1.0 + bandwidth), "{row:?}");
    }
    for (one, other) in [("nested-struct", "nested-bytes"), ("blocks-struct", "blocks-vector")] {
        let first = |case| rows.iter().find(|row| row["case"] == case).map(|row| (&row["bytes"], &row["layout"]));
        assert_eq!(first(one), first(other));
    }
}

#[test]
fn filters_select_and_the_table_gives_the_means_of_the_csv() {
    let run = bench("--case face-y,transpose --mode unpack --size 2k:5000 --detail");
    assert_eq!(run.column("case"), ["face-y1", "face-y2", "face-y3", "transpose"]);
    assert_eq!(run.column("mode"), ["unpack"]);
    assert_eq!(run.column("size"), ["2048", "4096"]);
    assert_eq!(run.out.lines().filter(|line| line.contains(" B  sfpack")).count(), 8);
    assert_eq!(run.out.matches("measured again").count(), 6);
    assert_eq!(run.out.contains("Hardware counters: none"), run.column("instructions") == [""]);

    let rows = run.rows();
    let log_time =
        |who| -> f64 { rows.iter().filter(|row| row["contender"] == who).map(|row| number(row, "ns").ln()).sum() };
    let expected = ((log_time("MPI") - log_time("sfpack")) / 8.0).exp();
    let line = run.out.lines().find(|line| line.starts_with("all  ")).unwrap();
    let printed: f64 = line.split_whitespace().nth(3).unwrap().parse().unwrap();
    assert!((printed - expected).abs() < 0.01 + 0.002 * expected, "{expected} in {line}");
}

#[test]
fn the_printed_seed_repeats_a_case_under_another_filter() {
    let layouts = |run: &Run| -> Vec<_> {
        let rows = run.rows().into_iter().filter(|row| row["case"] == "face-x2" && row["mode"] == "irecv-send");
        rows.map(|row| (row["bytes"].clone(), row["layout"].clone())).collect()
    };
    let first = bench("--case face --mode irecv-send --size :8K");
    let seed: u64 = first.out.lines().next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    let again = |seed| layouts(&bench(&format!("--case face-x2 --mode irecv-send,pipeline --size :8K --seed {seed}")));
    assert_eq!(layouts(&first).len(), 8);
    assert_eq!(again(seed), layouts(&first));
    assert_ne!(again(seed + 1), layouts(&first));
}

#[test]
fn by_default_the_costly_modes_take_turns() {
    let rows = bench("--case two-of-three --size 8K:64K").rows();
    let count = |mode| rows.iter().filter(|row| row["mode"] == mode && row["contender"] == "sfpack").count();
    assert_eq!(["pack", "unpack", "pipeline", "isend-recv", "irecv-isend"].map(count), [4, 4, 1, 1, 1]);
}

#[test]
fn hostile_text_stays_text() {
    let title = r#"</text><script>alert("x")</script> ]]> &amp; 'é' <!--"#;
    let words = "--case split-3 --size 1K --mode pack --svg out.svg";
    let (texts, elements) =
        bench_with(words, |command| command.arg("--title").arg(format!("{title}\x01\u{ffff}!"))).plot();
    assert!(texts.contains(&format!("{title}  !")), "{texts:?}");
    assert!(elements.iter().eq(["circle", "line", "polyline", "svg", "text"]), "{elements:?}");
}

#[test]
fn it_runs_without_a_compiler_and_says_so() {
    for compiler in ["./no-such-compiler", "false"] {
        let run = bench_with("--case pair --size 1K --mode pack --svg out.svg", |command| command.env("CC", compiler));
        assert!(run.out.matches("No hand loops").count() == 1 && run.out.contains(compiler), "{}", run.out);
        assert_eq!(run.column("contender"), ["MPI", "memcpy", "sfpack"]);
    }
}

#[test]
fn a_wrong_result_stops_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let header = folder.path().join("short.h");
    fs::write(&header, "#include <string.h>\n#define memcpy(to, from, n) memmove(to, from, (n) / 2)\n").unwrap();
    for mode in ["pack", "unpack"] {
        let words = format!("bench --case two-of-three --size 1K --mode {mode}");
        let run = sfpack(&words, |command| command.env("CC", format!("cc -include {}", header.display())));
        let message = format!("two-of-three {mode} 1K: the results of sfpack and hand differ at byte 8");
        assert!(run.code == Some(1) && run.errors.contains(&message), "{}", run.errors);
    }
}

#[test]
fn bad_options_are_named() {
    for (words, code, message) in [
        ("--case face,nothing", 2, "no case has that in its name"),
        ("--mode sideways", 2, "irecv-isend"),
        ("--size 3K", 2, "none of the sizes"),
        ("--size 8K:1K", 2, "none of the sizes"),
        ("--size 99999999999999999M", 2, "expected a positive size"),
        ("--segment 0", 2, "expected a positive size"),
        ("--seed x", 2, "--seed"),
        ("--time 60001", 2, "--time"),
        ("--title x", 2, "--svg"),
        ("--csv missing/out.csv", 1, "cannot create missing/out.csv"),
        ("--svg missing/out.svg", 1, "cannot create missing/out.svg"),
        ("--case split-1 --size 1K --mode irecv-send --csv /dev/full", 1, "cannot write the CSV file"),
        ("--case blocks --size 1K", 1, "nothing to measure"),
        ("--mode pipeline --size 1K", 1, "nothing to measure"),
    ] {
        let run = sfpack(&format!("bench {words}"), |command| command);
        assert!(run.code == Some(code) && run.errors.contains(message), "{words}: {:?} {}", run.code, run.errors);
    }
}
