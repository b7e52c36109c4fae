//! Messages of bytes, and their requests.

use std::ffi::c_int;
use std::mem::zeroed;

use mpi_sys::*;

use super::{Comm, call, check, ensure_running};
use crate::error::{Result, ensure};

/// A message that has come this often with the same arguments gets a persistent request.
const PERSISTENT_FROM: u32 = 8;
/// Open MPI sends up to this much without any request, which beats a persistent one.
const LONGEST_INLINE: usize = 256;

/// One end of the messages to or from a rank under one tag.
#[derive(Clone, Copy)]
pub struct Address {
    pub comm: Comm,
    pub rank: c_int,
    pub tag: c_int,
}

/// Fewer than 2^31 bytes to send or to receive.
#[derive(Clone, Copy, PartialEq)]
pub struct Transfer {
    comm: MPI_Comm,
    rank: c_int,
    tag: c_int,
    buffer: *mut u8,
    bytes: c_int,
    receives: bool,
}

/// A message under way.
pub struct Request {
    handle: MPI_Request,
    /// The length that a received message must have.
    expected: Option<c_int>,
}

// SAFETY: any thread may hold a handle.
unsafe impl Send for Request {}

/// The requests of an exchange, which are remembered for the next.
#[derive(Default)]
pub struct Requests {
    /// Each with the number of times in a row that it has been used.
    slots: Vec<(Request, Transfer, u32)>,
    active: usize,
}

impl Address {
    #[inline]
    pub fn send(self, from: *const u8, bytes: usize) -> Transfer {
        Transfer { receives: false, ..self.receive(from.cast_mut(), bytes) }
    }

    #[inline]
    pub fn receive(self, to: *mut u8, bytes: usize) -> Transfer {
        Transfer {
            comm: self.comm.handle,
            rank: self.rank,
            tag: self.tag,
            buffer: to,
            bytes: bytes as c_int,
            receives: true,
        }
    }
}

impl Transfer {
    /// # Safety
    /// The bytes stay valid, and are left to MPI until the request is done.
    #[inline]
    pub unsafe fn start(self) -> Result<Request> {
        // SAFETY: by the contract.
        unsafe { self.request(false) }
    }

    /// # Safety
    /// As for [`start`](Self::start), whenever the request is active.
    #[inline]
    unsafe fn request(self, is_persistent: bool) -> Result<Request> {
        let Self { comm, rank, tag, buffer, bytes, receives } = self;
        // SAFETY: by the contract.
        Request::start(receives.then_some(bytes), |request| unsafe {
            let (buffer, byte) = (buffer.cast(), RSMPI_UINT8_T);
            match (receives, is_persistent) {
                (true, false) => call!(MPI_Irecv(buffer, bytes, byte, rank, tag, comm, request)),
                (true, true) => call!(MPI_Recv_init(buffer, bytes, byte, rank, tag, comm, request)),
                (false, false) => call!(MPI_Isend(buffer, bytes, byte, rank, tag, comm, request)),
                (false, true) => call!(MPI_Send_init(buffer, bytes, byte, rank, tag, comm, request)),
            }
        })
    }
}

impl Requests {
    /// # Safety
    /// As for [`Transfer::start`].
    #[inline]
    pub unsafe fn start(&mut self, transfer: Transfer) -> Result {
        // SAFETY: by the contract. A slot beyond the active ones is done.
        unsafe {
            match self.slots.get_mut(self.active) {
                Some((request, last, uses))
                    if *last == transfer && (last.receives || last.bytes as usize > LONGEST_INLINE) =>
                {
                    *uses = (*uses + 1).min(PERSISTENT_FROM + 1);
                    if *uses <= PERSISTENT_FROM {
                        *request = transfer.request(*uses == PERSISTENT_FROM)?;
                    }
                    if *uses >= PERSISTENT_FROM {
                        request.expected = transfer.receives.then_some(transfer.bytes);
                        call!(MPI_Start(&mut request.handle))?;
                    }
                }
                Some(slot) => {
                    slot.0.free()?;
                    *slot = (transfer.start()?, transfer, 1);
                }
                None => self.slots.push((transfer.start()?, transfer, 1)),
            }
        }
        self.active += 1;
        Ok(())
    }

    /// The number that have been started since the last [`clear`](Self::clear).
    #[inline]
    pub fn active(&self) -> usize {
        self.active
    }

    #[inline]
    pub fn is_done(&mut self, which: usize) -> Result<bool> {
        self.slots[which].0.is_done()
    }

    /// Begins the next exchange, once all are done.
    #[inline]
    pub fn clear(&mut self) {
        self.active = 0;
    }
}

impl Drop for Requests {
    fn drop(&mut self) {
        // There is nobody to tell if freeing fails.
        let _ = ensure_running().and_then(|()| self.slots.iter_mut().try_for_each(|slot| slot.0.free()));
    }
}

impl Request {
    /// The request that `start` stores.
    #[inline]
    pub fn start(expected: Option<c_int>, start: impl FnOnce(*mut MPI_Request) -> Result) -> Result<Self> {
        // SAFETY: a constant.
        let mut handle = unsafe { RSMPI_REQUEST_NULL };
        start(&mut handle).map(|()| Self { handle, expected })
    }

    /// Frees a persistent request that is done. Any other is null by then.
    #[inline]
    fn free(&mut self) -> Result {
        // SAFETY: the handle is live or null.
        unsafe { if self.handle == RSMPI_REQUEST_NULL { Ok(()) } else { call!(MPI_Request_free(&mut self.handle)) } }
    }

    /// Also advances MPI.
    #[inline]
    pub fn is_done(&mut self) -> Result<bool> {
        // SAFETY: the handle is live or null, and a status is plain integers.
        unsafe {
            let (mut is_done, mut status, mut length) = (0, zeroed(), 0);
            let code = MPI_Test(&mut self.handle, &mut is_done, &mut status);
            check("the transfer of a message", code)?;
            if let Some(expected) = self.expected.take_if(|_| is_done != 0) {
                call!(MPI_Get_count(&status, RSMPI_UINT8_T, &mut length))?;
                ensure_length(length as usize, expected as usize, status.MPI_SOURCE)?;
            }
            Ok(is_done != 0)
        }
    }
}

#[inline]
pub fn ensure_length(sent: usize, expected: usize, rank: c_int) -> Result {
    ensure!(sent == expected, Size, "rank {rank} sent {sent} bytes, not {expected}: the units or the lists differ");
    Ok(())
}
