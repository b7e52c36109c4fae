//! The hand loops: C that knows the layout, compiled for this CPU during the run.

use std::env;
use std::ffi::c_void;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::sizes::Step;
use super::walk::Walk;

const PARAMETERS: &str = "char *restrict data, char *restrict packed, const int *restrict indices";
pub type Loop = unsafe extern "C" fn(data: *mut c_void, packed: *mut c_void, indices: *const i32);

/// The loops of one case, at each of its sizes.
pub struct HandLoops(Library);

impl HandLoops {
    pub fn compile<'a>(walks: impl Iterator<Item = (Step, &'a Walk)>) -> Result<Self> {
        let mut source = String::from("#include <string.h>\n");
        for (step, walk) in walks {
            for packs in [true, false] {
                let (name, body) = (name(step, packs), statements(walk, "data", 0, packs));
                source += &format!("void {name}({PARAMETERS}) {{\n{body}}}\n");
            }
        }
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (input, output) = (folder.path().join("hand.c"), folder.path().join("hand.so"));
        fs::write(&input, source)?;

        let compiler = env::var("CC").ok().filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "cc".into());
        let words: Vec<_> = compiler.split_whitespace().collect();
        let run = Command::new(words[0])
            .args(&words[1..])
            .args(["-std=c99", "-O3", "-march=native", "-fPIC", "-shared", "-o"])
            .args([&output, &input])
            .output()
            .with_context(|| format!("cannot run the C compiler `{compiler}`; set CC"))?;
        ensure!(run.status.success(), "`{compiler}` failed: {}", String::from_utf8_lossy(&run.stderr).trim());
        // SAFETY: the library has no initialisers.
        Ok(Self(unsafe { Library::new(&output) }.context("cannot load them; set TMPDIR to a folder that allows it")?))
    }

    /// The loop is valid while `self` lives.
    pub fn get(&self, step: Step, packs: bool) -> Result<Loop> {
        // SAFETY: every function in the source has this type.
        Ok(*unsafe { self.0.get(name(step, packs).as_bytes()) }?)
    }
}

fn name(step: Step, packs: bool) -> String {
    format!("{}_{step}", if packs { "pack" } else { "unpack" })
}

/// C for `walk`, whose data starts at the expression `at`, inside `depth` loops.
fn statements(walk: &Walk, at: &str, depth: usize, packs: bool) -> String {
    let i = format!("i{depth}");
    let repeat = |count: usize, at: String, body| {
        format!("for (long {i} = 0; {i} < {count}; {i}++) {{\n{}}}\n", statements(body, &at, depth + 1, packs))
    };
    match walk {
        Walk::Copy(bytes) if packs => format!("memcpy(packed, {at}, {bytes}), packed += {bytes};\n"),
        Walk::Copy(bytes) => format!("memcpy({at}, packed, {bytes}), packed += {bytes};\n"),
        Walk::Repeat { count, stride, body } => repeat(*count, format!("{at} + {i} * {stride}"), body),
        Walk::Gather { indices, stride, body } => {
            repeat(indices.len(), format!("{at} + indices[{i}] * {stride}L"), body)
        }
        Walk::Sequence(parts) => {
            parts.iter().map(|(offset, part)| statements(part, &format!("{at} + {offset}"), depth, packs)).collect()
        }
    }
}
