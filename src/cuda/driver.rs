//! The few functions of CUDA's driver that we call, as `cuda.h` declares them.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::LazyLock;

use sfpack_host::Library;

use crate::error::{Result, error};

/// A `CUcontext`, `CUmodule`, `CUfunction` or `CUevent`.
pub type Handle = *mut c_void;
/// A `CUstream`, which is also a `cudaStream_t`.
pub type Stream = *mut c_void;

/// Declares a table of functions that return a status, and `load`, which fills it from a library.
#[macro_export]
macro_rules! cuda_functions {
    ($table:ident: $($name:ident($($type:ty),*);)*) => {
        #[allow(non_snake_case, clippy::type_complexity)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($type),*) -> std::ffi::c_int,)*
        }

        impl $table {
            /// Gives the name of a function that is missing.
            ///
            /// # Safety
            /// The library is CUDA's, and stays loaded.
            pub unsafe fn load(library: &sfpack_host::Library) -> std::result::Result<Self, &'static str> {
                // SAFETY: by the contract, each has this type.
                Ok(unsafe { Self { $($name: *library.get(concat!(stringify!($name), "\0").as_bytes()).or(Err(stringify!($name)))?,)* } })
            }
        }
    };
}

cuda_functions! { Functions:
    cuInit(c_uint);
    cuGetErrorString(c_int, *mut *const c_char);
    cuDriverGetVersion(*mut c_int);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuCtxGetCurrent(*mut Handle);
    cuCtxGetId(Handle, *mut u64);
    cuCtxGetDevice(*mut c_int);
    cuCtxPushCurrent_v2(Handle);
    cuCtxPopCurrent_v2(*mut Handle);
    cuModuleLoadData(*mut Handle, *const c_void);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuLaunchKernel(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Stream, *mut *mut c_void, *mut *mut c_void);
    cuMemAlloc_v2(*mut *mut u8, usize);
    cuMemFree_v2(*mut u8);
    cuMemcpyHtoDAsync_v2(*mut u8, *const c_void, usize, Stream);
    cuStreamCreate(*mut Stream, c_uint);
    cuStreamSynchronize(Stream);
    cuPointerGetAttributes(c_uint, *const c_int, *const *mut c_void, u64);
}

pub struct Driver {
    pub library: Library,
    pub functions: Functions,
}

/// Loads and starts the driver on the first call.
pub fn driver() -> Result<&'static Driver> {
    static DRIVER: LazyLock<Result<Driver>> = LazyLock::new(|| {
        // SAFETY: NVIDIA's driver, which the static keeps.
        unsafe {
            let library =
                Library::new("libcuda.so.1").map_err(|cause| error!(Gpu, "there is no GPU driver: {cause}"))?;
            let functions = Functions::load(&library)
                .map_err(|name| error!(Gpu, "the GPU driver is older than CUDA 12: it lacks {name}"))?;
            let driver = Driver { library, functions };
            driver.check("cuInit", (driver.functions.cuInit)(0)).map(|()| driver)
        }
    });
    DRIVER.as_ref().map_err(Clone::clone)
}

impl Driver {
    #[inline]
    pub fn check(&self, call: &str, code: c_int) -> Result {
        const OUT_OF_MEMORY: c_int = 2;
        if code == 0 {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: it stores a C string or null.
        let cause = unsafe {
            (self.functions.cuGetErrorString)(code, &mut text);
            if text.is_null() { c"unknown" } else { CStr::from_ptr(text) }.to_string_lossy()
        };
        Err(match code {
            OUT_OF_MEMORY => error!(Memory, "the GPU is out of memory in {call}"),
            _ => error!(Gpu, "the GPU driver failed in {call} with error {code}: {cause}"),
        })
    }
}

/// Calls a function of the driver, and turns its code into a result.
#[macro_export]
macro_rules! cuda {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cuda::driver::driver()
            .and_then(|driver| driver.check(stringify!($function), (driver.functions.$function)($($argument),*)))
    };
}
