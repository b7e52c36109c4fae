//! What we keep for each of the program's CUDA contexts: its kernels, and a stream for our own tables.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_int, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::compiler;
use super::driver::{Handle, Stream};
use super::variant::Variant;
use crate::cuda;
use crate::error::{Result, ensure};

/// Values of `CUdevice_attribute`.
const MULTIPROCESSORS: c_int = 16;
const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;
const PAGEABLE_MEMORY_ACCESS: c_int = 88;
const STREAM_NON_BLOCKING: u32 = 1;

/// From here on, a thread that holds a lock can run while others of its warp wait for it.
const OLDEST_CAPABILITY: c_int = 70;

pub struct Context {
    /// Unlike its handle, never used again for another.
    id: u64,
    capability: c_int,
    pub(super) multiprocessors: usize,
    /// Whether kernels can use the host's ordinary memory.
    pub(super) reads_any_memory: bool,
    /// It waits for none of the program's work.
    pub(super) own_stream: Stream,
    kernels: RwLock<HashMap<Variant, Handle>>,
}

// SAFETY: any thread may hold a handle.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// A value for each context that has asked for one.
pub(super) struct PerContext<T>(Mutex<Vec<(u64, Arc<T>)>>);

impl<T> PerContext<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn get(&self, context: &Context, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.by_id(context.id, make)
    }

    fn by_id(&self, id: u64, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = values.iter().rfind(|known| known.0 == id) {
            return Ok(value.clone());
        }
        make().map(Arc::new).inspect(|value| values.push((id, value.clone())))
    }
}

fn attribute(device: c_int, which: c_int) -> Result<c_int> {
    let mut value = 0;
    // SAFETY: it stores one number.
    unsafe { cuda!(cuDeviceGetAttribute(&mut value, which, device)) }.map(|()| value)
}

fn capability_of(device: c_int) -> Result<c_int> {
    Ok(10 * attribute(device, CAPABILITY_MAJOR)? + attribute(device, CAPABILITY_MINOR)?)
}

impl Context {
    /// Succeeds if there is a GPU, and a way to get kernels for it.
    pub fn ensure_possible() -> Result {
        super::driver::driver().and_then(|_| compiler::ensure_available())
    }

    /// That of the calling thread.
    pub fn current() -> Result<Arc<Self>> {
        static CONTEXTS: PerContext<Context> = PerContext::new();
        let (mut handle, mut id, mut device, mut own_stream) = (null_mut(), 0, 0, null_mut());
        // SAFETY: each call stores one value.
        unsafe {
            cuda!(cuCtxGetCurrent(&mut handle))?;
            ensure!(
                !handle.is_null(),
                Gpu,
                "this thread has no GPU context: call cudaSetDevice or cuCtxSetCurrent first"
            );
            cuda!(cuCtxGetId(handle, &mut id))?;
            CONTEXTS.by_id(id, || {
                cuda!(cuCtxGetDevice(&mut device))?;
                let capability = capability_of(device)?;
                ensure!(capability >= OLDEST_CAPABILITY, Gpu, "the GPU's compute capability is below 7.0");
                let multiprocessors = attribute(device, MULTIPROCESSORS)? as usize;
                let reads_any_memory = attribute(device, PAGEABLE_MEMORY_ACCESS)? != 0;
                cuda!(cuStreamCreate(&mut own_stream, STREAM_NON_BLOCKING))?;
                Ok(Self { id, capability, multiprocessors, reads_any_memory, own_stream, kernels: RwLock::default() })
            })
        }
    }

    pub(super) fn kernel(&self, variant: &Variant) -> Result<Handle> {
        if let Some(&kernel) = self.kernels.read().unwrap_or_else(PoisonError::into_inner).get(variant) {
            return Ok(kernel);
        }
        let kernel = self.load(&variant.source())?;
        Ok(*self.kernels.write().unwrap_or_else(PoisonError::into_inner).entry(*variant).or_insert(kernel))
    }

    /// Compiles a source whose kernel is called `KERNEL`. It lasts as long as the context, which must be current.
    pub fn load(&self, source: &str) -> Result<Handle> {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        let name = format!("sfpack_{:016x}", hasher.finish());
        let image = compiler::image(&name, &format!("#define KERNEL {name}\n{source}"), self.capability)?;
        let (name, mut module, mut kernel) = (CString::new(name).expect("it has no NUL"), null_mut(), null_mut());
        // SAFETY: an image from NVRTC, and a C string.
        unsafe {
            cuda!(cuModuleLoadData(&mut module, image.as_ptr().cast()))?;
            cuda!(cuModuleGetFunction(&mut kernel, module, name.as_ptr()))?;
        }
        Ok(kernel)
    }

    /// Starts `blocks` blocks of 256 threads.
    ///
    /// # Safety
    /// The kernel is this context's, takes one `T`, and touches only valid memory with it.
    pub unsafe fn launch<T>(&self, kernel: Handle, blocks: u32, stream: Stream, arguments: &T) -> Result {
        let (mut parameter, threads) =
            (std::ptr::from_ref(arguments).cast_mut().cast::<c_void>(), super::launch::THREADS as u32);
        // SAFETY: by the contract. The driver copies the arguments before it returns.
        unsafe { cuda!(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, &mut parameter, null_mut())) }
    }
}

/// The driver, the GPUs and the compiler, in a line for people.
pub fn describe() -> Result<String> {
    let (mut version, mut count, mut device, mut name) = (0, 0, 0, [0u8; 256]);
    // SAFETY: each call stores one value, or a C string within the length given.
    unsafe {
        cuda!(cuDriverGetVersion(&mut version))?;
        cuda!(cuDeviceGetCount(&mut count))?;
        cuda!(cuDeviceGet(&mut device, 0))?;
        cuda!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int, device))?;
    }
    let (name, capability) =
        (CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy(), capability_of(device)?);
    let compiler = compiler::version().map_or("no NVRTC".into(), |version| format!("NVRTC {version}"));
    let driver = format!("driver {}.{}", version / 1000, version % 1000 / 10);
    Ok(format!("{count} x {name} (compute capability {}.{}), {driver}, {compiler}", capability / 10, capability % 10))
}
