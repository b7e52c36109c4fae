//! Keeps device memory away from the CPU's kernels.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::transmute;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{LazyLock, Mutex};

use sfpack_host::{self as host, LoadWatch};

use crate::lock;
use crate::report::Reason;

/// Runtimes that hand out pointers which we cannot ask about.
const OPAQUE: [&str; 4] = ["libamdhip64.", "libhsa-runtime64.", "libze_loader.", "libze_intel_gpu."];

/// [`NONE`], [`UNASKABLE`], or the address of `cuPointerGetAttributes`.
static RUNTIME: AtomicUsize = AtomicUsize::new(NONE);
const NONE: usize = 0;
const UNASKABLE: usize = 1;

/// Succeeds if the `offsets` from `base` are the host's memory.
#[inline(always)]
pub fn ensure_host(base: *mut u8, offsets: impl FnOnce() -> Range<i128>) -> Result<(), Reason> {
    static WATCH: LazyLock<LoadWatch> = LazyLock::new(LoadWatch::new);
    static SURVEYED: AtomicU64 = AtomicU64::new(u64::MAX);
    // A program loads its runtime whenever it likes.
    let loads = WATCH.loads();
    if loads != SURVEYED.load(Acquire) {
        survey();
        SURVEYED.store(loads, Release);
    }
    match RUNTIME.load(Relaxed) {
        NONE => Ok(()),
        UNASKABLE => Err(Reason::UnknownGpu),
        query => ask_cuda(query, base, offsets()),
    }
}

#[cold]
fn survey() {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    let files = host::loaded_files();
    let named = |stem: &str| {
        files
            .iter()
            .find(|file| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(stem.as_bytes())))
    };
    let runtime = match (named("libcuda."), named("libcudart")) {
        _ if OPAQUE.into_iter().any(|stem| named(stem).is_some()) => UNASKABLE,
        (Some(driver), _) => host::pinned_address(driver, c"cuPointerGetAttributes").map_or(UNASKABLE, |at| at.addr()),
        (None, Some(_)) => UNASKABLE,
        (None, None) => NONE,
    };
    RUNTIME.store(runtime, Relaxed);
}

#[inline(never)]
fn ask_cuda(query: usize, base: *mut u8, offsets: Range<i128>) -> Result<(), Reason> {
    type Query = unsafe extern "C" fn(c_uint, *const c_int, *const *mut c_void, u64) -> c_int;
    // From cuda.h.
    const MEMORY_TYPE: c_int = 2;
    const IS_MANAGED: c_int = 8;
    const HOST: c_uint = 1;
    const NOT_INITIALIZED: c_int = 3;
    let is_host = |offset: i128| {
        let (mut kind, mut is_managed): (c_uint, c_uint) = (0, 0);
        let (answers, address) = ([&raw mut kind, &raw mut is_managed], base.addr().wrapping_add(offset as usize));
        // SAFETY: the driver's function, with a place for each attribute. Memory that it does not know has kind 0.
        let code = unsafe {
            transmute::<usize, Query>(query)(
                2,
                [MEMORY_TYPE, IS_MANAGED].as_ptr(),
                answers.as_ptr().cast(),
                address as u64,
            )
        };
        code == NOT_INITIALIZED || (code == 0 && kind <= HOST && is_managed == 0)
    };
    // Absolute addresses may lie in any number of allocations.
    let is_on_host = !base.is_null() && is_host(offsets.start) && is_host(offsets.end - 1);
    if is_on_host { Ok(()) } else { Err(Reason::Device) }
}
