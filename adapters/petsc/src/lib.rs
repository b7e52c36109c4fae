//! `libsfpack_petsc.so`: recognises the running PETSc, and loads the adapter that was compiled against it.
//!
//! PETSc's structs differ between releases and configurations, so each has an adapter of its own, built from
//! `adapter/`. Where none fits, the program runs on PETSc's own star forests.

mod petsc;

use std::ffi::{CStr, c_char, c_int};
use std::path::Path;
use std::sync::OnceLock;

use petsc::Petsc;
use sfpack_host as host;

/// As `struct adapter` in `adapter/takeover.c`.
#[repr(C)]
struct Adapter {
    take_over: unsafe extern "C" fn(is_reporting: bool) -> c_int,
    summary: unsafe extern "C" fn() -> *const c_char,
}

/// Why everything is left to PETSc.
enum Obstacle {
    /// No build of sfpack would help.
    Unsupported(String),
    /// The user should hear of it.
    Mismatch(String),
}

static RANK: OnceLock<c_int> = OnceLock::new();
static ADAPTER: OnceLock<Result<&Adapter, Obstacle>> = OnceLock::new();

/// `PetscInitialize` calls this on every rank, each time that it runs.
#[unsafe(no_mangle)]
extern "C" fn PetscDLLibraryRegister_sfpack_petsc() -> c_int {
    match ADAPTER.get_or_init(start) {
        // SAFETY: the adapter fits this PETSc, which is starting.
        Ok(adapter) => unsafe { (adapter.take_over)(host::wants_report()) },
        Err(_) => 0,
    }
}

fn start() -> Result<&'static Adapter, Obstacle> {
    let petsc = Petsc::find();
    let rank = *RANK.get_or_init(|| petsc.as_ref().and_then(Petsc::rank).unwrap_or(0));
    let hidden = || Obstacle::Mismatch("this program's PETSc is not a shared library".into());
    let adapter = petsc.as_ref().ok_or_else(hidden).and_then(load);
    if let Err(Obstacle::Mismatch(reason)) = &adapter
        && rank == 0
    {
        host::say(format_args!("sfpack: {reason}. The program continues on PETSc's own star forests."));
    }
    if host::wants_report() {
        // SAFETY: this library stays loaded.
        unsafe { libc::atexit(report) };
    }
    adapter
}

fn load(petsc: &Petsc) -> Result<&'static Adapter, Obstacle> {
    // Both ends of a message must agree on who carries it, and only one of them may have device memory.
    if let Some(device) = petsc.device() {
        return Err(Obstacle::Unsupported(format!(
            "it was built with a device back end ({})",
            device.to_string_lossy()
        )));
    }
    petsc.precision().ok_or_else(|| Obstacle::Unsupported("it has quadruple or half precision".into()))?;
    let identity = petsc.identity().ok_or_else(|| Obstacle::Mismatch("this release of PETSc is unknown".into()))?;
    let folder = host::private_folder();
    let file = folder.join(format!("{identity}.so"));
    if !file.exists() {
        let built = adapters_in(&folder);
        let width = if identity.contains("int64") { ", and -DSFPACK_INT64=ON" } else { "" };
        return Err(Obstacle::Mismatch(format!(
            "this program runs {identity}, but the plugin was built for {built}; \
             build sfpack again with this program's PETSc and MPI{width}"
        )));
    }
    // SAFETY: the file's name says that it is for this MPI.
    let library = unsafe { host::open_beside(&petsc.0, &file) }.map_err(Obstacle::Mismatch)?;
    let adapter = host::address(library, c"sfpack_petsc_adapter");
    let adapter = adapter.ok_or_else(|| Obstacle::Mismatch(format!("{} is not an adapter", file.display())))?;
    // SAFETY: the symbol is such a table, in a library that stays loaded.
    Ok(unsafe { &*adapter.cast() })
}

fn adapters_in(folder: &Path) -> String {
    let files = folder.read_dir().into_iter().flatten().flatten();
    let names = files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
    let mut names: Vec<_> = names.filter(|name| name.starts_with("petsc-")).collect();
    names.sort();
    if names.is_empty() { format!("none (see {})", folder.display()) } else { names.join(" and ") }
}

extern "C" fn report() {
    let summary = match ADAPTER.get() {
        // SAFETY: it gives a C string, and calls neither PETSc nor MPI.
        Some(Ok(adapter)) => unsafe { CStr::from_ptr((adapter.summary)()) }.to_string_lossy().into_owned(),
        Some(Err(Obstacle::Unsupported(reason) | Obstacle::Mismatch(reason))) => {
            format!("left to PETSc: everything, because {reason}")
        }
        None => return,
    };
    let (process, rank) = (std::process::id(), RANK.get().unwrap_or(&0));
    host::say(format_args!("sfpack's PETSc plugin in process {process}, rank {rank}: {summary}"));
}
