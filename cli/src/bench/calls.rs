//! The MPI functions that are timed: the MPI's own, or those that its names lead to.

use std::ffi::{CStr, c_int, c_void};

use anyhow::{Context, Result};
use mpi_sys::*;
use sfpack_host::{self as host, Library};

use super::mode::Mode;
use crate::session::Ranks;

type Data = *mut c_void;
type Start = unsafe extern "C" fn(Data, c_int, MPI_Datatype, c_int, c_int, MPI_Comm, *mut MPI_Request) -> c_int;

#[derive(Clone, Copy)]
pub struct Calls {
    pub pack: unsafe extern "C" fn(Data, c_int, MPI_Datatype, Data, c_int, *mut c_int, MPI_Comm) -> c_int,
    pub unpack: unsafe extern "C" fn(Data, c_int, *mut c_int, Data, c_int, MPI_Datatype, MPI_Comm) -> c_int,
    send: unsafe extern "C" fn(Data, c_int, MPI_Datatype, c_int, c_int, MPI_Comm) -> c_int,
    receive: unsafe extern "C" fn(Data, c_int, MPI_Datatype, c_int, c_int, MPI_Comm, *mut MPI_Status) -> c_int,
    start_send: Start,
    start_receive: Start,
    wait: unsafe extern "C" fn(*mut MPI_Request, *mut MPI_Status) -> c_int,
    wait_all: unsafe extern "C" fn(c_int, *mut MPI_Request, *mut MPI_Status) -> c_int,
}

impl Calls {
    pub fn own() -> Result<Self> {
        Self::of(&host::definer(c"PMPI_Init").context("the MPI is not a shared library")?)
    }

    /// Fails unless another library stands in front of the MPI.
    pub fn preloaded() -> Result<Self> {
        let named = Self::of(&Library::this())?;
        let is_preloaded = named.pack as usize != Self::own()?.pack as usize;
        is_preloaded.then_some(named).context("--preload needs the preload: start this through `sfpack run`")
    }

    fn of(library: &Library) -> Result<Self> {
        /// # Safety
        /// `F` is the function's type.
        unsafe fn get<F: Copy>(library: &Library, name: &CStr) -> Result<F> {
            // SAFETY: by the contract. The MPI stays loaded.
            Ok(*unsafe { library.get(name.to_bytes_with_nul()) }?)
        }
        // SAFETY: the fields have the standard's types.
        unsafe {
            Ok(Self {
                pack: get(library, c"MPI_Pack")?,
                unpack: get(library, c"MPI_Unpack")?,
                send: get(library, c"MPI_Send")?,
                receive: get(library, c"MPI_Recv")?,
                start_send: get(library, c"MPI_Isend")?,
                start_receive: get(library, c"MPI_Irecv")?,
                wait: get(library, c"MPI_Wait")?,
                wait_all: get(library, c"MPI_Waitall")?,
            })
        }
    }

    /// Sends one message to the other rank, or to this one if it is alone, and receives one.
    ///
    /// # Safety
    /// Each buffer holds `count` of its datatype.
    pub unsafe fn exchange(
        &self,
        order: Mode,
        ranks: Ranks,
        [from, to]: [(Data, MPI_Datatype); 2],
        count: c_int,
    ) -> c_int {
        // SAFETY: by the contract. Every request is complete on return.
        unsafe {
            let (comm, status, peer) = (RSMPI_COMM_WORLD, RSMPI_STATUS_IGNORE, ranks.count - 1 - ranks.own);
            let mut requests = [RSMPI_REQUEST_NULL; 2];
            let (first, second) = (requests.as_mut_ptr(), requests.as_mut_ptr().add(1));
            let send = || (self.send)(from.0, count, from.1, peer, 0, comm);
            let receive = || (self.receive)(to.0, count, to.1, peer, 0, comm, status);
            let isend = |request| (self.start_send)(from.0, count, from.1, peer, 0, comm, request);
            let irecv = |request| (self.start_receive)(to.0, count, to.1, peer, 0, comm, request);
            let wait_all = || (self.wait_all)(2, first, RSMPI_STATUSES_IGNORE);
            match order {
                Mode::IsendRecv => isend(first) | receive() | (self.wait)(first, status),
                Mode::IrecvSend => irecv(first) | send() | (self.wait)(first, status),
                Mode::IsendIrecv => isend(first) | irecv(second) | wait_all(),
                Mode::IrecvIsend => irecv(first) | isend(second) | wait_all(),
                Mode::PingPong if ranks.own == 0 => send() | receive(),
                Mode::PingPong => receive() | send(),
                Mode::Pack | Mode::Unpack | Mode::Pipeline => unreachable!("not an order of messages"),
            }
        }
    }
}
