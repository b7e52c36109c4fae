//! Making links, and reading their fields.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;

use super::arguments::{answer, in_out, input, is_device, new_handle, non_negative};
use super::fence::fence;
use super::types::*;
use crate::cuda::Context;
use crate::error::error;
use crate::link::Link;
use crate::mpi::{self, Datatype};

/// The buffers of a link.
pub const SFPACK_BUFFER_ROOT: c_int = 0;
pub const SFPACK_BUFFER_LEAF: c_int = 1;
pub const SFPACK_BUFFER_SELF: c_int = 2;

/// Makes an empty link that is in no cache. PetscSFPackDestroyAvailable frees it.
#[unsafe(export_name = symbol!("PetscSFPackCreate"))]
pub unsafe extern "C" fn PetscSFPackCreate(link: *mut PetscSFPack) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("PetscSFPackCreate", || unsafe { answer(link, "link", || Ok(new_handle(Link::default()))) })
}

/// Chooses the link's host kernels for unit, which must have lower bound 0 and may be freed afterwards.
/// cache is not used and may be null. No other thread may use the link meanwhile.
#[unsafe(export_name = symbol!("PetscSFPackSetUp_Host"))]
pub unsafe extern "C" fn PetscSFPackSetUp_Host(
    cache: *mut PetscSFPackCache,
    link: PetscSFPack,
    unit: MPI_Datatype,
) -> PetscErrorCode {
    let _ = cache;
    fence("PetscSFPackSetUp_Host", || {
        // SAFETY: the header's conventions.
        let link = unsafe { in_out(link, "link") }?;
        Datatype::with(unit, |unit| link.set_up_host(unit))
    })
}

/// The same for both the host and the GPU. Without a GPU or NVRTC it gives PETSC_ERR_GPU, and changes nothing.
#[unsafe(export_name = symbol!("PetscSFPackSetUp_Device"))]
pub unsafe extern "C" fn PetscSFPackSetUp_Device(
    cache: *mut PetscSFPackCache,
    link: PetscSFPack,
    unit: MPI_Datatype,
) -> PetscErrorCode {
    let _ = cache;
    fence("PetscSFPackSetUp_Device", || {
        // SAFETY: the header's conventions.
        let link = unsafe { in_out(link, "link") }?;
        Datatype::with(unit, |unit| Context::ensure_possible().and_then(|()| link.set_up_host(unit)))?;
        link.set_up_device()
    })
}

/// Stores the CUDA stream for the link's device kernels.
#[unsafe(export_name = symbol!("PetscSFPackSetStream"))]
pub unsafe extern "C" fn PetscSFPackSetStream(link: PetscSFPack, stream: *mut c_void) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("PetscSFPackSetStream", || unsafe { input(link, "link") }.map(|link| link.stream.store(stream, Relaxed)))
}

/// Gives the bytes from one unit to the next: its extent.
#[unsafe(export_name = symbol!("sfpack_link_get_unit_size"))]
pub unsafe extern "C" fn sfpack_link_get_unit_size(link: PetscSFPack, bytes: *mut usize) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_link_get_unit_size", || unsafe {
        answer(bytes, "bytes", || Ok(input(link, "link")?.host()?.unit.extent() as usize))
    })
}

/// Gives the number of basic units in the unit.
#[unsafe(export_name = symbol!("sfpack_link_get_block_size"))]
pub unsafe extern "C" fn sfpack_link_get_block_size(link: PetscSFPack, size: *mut PetscInt) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_link_get_block_size", || unsafe {
        answer(size, "size", || {
            let unit = input(link, "link")?.host()?.datatype.description();
            let size = unit.size / unit.element.basic().map_or(1, |basic| basic.size);
            size.try_into().map_err(|_| error!(Overflow, "the block size {size} does not fit in a PetscInt"))
        })
    })
}

/// Gives the predefined type that the unit is built from, or MPI_BYTE if there are several.
#[unsafe(export_name = symbol!("sfpack_link_get_basic_unit"))]
pub unsafe extern "C" fn sfpack_link_get_basic_unit(link: PetscSFPack, basic: *mut MPI_Datatype) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_link_get_basic_unit", || unsafe {
        answer(basic, "basic", || {
            let unit = input(link, "link")?.host()?.datatype.description();
            Ok(unit.element.basic().map_or(mpi::byte_handle(), |basic| basic.handle))
        })
    })
}

/// Gives the link's buffer `which`, an SFPACK_BUFFER_ constant, with room for count units and aligned to
/// 64 bytes. It keeps its address and contents until it is asked to hold more, or the link is freed.
#[unsafe(export_name = symbol!("sfpack_link_get_buffer"))]
pub unsafe extern "C" fn sfpack_link_get_buffer(
    link: PetscSFPack,
    which: c_int,
    mtype: PetscMemType,
    count: PetscInt,
    buffer: *mut *mut c_void,
) -> PetscErrorCode {
    // SAFETY: the header's conventions.
    fence("sfpack_link_get_buffer", || unsafe {
        answer(buffer, "buffer", || {
            let link = input(link, "link")?;
            let buffer = if is_device(mtype)? { Link::device_buffer } else { Link::buffer };
            Ok(buffer(link, which, non_negative(count, "count")?)?.cast())
        })
    })
}
