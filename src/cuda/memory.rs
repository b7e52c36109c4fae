//! Device memory that we own.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use super::Context;
use super::driver::Handle;
use crate::cuda;
use crate::error::Result;

pub struct DeviceMemory {
    pub address: *mut u8,
    pub bytes: usize,
    /// CUDA's number for the allocation, which is never used again.
    serial: u64,
}

// SAFETY: the host never follows the address.
unsafe impl Send for DeviceMemory {}
// SAFETY: as above.
unsafe impl Sync for DeviceMemory {}

/// The context and the serial number of the allocation at `address`; null and 0 if there is none.
fn owner_of(address: *mut u8) -> Result<(Handle, u64)> {
    /// Values of `CUpointer_attribute`.
    const CONTEXT_AND_BUFFER_ID: [c_int; 2] = [1, 7];
    let (mut context, mut serial): (Handle, u64) = (null_mut(), 0);
    let answers: [*mut c_void; 2] = [(&raw mut context).cast(), (&raw mut serial).cast()];
    // SAFETY: a place for each attribute.
    unsafe {
        cuda!(cuPointerGetAttributes(2, CONTEXT_AND_BUFFER_ID.as_ptr(), answers.as_ptr(), address.addr() as u64))
    }?;
    Ok((context, serial))
}

impl DeviceMemory {
    /// In the current context, aligned to 256 bytes.
    pub fn new(bytes: usize) -> Result<Self> {
        let mut address = null_mut();
        // SAFETY: it stores one address.
        unsafe { cuda!(cuMemAlloc_v2(&mut address, bytes.max(1))) }?;
        Ok(Self { address, bytes, serial: owner_of(address)?.1 })
    }

    /// A copy of `values`, which every stream may use at once.
    pub fn holding<T: Copy>(context: &Context, values: &[T]) -> Result<Self> {
        let memory = Self::new(size_of_val(values))?;
        // SAFETY: both have that length, and the copy has ended on return.
        unsafe {
            cuda!(cuMemcpyHtoDAsync_v2(memory.address, values.as_ptr().cast(), memory.bytes, context.own_stream))?;
            cuda!(cuStreamSynchronize(context.own_stream))?;
        }
        Ok(memory)
    }
}

/// If the program has destroyed the context, the memory has gone with it, and the address may be another's by now.
impl Drop for DeviceMemory {
    fn drop(&mut self) {
        let Some((mut context, _)) = owner_of(self.address).ok().filter(|owner| owner.1 == self.serial) else { return };
        // SAFETY: it is ours. CUDA waits for the kernels that may use it. There is nobody to tell if this fails.
        let _ = unsafe {
            cuda!(cuCtxPushCurrent_v2(context))
                .and_then(|()| cuda!(cuMemFree_v2(self.address)).and(cuda!(cuCtxPopCurrent_v2(&mut context))))
        };
    }
}
