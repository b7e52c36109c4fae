//! Whose memory an address is. This asks only a GPU runtime that the program has loaded itself.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::transmute;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{LazyLock, Mutex, PoisonError};

use sfpack_host::{self as host, LoadWatch};

/// Runtimes that hand out pointers which we cannot ask about.
const OPAQUE: [&str; 4] = ["libamdhip64.", "libhsa-runtime64.", "libze_loader.", "libze_intel_gpu."];

/// [`Runtime::NONE`], [`Runtime::OPAQUE`], or the address of `cuPointerGetAttributes`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Runtime(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Host,
    /// The host's, and known to CUDA.
    Pinned,
    Managed,
    Device,
    Unknown,
}

impl Runtime {
    pub const NONE: Self = Self(0);
    pub const OPAQUE: Self = Self(1);

    /// A program loads its runtime whenever it likes, so this looks each time.
    #[inline(always)]
    pub fn loaded() -> Self {
        static WATCH: LazyLock<LoadWatch> = LazyLock::new(LoadWatch::new);
        static SURVEYED: AtomicU64 = AtomicU64::new(u64::MAX);
        static FOUND: AtomicUsize = AtomicUsize::new(0);
        let loads = WATCH.loads();
        if loads != SURVEYED.load(Acquire) {
            survey(&FOUND);
            SURVEYED.store(loads, Release);
        }
        Self(FOUND.load(Relaxed))
    }

    #[inline(never)]
    pub fn memory_at(self, address: *const u8) -> Memory {
        type Query = unsafe extern "C" fn(c_uint, *const c_int, *const *mut c_void, u64) -> c_int;
        /// Values of `CUpointer_attribute`.
        const MEMORY_TYPE_AND_IS_MANAGED: [c_int; 2] = [2, 8];
        const NOT_INITIALIZED: c_int = 3;
        let query = match self {
            Self::NONE => return Memory::Host,
            Self::OPAQUE => return Memory::Unknown,
            Self(query) => query,
        };
        let (mut kind, mut is_managed): (c_uint, c_uint) = (0, 0);
        let answers = [&raw mut kind, &raw mut is_managed];
        // SAFETY: the driver's function, with a place for each attribute.
        let code = unsafe {
            transmute::<usize, Query>(query)(
                2,
                MEMORY_TYPE_AND_IS_MANAGED.as_ptr(),
                answers.as_ptr().cast(),
                address.addr() as u64,
            )
        };
        // `kind` is a `CUmemorytype`, or 0 for memory that CUDA does not know.
        match (code, kind, is_managed) {
            (NOT_INITIALIZED, ..) | (0, 0, 0) => Memory::Host,
            (0, _, 1..) => Memory::Managed,
            (0, 1, _) => Memory::Pinned,
            (0, ..) => Memory::Device,
            _ => Memory::Unknown,
        }
    }
}

#[cold]
fn survey(found: &AtomicUsize) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let files = host::loaded_files();
    let named = |stem: &str| {
        files
            .iter()
            .find(|file| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(stem.as_bytes())))
    };
    let runtime = match (named("libcuda."), named("libcudart")) {
        _ if OPAQUE.into_iter().any(|stem| named(stem).is_some()) => Runtime::OPAQUE,
        (Some(driver), _) => {
            host::pinned_address(driver, c"cuPointerGetAttributes").map_or(Runtime::OPAQUE, |at| Runtime(at.addr()))
        }
        (None, Some(_)) => Runtime::OPAQUE,
        (None, None) => Runtime::NONE,
    };
    found.store(runtime.0, Relaxed);
}
