//! Links: a unit with its kernels and reusable buffers, and the cache that holds them.

mod cache;
mod device;

use std::ffi::c_void;
use std::sync::atomic::AtomicPtr;
use std::sync::{Arc, Mutex, PoisonError};

pub use cache::{Cache, Keys};

use crate::cuda::{Action, Direction};
use crate::error::{Result, ensure, error};
use crate::kernel::{Kernels, Op};
use crate::memory::Buffer;
use crate::mpi::Datatype;
use crate::plan::Unit;
use crate::report;

/// The kernels that a link can have: pack, then unpack and fetch with each operation.
pub const SLOTS: usize = 1 + 2 * Op::ALL.len();
pub const PACK_SLOT: usize = 0;

pub const fn slot_of(op: Op, fetch: bool) -> usize {
    1 + op as usize + if fetch { Op::ALL.len() } else { 0 }
}

pub fn action_of(slot: usize) -> Action {
    let Some(at) = slot.checked_sub(1) else { return Action { direction: Direction::Pack, op: Op::Insert } };
    let direction = if at < Op::ALL.len() { Direction::Unpack } else { Direction::Fetch };
    Action { direction, op: Op::ALL[at % Op::ALL.len()] }
}

#[derive(Default)]
pub struct Link {
    host: Option<Host>,
    device: Option<Box<device::Device>>,
    /// The root, leaf and self buffers.
    buffers: Mutex<[Buffer; 3]>,
    /// The CUDA stream.
    pub stream: AtomicPtr<c_void>,
    listing: cache::Listing,
}

/// A link that is set up for host memory.
pub struct Host {
    pub unit: Arc<Unit>,
    pub datatype: Arc<Datatype>,
    pub kernels: [Option<&'static Kernels>; SLOTS],
}

impl Link {
    pub fn set_up_host(&mut self, datatype: &Arc<Datatype>) -> Result {
        let (lower_bound, extent) = (datatype.description().lower_bound, datatype.description().extent);
        ensure!(lower_bound == 0, Unsupported, "the unit has the lower bound {lower_bound}, and only 0 is supported");
        ensure!(extent >= 0, Unsupported, "the unit has the negative extent {extent}");
        self.ensure_may_take(datatype)?;
        let unit = datatype.unit()?.clone();
        let mut kernels = [Some(&unit.operations.pack); SLOTS];
        for (op, fetch) in Op::ALL.into_iter().flat_map(|op| [(op, false), (op, true)]) {
            kernels[slot_of(op, fetch)] = unit.operations.get(op, fetch);
        }
        if !self.host.as_ref().is_some_and(|host| host.datatype.equals(datatype)) {
            self.device = None;
        }
        self.host = Some(Host { unit, datatype: datatype.clone(), kernels });
        report::LINKS.add(0);
        Ok(())
    }

    #[inline(always)]
    pub fn host(&self) -> Result<&Host> {
        self.host
            .as_ref()
            .ok_or_else(|| error!(WrongState, "the link is not set up: call PetscSFPackSetUp_Host or _Device first"))
    }

    /// Buffer `which`, grown to hold `count` units. Growing keeps neither its address nor its contents.
    pub fn buffer(&self, which: i32, count: usize) -> Result<*mut u8> {
        let (bytes, mut buffers) =
            (self.bytes_for(count)?, self.buffers.lock().unwrap_or_else(PoisonError::into_inner));
        Ok(choose(&mut buffers, which)?.reserve(bytes))
    }

    fn bytes_for(&self, count: usize) -> Result<usize> {
        let unit = &self.host()?.unit;
        // A unit's elements may reach past its extent.
        let overhang = (unit.stream().layout().bounds().end - unit.extent()).max(0) as usize;
        Ok(count.saturating_mul(unit.extent() as usize).saturating_add(overhang))
    }
}

fn choose<T>(buffers: &mut [T; 3], which: i32) -> Result<&mut T> {
    buffers.get_mut(which as usize).ok_or_else(|| error!(Wrong, "{which} is not a buffer of a link"))
}
