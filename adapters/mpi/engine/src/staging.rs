//! The buffers that staged messages travel in. They are reused, and bounded.

use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use mpi_sys::*;
use sfpack::memory::Buffer;
use sfpack::mpi::packed_handle;
use sfpack::plan::Unit;

use crate::choice::{Data, Job};
use crate::quirks::NEEDS_GAP;
use crate::report::Reason;
use crate::{Brief, attempt, orphans};

/// All buffers together, in use or not.
const MOST_BYTES: usize = 128 << 20;
const SMALLEST_BUFFER: usize = 256;
/// The lengths for which a buffer keeps a datatype.
const MOST_FORMS: usize = 16;

/// After an error the count is junk, and an MPI may have written everything or nothing. This shows which.
const CANARY: [u8; 8] = [0x9e, 0x37, 0x79, 0xb9, 0x7f, 0x4a, 0x7c, 0x15];

struct Block {
    start: *mut u8,
    capacity: usize,
    _memory: Buffer,
    /// The length of the message, while the block is in use.
    bytes: usize,
    /// The program's data and its plan, while the block is a landing.
    target: Option<(Data, Arc<Unit>)>,
    /// Receives with a gap, by their length. The oldest is first.
    forms: Vec<(usize, MPI_Datatype)>,
}

// SAFETY: a block owns its memory, and the program lends its data to whichever thread completes a receive.
unsafe impl Send for Block {}

#[expect(clippy::vec_box, reason = "a block changes hands in every call")]
struct Pool {
    /// By the logarithm of their capacity.
    idle: [Vec<Box<Block>>; MOST_BYTES.ilog2() as usize + 1],
    allocated: usize,
}

static POOL: Brief<Pool> = Brief::new(Pool { idle: [const { Vec::new() }; _], allocated: 0 });

/// Room for one packed message, which returns to the pool when dropped.
pub struct Staging(ManuallyDrop<Box<Block>>);

/// A receive whose message lands in staging.
pub struct Landing(Staging);

/// Frees the idle blocks and their datatypes.
pub fn release_idle() {
    let idle: Vec<_> = {
        let mut pool = POOL.lock();
        let idle: Vec<_> = pool.idle.iter_mut().flat_map(std::mem::take).collect();
        pool.allocated -= idle.iter().map(|block| block.capacity).sum::<usize>();
        idle
    };
    for (_, mut form) in idle.into_iter().flat_map(|block| block.forms) {
        // SAFETY: it is ours, and MPI is running.
        unsafe { PMPI_Type_free(&mut form) };
    }
}

#[cold]
fn new_block(capacity: usize) -> Option<Box<Block>> {
    let reserve = || {
        let mut pool = POOL.lock();
        (pool.allocated + capacity <= MOST_BYTES).then(|| pool.allocated += capacity)
    };
    orphans::finish_at_finalize()?;
    reserve().or_else(|| {
        orphans::reap_sends();
        release_idle();
        reserve()
    })?;
    let mut memory = Buffer::default();
    let Some(start) = attempt(|| Ok(memory.reserve(capacity))) else {
        POOL.lock().allocated -= capacity;
        return None;
    };
    Some(Box::new(Block { start, capacity, _memory: memory, bytes: 0, target: None, forms: Vec::new() }))
}

impl Staging {
    #[inline(always)]
    fn new(bytes: usize) -> Result<Self, Reason> {
        if bytes >= MOST_BYTES / 2 {
            return Err(Reason::NoRoom);
        }
        let capacity = (bytes + 1).next_power_of_two().max(SMALLEST_BUFFER);
        let idle = POOL.lock().idle[capacity.ilog2() as usize].pop();
        let mut block = idle.or_else(|| new_block(capacity)).ok_or(Reason::NoRoom)?;
        block.bytes = bytes;
        Ok(Self(ManuallyDrop::new(block)))
    }

    /// Also gives the arguments to send with.
    ///
    /// # Safety
    /// The job's data is readable.
    #[inline(always)]
    pub unsafe fn packed(job: Job) -> Result<(Self, Data), Reason> {
        let staging = Self::new(job.bytes)?;
        let base = staging.0.start;
        // SAFETY: by the contract, and the block has room.
        unsafe { job.run(&job.unit.operations.pack, base, job.bytes) };
        Ok((staging, Data { base, count: job.bytes as i64, handle: packed_handle() }))
    }
}

