//! The first GPU, and what this command needs of it beyond what the library does.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use sfpack::cuda::driver::{Handle, driver};
use sfpack::cuda::{Context, DeviceMemory, Stream};
use sfpack::{cuda, cuda_functions};

/// One side of a `CUDA_MEMCPY2D`.
#[repr(C)]
struct Plane {
    x: usize,
    y: usize,
    memory_type: c_int,
    host: *const c_void,
    device: *mut u8,
    array: Handle,
    pitch: usize,
}

#[repr(C)]
pub struct Copy2d {
    from: Plane,
    to: Plane,
    width: usize,
    height: usize,
}

cuda_functions! { Functions:
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuMemcpyDtoH_v2(*mut u8, *const u8, usize);
    cuMemsetD8Async(*mut u8, u8, usize, Stream);
    cuMemcpyDtoDAsync_v2(*mut u8, *const u8, usize, Stream);
    cuMemcpy2DAsync_v2(*const Copy2d, Stream);
    cuEventCreate(*mut Handle, c_uint);
    cuEventRecord(Handle, Stream);
    cuEventElapsedTime(*mut f32, Handle, Handle);
}

pub struct Gpu {
    functions: Functions,
    pub context: Arc<Context>,
    /// Not the default stream, so that work on a wrong one shows.
    pub stream: Stream,
    events: [Handle; 2],
}

macro_rules! call {
    ($functions:expr, $function:ident($($argument:expr),*)) => {
        driver()?.check(stringify!($function), ($functions.$function)($($argument),*))
    };
}

impl Gpu {
    pub fn open() -> Result<Self> {
        const NON_BLOCKING: c_uint = 1;
        let (mut device, mut context, mut stream, mut events) = (0, null_mut(), null_mut(), [null_mut(); 2]);
        // SAFETY: the driver stays loaded, and each call stores one value.
        unsafe {
            let functions = Functions::load(&driver()?.library).map_err(|name| anyhow!("the driver lacks {name}"))?;
            cuda!(cuDeviceGet(&mut device, 0))?;
            call!(functions, cuDevicePrimaryCtxRetain(&mut context, device))?;
            cuda!(cuCtxPushCurrent_v2(context))?;
            cuda!(cuStreamCreate(&mut stream, NON_BLOCKING))?;
            for event in &mut events {
                call!(functions, cuEventCreate(event, 0))?;
            }
            Ok(Self { functions, context: Context::current()?, stream, events })
        }
    }

    pub fn upload<T: Copy>(&self, values: &[T]) -> Result<DeviceMemory> {
        Ok(DeviceMemory::holding(&self.context, values)?)
    }

    pub fn zeros(&self, bytes: usize) -> Result<DeviceMemory> {
        let memory = DeviceMemory::new(bytes)?;
        // SAFETY: it has that length.
        unsafe { call!(self.functions, cuMemsetD8Async(memory.address, 0, bytes, self.stream)) }?;
        Ok(memory)
    }

    /// Waits for the stream first.
    pub fn download(&self, memory: &DeviceMemory) -> Result<Vec<u8>> {
        let mut bytes = vec![0; memory.bytes];
        // SAFETY: both have that length.
        unsafe {
            cuda!(cuStreamSynchronize(self.stream))?;
            call!(self.functions, cuMemcpyDtoH_v2(bytes.as_mut_ptr(), memory.address, bytes.len()))?;
        }
        Ok(bytes)
    }

    /// # Safety
    /// Both sides have so many bytes.
    pub unsafe fn copy(&self, to: *mut u8, from: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: by the contract.
        Ok(unsafe { call!(self.functions, cuMemcpyDtoDAsync_v2(to, from, bytes, self.stream)) }?)
    }

    /// Gathers `rows` rows of `width` bytes that lie `pitch` apart, as `cudaMemcpy2D` does.
    ///
    /// # Safety
    /// Both sides have those rows.
    pub unsafe fn copy_rows(&self, to: *mut u8, from: *mut u8, [rows, width, pitch]: [usize; 3]) -> Result<()> {
        const DEVICE: c_int = 2;
        let plane = |device, pitch| Plane {
            x: 0,
            y: 0,
            memory_type: DEVICE,
            host: null_mut(),
            device,
            array: null_mut(),
            pitch,
        };
        let copy = Copy2d { from: plane(from, pitch), to: plane(to, width), width, height: rows };
        // SAFETY: by the contract.
        Ok(unsafe { call!(self.functions, cuMemcpy2DAsync_v2(&copy, self.stream)) }?)
    }

    /// Seconds for each of `calls` calls in a row, on the GPU's clock.
    pub fn time(&self, calls: usize, work: &dyn Fn() -> Result<()>) -> Result<f64> {
        let ([start, end], mut milliseconds) = (self.events, 0.0);
        // SAFETY: our own events and stream.
        unsafe {
            call!(self.functions, cuEventRecord(start, self.stream))?;
            (0..calls).try_for_each(|_| work())?;
            call!(self.functions, cuEventRecord(end, self.stream))?;
            cuda!(cuStreamSynchronize(self.stream))?;
            call!(self.functions, cuEventElapsedTime(&mut milliseconds, start, end))?;
        }
        Ok(f64::from(milliseconds) / 1e3 / calls as f64)
    }
}
