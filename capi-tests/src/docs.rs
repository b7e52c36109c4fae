//! The code in the manual, as programs.

use std::fs;

use crate::program::empty_folder;
use crate::repository;

/// The C or Fortran blocks of a page.
pub fn examples_in(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(repository().join(page)).expect("the page exists");
    let block = |rest: &str| rest.split_once("```").expect("the block ends").0.to_owned();
    text.split(&format!("```{language}\n")).skip(1).map(block).collect()
}

/// Writes a source file with every block of `page`, and gives its path. Block `n` goes where the file of that `name` in
/// `programs/docs/` has `EXAMPLE_n`. Without such a file, the page has one whole program.
pub fn source_from(page: &str, name: &str) -> String {
    let frame = fs::read_to_string(repository().join("capi-tests/programs/docs").join(name));
    let mut source = frame.unwrap_or("EXAMPLE_1".into());
    for (example, number) in examples_in(page, if name.ends_with(".c") { "c" } else { "fortran" }).iter().zip(1..) {
        let marker = format!("EXAMPLE_{number}");
        assert!(source.contains(&marker), "{name} has no place for example {number} of {page}");
        source = source.replace(&marker, example);
    }
    let path = empty_folder(&format!("source-{name}")).join(name);
    fs::write(&path, source).expect("the target folder is writable");
    path.display().to_string()
}
