//! The Fortran module, from Fortran programs. Every run happens twice: with libsfpack.so and with libsfpack.a.

use std::sync::LazyLock;

use capi_tests::{Fortran, Printed, Program};

const MISUSE: &str = "capi-tests/programs/fortran/misuse.F90";

static MODULE: LazyLock<Fortran> = LazyLock::new(|| Fortran::new("module").module(Fortran::INT64));

fn with_support(folder: &str, name: &str, flags: &[&str]) -> Fortran {
    let build = Fortran::new(folder).using(&MODULE).file("capi-tests/programs/fortran/support.F90", flags);
    build.file(&format!("capi-tests/programs/fortran/{name}.F90"), flags)
}

/// The flags for `mpi_f08`'s handles, and for integers.
const HANDLES: [(&str, &[&str]); 2] = [("f08", &[]), ("integer", &["-DINTEGER_HANDLES"])];
const UNOPTIMISED: (&str, &[&str]) = ("O0", &["-O0", "-fcheck=bounds,pointer"]);

/// Runs a program with each kind of handle.
fn passes(name: &str) -> Vec<Printed> {
    let program = |(kind, flags)| with_support(&format!("{name}-{kind}"), name, flags).link();
    HANDLES.map(program).iter().flat_map(|program| program.run().passes()).collect()
}

fn assert_prints(program: &Program, words: &str) {
    for printed in program.run().passes() {
        assert!(printed.stdout.contains(words), "{}", printed.stdout);
    }
}

fn assert_misses_symbol(build: Fortran, symbol: &str) {
    let errors = build.file(MISUSE, &[]).try_link().err().expect("the mixture must not link");
    assert!(errors.contains("undefined") && errors.contains(symbol), "{errors}");
}

#[test]
fn kernels() {
    passes("kernels");
}

#[test]
fn arrays() {
    passes("arrays");
}

/// Without optimisation, gfortran checks for contiguity in another way.
#[test]
fn arrays_unoptimised() {
    with_support("arrays-O0", "arrays", UNOPTIMISED.1).link().run().passes();
}

#[test]
fn datatypes() {
    passes("datatypes");
}

#[test]
fn buffers() {
    for (kind, flags) in HANDLES.into_iter().chain([UNOPTIMISED]) {
        let build = with_support(&format!("buffers-{kind}"), "buffers", flags);
        build.file("capi-tests/programs/fortran/legacy.F90", &["-std=legacy", "-w"]).link().run().passes();
    }
}

#[test]
fn forests() {
    for (kind, flags) in HANDLES.into_iter().chain([UNOPTIMISED]) {
        let program = with_support(&format!("forests-{kind}"), "forests", flags).link();
        for ranks in [1, 3] {
            program.run().ranks(ranks).passes();
        }
    }
}

#[test]
fn links() {
    passes("links");
}

#[test]
fn errors() {
    let (bits, isa) = (if Fortran::INT64 { 64 } else { 32 }, capi_tests::levels_of_this_cpu().last().unwrap());
    for printed in passes("errors") {
        assert_eq!(printed.stdout, format!("version {}, {bits}-bit indices, {isa}\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn example() {
    let program = Fortran::new("example").using(&MODULE).file("examples/cmake-fortran/main.f90", &[]).link();
    for printed in program.run().ranks(3).passes() {
        assert!(printed.stdout.contains("the row arrived intact"), "{}", printed.stdout);
    }
}

/// The program itself compares its result with a serial computation.
#[test]
fn stencil() {
    let program = Fortran::new("stencil").using(&MODULE).file("examples/stencil/main.f90", &[]).link();
    let answers: Vec<_> = (1..=4).flat_map(|ranks| program.run().ranks(ranks).passes()).map(|it| it.stdout).collect();
    assert!(answers[0].contains("checksum") && answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
}

#[test]
fn wrong_index_kind_does_not_compile() {
    let build = Fortran::new("index-kind").using(&MODULE);
    let wrong = if Fortran::INT64 { 4 } else { 8 };
    for (array, words) in [("LIST", "Type mismatch"), ("PLAN", "no specific subroutine")] {
        let errors = build.refusal(MISUSE, &["-Wno-error", &format!("-D{array}_KIND={wrong}")]);
        assert!(errors.contains(words), "{errors}");
    }
    assert_prints(&build.file(MISUSE, &[]).link(), "packed 6");
}

#[test]
fn other_index_width_does_not_link() {
    let other = Fortran::new("other-width").module(!Fortran::INT64);
    assert_misses_symbol(Fortran::new("other-mod-file").using(&MODULE).with_module_file_of(&other), "f_petscsfpack");
    assert_misses_symbol(other, "PetscSFPackCreate");
}

#[test]
fn module_of_another_mpi_does_not_link() {
    if let Some(build) = Fortran::of_another_mpi("module-of-another-mpi") {
        assert_misses_symbol(build.module(Fortran::INT64), "sfpack_fortran_handle_of_");
    }
}

/// Integer handles carry no trace of their MPI, so only their values or the module's MPI_BOTTOM give this away.
#[test]
fn program_of_another_mpi_gets_a_message() {
    if let Some(build) = Fortran::of_another_mpi("program-of-another-mpi") {
        match build.using(&MODULE).file(MISUSE, &[]).run_shared() {
            Ok(text) => assert!(text.contains("the MPI that sfpack uses") || text.contains("was built for"), "{text}"),
            Err(errors) => assert!(errors.to_lowercase().contains("_bottom"), "{errors}"),
        }
    }
}

#[test]
#[ignore = "a measurement: see docs/fortran.md"]
fn overhead() {
    let program = with_support("overhead", "overhead", &[]).c_file("capi-tests/programs/fortran/overhead.c").link();
    let [shared, archive] = program.run().passes();
    println!("libsfpack.so\n{}libsfpack.a\n{}", shared.stdout, archive.stdout);
}
