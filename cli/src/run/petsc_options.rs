//! Has PETSc load the plugin, and still load the user's own libraries.
//!
//! `-dll_append` and `-dll_prepend` each take one list, and a later one replaces an earlier one. So the plugin gets
//! whichever of the two the user leaves free.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

pub const VARIABLE: &str = "PETSC_OPTIONS";

/// The user's `PETSC_OPTIONS`, behind an option that loads `plugin`.
pub fn loading(plugin: &Path, arguments: &[OsString]) -> Result<OsString> {
    let (own, path) = (env::var_os(VARIABLE).unwrap_or_default(), plugin.to_string_lossy());
    ensure!(!path.contains([',', '"', '$', '\n']), "PETSc cannot load {path:?}, for its comma, quote, $ or newline");

    if own.to_string_lossy().contains(&*path) {
        return Ok(own);
    }
    let settings = settings(arguments);
    let is_free = |name: &&str| settings.iter().all(|word| !word.to_string_lossy().to_lowercase().contains(name));
    let option = ["dll_append", "dll_prepend"].into_iter().find(is_free);
    let option =
        option.with_context(|| format!("both -dll_append and -dll_prepend are in use; add {path} to either"))?;
    let quote = OsStr::new(if path.contains(char::is_whitespace) { "\"" } else { "" });
    let space = OsStr::new(if own.is_empty() { "" } else { " " });
    Ok([OsStr::new(&format!("-{option} ")), quote, plugin.as_os_str(), quote, space, &own].into_iter().collect())
}

fn words(text: &[u8]) -> impl Iterator<Item = OsString> {
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    let words = lines.flat_map(|line| line.split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty());
    words.map(|word| OsStr::from_bytes(word).into())
}

/// The words from everywhere that PETSc reads options by itself.
fn settings(arguments: &[OsString]) -> Vec<OsString> {
    let variables = [VARIABLE, "PETSC_OPTIONS_YAML"].into_iter().filter_map(env::var_os);
    let mut settings = arguments.to_vec();
    variables.for_each(|text| settings.extend(words(text.as_bytes())));

    let mut files = named_files(&settings);
    files.extend(env::home_dir().map(|home| home.join(".petscrc")));
    files.extend([".petscrc", "petscrc"].map(PathBuf::from));
    let mut seen = HashSet::new();
    while let Some(file) = files.pop() {
        // Reading a pipe would take its contents from the program.
        if file.is_file() && seen.insert(file.clone()) {
            let more: Vec<_> = words(&fs::read(file).unwrap_or_default()).collect();
            files.extend(named_files(&more));
            settings.extend(more);
        }
    }
    settings
}

fn named_files(words: &[OsString]) -> Vec<PathBuf> {
    let names_file =
        |word: &OsStr| ["-options_file", "-options_file_yaml"].iter().any(|key| word.eq_ignore_ascii_case(key));
    words.windows(2).filter(|pair| names_file(&pair[0])).map(|pair| PathBuf::from(&pair[1])).collect()
}
