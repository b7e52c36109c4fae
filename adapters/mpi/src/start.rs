//! The first call: finds the MPI, and starts the engine if that was built for it.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use sfpack_host::{self as host, Library};

use crate::{Export, FUNCTIONS, Function};

/// The engine's one export. `sees_every_completion` says whether it may stage nonblocking calls.
type Start = unsafe extern "C" fn(exports: *const Export, count: usize, takes_all: bool, sees_every_completion: bool);

/// Whether the engine runs, or why not.
static OUTCOME: OnceLock<Result<(), String>> = OnceLock::new();

/// Fills one slot, and gives what it then holds. Other threads pass their calls on while the first starts the engine.
pub fn resolve(function: &Function, level: usize) -> *mut c_void {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    let slot = &function.slots[level];
    let _ = slot.compare_exchange(null_mut(), host::next(function.names[level]), Relaxed, Relaxed);
    if !HAS_BEGUN.swap(true, Relaxed) {
        OUTCOME.get_or_init(start_engine);
    }
    slot.load(Acquire)
}

fn start_engine() -> Result<(), String> {
    let takes_all = match std::env::var_os("SFPACK_MPI").unwrap_or_default() {
        setting if setting.is_empty() || setting == "auto" => false,
        setting if setting == "always" => true,
        setting if setting == "off" => return Err("SFPACK_MPI is off".into()),
        setting => {
            let mistake = format!("SFPACK_MPI is {setting:?}, but must be auto, always or off");
            host::say(format_args!("sfpack: {mistake}. The MPI handles every call."));
            return Err(mistake);
        }
    };
    let mpi = host::find(c"PMPI_Init").ok_or("the program's MPI is not a shared library")?;
    let (running, wanted) =
        (identity(&mpi), concat!(env!("SFPACK_MPI_FAMILY"), " (MPI ", env!("SFPACK_MPI_STANDARD"), ")"));
    if running != wanted {
        return Err(format!("the program runs {running}, but sfpack was built for {wanted}"));
    }
    let file = host::private_folder().join(concat!("mpi-", env!("SFPACK_MPI_FAMILY"), ".so"));
    // SAFETY: it is ours, and for this family.
    let engine = unsafe { host::open_beside(&mpi, &file) }?;
    let start = host::address(engine, c"sfpack_mpi_start").ok_or("the engine is damaged")?;

    let functions = || FUNCTIONS.iter().copied().flatten();
    let exports: Vec<_> = functions().map(|function| export(function)).collect();
    // A definition in front of ours, as in an MPI that is linked first, need not call us.
    let is_ours = |name| host::address(&Library::this(), name).is_some_and(host::is_own);
    let sees_every_completion = functions().all(|function| is_ours(function.names[1]));
    // SAFETY: the engine of this build has that type.
    unsafe {
        transmute::<*mut c_void, Start>(start)(exports.as_ptr(), exports.len(), takes_all, sees_every_completion)
    };
    Ok(())
}

/// The family, and the version of the standard, which decides the ways to complete a request.
fn identity(mpi: &Library) -> String {
    let (mut major, mut minor) = (0, 0);
    if let Some(get_version) = host::address(mpi, c"PMPI_Get_version") {
        // SAFETY: it has this type in every MPI, and may be called at any time.
        unsafe {
            transmute::<*mut c_void, extern "C" fn(&mut c_int, &mut c_int) -> c_int>(get_version)(
                &mut major, &mut minor,
            )
        };
    }
    format!("{} (MPI {major}.{minor})", host::mpi_family(mpi))
}

fn export(function: &'static Function) -> Export {
    let next = function.names.map(host::next);
    let is_profiled = host::file_at(next[0]) != host::file_at(next[1]);
    Export { name: function.names[1].as_ptr(), slots: &function.slots, next, is_profiled }
}

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn arrange_report() {
        if host::wants_report() {
            // SAFETY: this library stays loaded.
            unsafe { libc::atexit(report) };
        }
    }
    arrange_report
};

/// An engine that runs makes its own.
extern "C" fn report() {
    let reason = match OUTCOME.get() {
        Some(Ok(())) => return,
        Some(Err(reason)) => reason,
        None => "it made none of the calls that the preload handles",
    };
    let (process, program) = (std::process::id(), std::env::current_exe().unwrap_or_default());
    let program = program.file_name().unwrap_or_default().display();
    host::say(format_args!(
        "sfpack's MPI preload in process {process} ({program}): took over nothing, because {reason}"
    ));
}
