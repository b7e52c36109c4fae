//! The MPI datatype of a shape.

use std::ffi::{c_int, c_void};

use mpi_sys::*;

use super::shape::{Basic, Field, Shape};

unsafe extern "C" {
    safe static sfpack_bench_basics: [MPI_Datatype; 11];
    safe static sfpack_bench_order_c: c_int;
}

pub fn handle_of(basic: Basic) -> MPI_Datatype {
    sfpack_bench_basics[basic as usize]
}

/// It must not outlive the running MPI.
pub struct Datatype {
    pub handle: MPI_Datatype,
    derived: bool,
}

pub fn int(value: usize) -> c_int {
    value.try_into().expect("the cases are far smaller than 2 GB")
}

fn ints<'a>(values: impl IntoIterator<Item = &'a usize>) -> Vec<c_int> {
    values.into_iter().map(|&value| int(value)).collect()
}

impl Datatype {
    /// For a struct with an `origin`, the type holds addresses.
    pub fn committed(shape: &Shape, origin: Option<*mut c_void>) -> Self {
        let mut address = 0;
        if let Some(origin) = origin {
            // SAFETY: MPI only writes the address.
            unsafe { MPI_Get_address(origin, &mut address) };
        }
        let mut datatype = Self::new(shape, address);
        // SAFETY: the handle is live.
        unsafe { MPI_Type_commit(&mut datatype.handle) };
        datatype
    }

    /// `origin` is added to the offsets of a struct.
    fn new(shape: &Shape, origin: MPI_Aint) -> Self {
        let inner = |shape| Self::new(shape, 0);
        let mut handle = handle_of(Basic::Byte);
        let new = &raw mut handle;
        // SAFETY: each array has the length given with it, and each inner type lives to the end of its call.
        unsafe {
            match shape {
                Shape::Basic(basic) => return Self { handle: handle_of(*basic), derived: false },
                Shape::Contiguous { count, of } => MPI_Type_contiguous(int(*count), inner(of).handle, new),
                Shape::Vector { count, block, stride, of } => {
                    MPI_Type_vector(int(*count), int(*block), int(*stride), inner(of).handle, new)
                }
                Shape::Hvector { count, stride_bytes, of } => {
                    MPI_Type_create_hvector(int(*count), 1, *stride_bytes as MPI_Aint, inner(of).handle, new)
                }
                Shape::Indexed { blocks, of } => {
                    let (lengths, places) = (ints(blocks.iter().map(|b| &b.0)), ints(blocks.iter().map(|b| &b.1)));
                    MPI_Type_indexed(int(blocks.len()), lengths.as_ptr(), places.as_ptr(), inner(of).handle, new)
                }
                Shape::IndexedBlock { indices, of } => {
                    MPI_Type_create_indexed_block(int(indices.len()), 1, indices.as_ptr(), inner(of).handle, new)
                }
                Shape::Subarray { sizes, subsizes, starts, of } => MPI_Type_create_subarray(
                    int(sizes.len()),
                    ints(sizes).as_ptr(),
                    ints(subsizes).as_ptr(),
                    ints(starts).as_ptr(),
                    sfpack_bench_order_c,
                    inner(of).handle,
                    new,
                ),
                Shape::Struct(fields) => {
                    let counts = ints(fields.iter().map(|field| &field.count));
                    let offsets: Vec<_> = fields.iter().map(|field| origin + field.offset as MPI_Aint).collect();
                    let types: Vec<_> = fields.iter().map(|Field { of, .. }| inner(of)).collect();
                    let handles: Vec<_> = types.iter().map(|datatype| datatype.handle).collect();
                    MPI_Type_create_struct(int(fields.len()), counts.as_ptr(), offsets.as_ptr(), handles.as_ptr(), new)
                }
                Shape::Resized { extent, of } => MPI_Type_create_resized(inner(of).handle, 0, *extent as MPI_Aint, new),
            }
        };
        Self { handle, derived: true }
    }
}

impl Drop for Datatype {
    fn drop(&mut self) {
        if self.derived {
            // SAFETY: the handle is live, and ours alone.
            unsafe { MPI_Type_free(&mut self.handle) };
        }
    }
}
