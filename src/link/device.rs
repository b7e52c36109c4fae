//! The GPU half of a link.

use std::sync::{Mutex, PoisonError};

use super::{Link, PACK_SLOT, action_of};
use crate::cuda::{Context, DeviceMemory, DeviceUnit};
use crate::error::{Result, error};

pub struct Device {
    pub unit: DeviceUnit,
    /// The root, leaf and self buffers.
    buffers: Mutex<[Option<DeviceMemory>; 3]>,
}

impl Device {
    pub fn has(&self, slot: usize) -> bool {
        slot == PACK_SLOT || self.unit.has(action_of(slot).op)
    }
}

impl Link {
    /// The host half is set up. A link that has a GPU half for that unit keeps it.
    pub fn set_up_device(&mut self) -> Result {
        let unit = self.host()?.unit.clone();
        self.device.get_or_insert_with(|| Box::new(Device { unit: DeviceUnit::new(unit), buffers: Mutex::default() }));
        Ok(())
    }

    pub fn device(&self) -> Result<&Device> {
        self.device.as_deref().ok_or_else(|| {
            let unready = error!(WrongState, "the link is not set up for the GPU: call PetscSFPackSetUp_Device first");
            Context::ensure_possible().err().unwrap_or(unready)
        })
    }

    /// As [`buffer`](Self::buffer), in the current context.
    pub fn device_buffer(&self, which: i32, count: usize) -> Result<*mut u8> {
        let mut buffers = self.device()?.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let (buffer, bytes) = (super::choose(&mut buffers, which)?, self.bytes_for(count)?);
        Ok(match buffer {
            Some(held) if held.bytes >= bytes => held.address,
            _ => buffer.insert(Context::current().and_then(|_| DeviceMemory::new(bytes))?).address,
        })
    }
}
