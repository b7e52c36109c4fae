//! sfpack in one program with a real PETSc.

use capi_tests::{First, Petsc};

const SOURCE: &str = "capi-tests/programs/beside_petsc.c";
const INT64: bool = cfg!(feature = "int64");

#[test]
fn both_work_in_either_link_order() {
    let Some(petsc) = Petsc::find(INT64) else { return };
    for first in [First::Sfpack, First::Petsc] {
        petsc.program(SOURCE, first).run().ranks(2).passes();
    }
}

#[test]
fn both_headers_compile_as_cxx() {
    let Some(petsc) = Petsc::find(INT64) else { return };
    assert_eq!(petsc.complaints(&["-xc++", "-DOMPI_SKIP_MPICXX", SOURCE]), "");
}

#[test]
fn the_other_index_width_does_not_compile() {
    let Some(petsc) = Petsc::find(!INT64) else { return };
    let complaints = petsc.complaints(&[SOURCE]);
    assert!(complaints.contains("the SFPACK_INT64 build of sfpack"), "{complaints}");
}