impl Drop for Staging {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is its last use.
        let mut block = unsafe { ManuallyDrop::take(&mut self.0) };
        block.target = None;
        POOL.lock().idle[block.capacity.ilog2() as usize].push(block);
    }
}

impl Block {
    #[inline]
    fn form_with_gap(&mut self, bytes: usize) -> Option<MPI_Datatype> {
        self.forms.iter().find(|form| form.0 == bytes).map(|form| form.1).or_else(|| self.add_form(bytes))
    }

    #[cold]
    fn add_form(&mut self, bytes: usize) -> Option<MPI_Datatype> {
        if self.forms.len() == MOST_FORMS {
            // SAFETY: it is ours.
            unsafe { PMPI_Type_free(&mut self.forms.remove(0).1) };
        }
        let form = packed_runs(&[bytes as c_int - 1, 1], &[0, bytes as MPI_Aint])?;
        self.forms.push((bytes, form));
        Some(form)
    }
}

/// A committed datatype of `MPI_PACKED`, with runs of these lengths at these offsets.
pub fn packed_runs(lengths: &[c_int], offsets: &[MPI_Aint]) -> Option<MPI_Datatype> {
    let (count, mut form) = (lengths.len().min(offsets.len()).try_into().ok()?, packed_handle());
    // SAFETY: both arrays have that many entries.
    unsafe {
        let code = PMPI_Type_create_hindexed(count, lengths.as_ptr(), offsets.as_ptr(), packed_handle(), &mut form);
        (code == 0 && PMPI_Type_commit(&mut form) == 0).then_some(form)
    }
}

impl Landing {
    /// Also gives the arguments to receive with.
    #[inline(always)]
    pub fn new(Job { data, unit, bytes }: Job) -> Result<(Self, Data), Reason> {
        if bytes <= CANARY.len() {
            return Err(Reason::NoGain);
        }
        let mut staging = Staging::new(bytes)?;
        let (count, handle) = match NEEDS_GAP {
            true => (1, staging.0.form_with_gap(bytes).ok_or(Reason::NoRoom)?),
            false => (bytes as i64, packed_handle()),
        };
        staging.0.target = Some((data, unit.clone()));
        let (base, landing) = (staging.0.start, Self(staging));
        // SAFETY: it lies within the block.
        unsafe { landing.canary().write(CANARY) };
        Ok((landing, Data { base, count, handle }))
    }

    #[inline]
    pub fn job(&self) -> Job<'_> {
        let (data, unit) = self.0.0.target.as_ref().expect("a landing has one");
        Job { data: *data, unit, bytes: self.0.0.bytes }
    }

    fn canary(&self) -> *mut [u8; 8] {
        self.0.0.start.wrapping_add(self.0.0.bytes - 1 - CANARY.len()).cast()
    }

    /// Unpacks what has arrived. `status` is that of the receive, if it succeeded.
    ///
    /// # Safety
    /// The receive is complete, and the program's data is still writable.
    #[inline]
    pub unsafe fn deliver(self, status: Option<&MPI_Status>) {
        let (start, job @ Job { bytes, .. }) = (self.0.0.start, self.job());
        let (mut count, mut is_cancelled) = (-1, 0);
        // SAFETY: by the contract. At most `bytes` are read, which the MPI has written.
        unsafe {
            if let Some(status) = status {
                PMPI_Test_cancelled(status, &mut is_cancelled);
                PMPI_Get_count(status, packed_handle(), &mut count);
            }
            let arrived = match usize::try_from(count) {
                _ if is_cancelled != 0 => 0,
                Ok(count) if count <= bytes => count,
                _ if self.canary().read() == CANARY => 0,
                _ => bytes,
            };
            if NEEDS_GAP && arrived == bytes {
                *start.add(bytes - 1) = *start.add(bytes);
            }
            job.run(job.unit.operations.insert(), start, arrived);
        }
    }
}
