//! What the program that we were loaded into has loaded.
//!
//! A drop-in library may land in any program. If it were linked with an MPI or a PETSc, it would bring a second one
//! into a program that has another. So each is a small loader on top of this crate, and opens the code that was
//! built for the program's own libraries only once it has recognised them.

mod load_watch;

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use libloading::os::unix::Library;
use libloading::os::unix::{RTLD_GLOBAL, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};
pub use load_watch::LoadWatch;

/// The address of a symbol in a library or its dependencies.
pub fn address(library: &Library, symbol: &CStr) -> Option<*mut c_void> {
    // SAFETY: any symbol has an address.
    unsafe { library.get::<*mut c_void>(symbol.to_bytes_with_nul()) }.ok().map(|symbol| *symbol)
}

/// The file that holds the code or data at `address`.
#[expect(clippy::not_unsafe_ptr_arg_deref, reason = "the address is only compared")]
pub fn file_at(address: *mut c_void) -> Option<PathBuf> {
    // SAFETY: the struct is plain pointers, and a name that is set is a C string.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null()).then(|| path_of(info.dli_fname))
    }
}

/// # Safety
/// `name` is a C string.
unsafe fn path_of(name: *const libc::c_char) -> PathBuf {
    // SAFETY: by the contract.
    OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes()).into()
}

pub fn loaded_files() -> Vec<PathBuf> {
    unsafe extern "C" fn note(object: *mut libc::dl_phdr_info, _: usize, files: *mut c_void) -> c_int {
        // SAFETY: the dynamic linker names each object, and `files` is the vector below.
        unsafe { (*files.cast::<Vec<PathBuf>>()).push(path_of((*object).dlpi_name)) };
        0
    }
    let mut files = Vec::new();
    // SAFETY: `note` takes that vector.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut files).cast()) };
    files
}

fn reopen(file: &Path, scope: c_int) -> Option<Library> {
    // SAFETY: this loads nothing, so no initialiser runs.
    unsafe { Library::open(Some(file), RTLD_LAZY | libc::RTLD_NOLOAD | scope) }.ok()
}

/// Where to look up the symbols of the library that defines `symbol`, also if Python has loaded it privately.
pub fn find(symbol: &CStr) -> Option<Library> {
    let others = std::iter::once_with(loaded_files).flatten().filter_map(|file| reopen(&file, RTLD_LOCAL));
    std::iter::once(Library::this()).chain(others).find(|library| address(library, symbol).is_some())
}

/// Whether `address` lies in the library that holds this code.
pub fn is_own(address: *mut c_void) -> bool {
    file_at(address) == file_at(is_own as *mut c_void)
}

/// The definition of `symbol` that the program would use without this library, or null.
pub fn next(symbol: &CStr) -> *mut c_void {
    // SAFETY: a C string.
    let global = unsafe { libc::dlsym(libc::RTLD_NEXT, symbol.as_ptr()) };
    if !global.is_null() {
        return global;
    }
    let mut private = loaded_files().into_iter().filter_map(|file| address(&reopen(&file, RTLD_LOCAL)?, symbol));
    private.find(|&address| !is_own(address)).unwrap_or_default()
}

/// The address of a symbol in a loaded file, which then stays loaded.
pub fn pinned_address(file: &Path, symbol: &CStr) -> Option<*mut c_void> {
    address(&ManuallyDrop::new(reopen(file, RTLD_LOCAL)?), symbol)
}

/// The library that itself defines `symbol`, whatever stands in front of its other functions.
pub fn definer(symbol: &CStr) -> Option<Library> {
    reopen(&file_at(address(&find(symbol)?, symbol)?)?, RTLD_LOCAL)
}

/// Lets code that is loaded later use the library that defines `symbol`.
pub fn publish(library: &Library, symbol: &CStr) {
    std::mem::forget(address(library, symbol).and_then(file_at).and_then(|file| reopen(&file, RTLD_GLOBAL)));
}

/// The binary interface of the MPI that `library` uses, by a symbol that its `mpi.h` refers to.
pub fn mpi_family(library: &Library) -> &'static str {
    let families = [(c"ompi_mpi_comm_world", "open_mpi"), (c"MPIR_Dup_fn", "mpich")];
    families.iter().find(|(symbol, _)| address(library, symbol).is_some()).map_or("other_mpi", |known| known.1)
}

/// The folder of the code that the loaders open.
pub fn private_folder() -> PathBuf {
    file_at(private_folder as *mut c_void).unwrap_or_default().with_file_name("sfpack")
}

/// Opens one of our libraries for good, if its MPI is the very one that `host` uses.
///
/// # Safety
/// The file is one of ours, for that family of MPI.
pub unsafe fn open_beside(host: &Library, file: &Path) -> Result<&'static Library, String> {
    // SAFETY: by the contract, its initialisers are harmless.
    let ours = unsafe { Library::open(Some(file), RTLD_NOW | RTLD_LOCAL) }.map_err(|error| error.to_string())?;
    let ours = Box::leak(Box::new(ours));
    let [wanted, running] = [ours, host].map(|library| address(library, c"PMPI_Init").and_then(file_at));
    if wanted != running {
        let [wanted, running] = [wanted, running].map(Option::unwrap_or_default);
        return Err(format!(
            "sfpack was built for the MPI {}, but the program has {}",
            wanted.display(),
            running.display()
        ));
    }
    Ok(ours)
}

pub fn wants_report() -> bool {
    std::env::var_os("SFPACK_REPORT").is_some_and(|value| value == "1")
}

/// One write keeps the lines of several ranks apart. There is nobody to tell if it fails.
pub fn say(line: std::fmt::Arguments) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}
