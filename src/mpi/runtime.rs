//! The state of the MPI library, and its errors.

use std::ffi::{CStr, c_int};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Result, ensure};

/// Turns the return code of the MPI function `call` into a result.
#[inline]
pub fn check(call: &str, code: c_int) -> Result {
    ensure!(code == 0, Mpi, "{call} failed with MPI error {code}: {}", error_text(code));
    Ok(())
}

/// The first line of MPI's words for a code that it has returned.
#[cold]
fn error_text(code: c_int) -> String {
    // Larger than any MPI's limit.
    let (mut text, mut len) = ([0u8; 4096], 0);
    // SAFETY: the buffer is large enough.
    unsafe { mpi_sys::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut len) };
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    text.lines().next().unwrap_or_default().trim_end_matches(", error stack:").into()
}

/// The first line of what the MPI in this process says about itself.
pub fn library_version() -> &'static str {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        // Larger than any MPI's limit, since this may not be the MPI that we were built for.
        let (mut text, mut len) = (vec![0u8; 1 << 16], 0);
        // SAFETY: the buffer is large enough, and the call is allowed at any time.
        unsafe { mpi_sys::MPI_Get_library_version(text.as_mut_ptr().cast(), &mut len) };
        let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
        text.split(['\n', ',']).next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    });
    &VERSION
}

/// Set while the registry is open, since that is told when `MPI_Finalize` begins.
pub(super) static IS_KNOWN_TO_RUN: AtomicBool = AtomicBool::new(false);

/// Succeeds between `MPI_Init` and `MPI_Finalize` of an MPI whose handles we understand.
#[inline]
pub fn ensure_running() -> Result {
    if IS_KNOWN_TO_RUN.load(Relaxed) { Ok(()) } else { ask_whether_running() }
}

fn ask_whether_running() -> Result {
    const FAMILY: &str = env!("SFPACK_MPI_FAMILY");
    static MISMATCHED: LazyLock<bool> = LazyLock::new(|| match FAMILY {
        "open_mpi" => library_version().contains("MPICH") || library_version().contains("Intel"),
        _ => library_version().contains("Open MPI"),
    });
    ensure!(
        !*MISMATCHED,
        Library,
        "this library was built for {FAMILY}, but the program runs on {}",
        library_version()
    );
    let (mut initialized, mut finalized) = (0, 0);
    // SAFETY: both calls are allowed at any time.
    unsafe {
        call!(MPI_Initialized(&mut initialized))?;
        call!(MPI_Finalized(&mut finalized))?;
    }
    ensure!(finalized == 0, Order, "MPI is not running: MPI_Finalize has been called");
    ensure!(initialized != 0, Order, "MPI is not initialised: call MPI_Init first");
    Ok(())
}

/// Calls an MPI function, and turns its code into a result.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::mpi::check(stringify!($function), mpi_sys::$function($($argument),*))
    };
}
pub(crate) use call;
