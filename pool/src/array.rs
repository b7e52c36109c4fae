//! The constructors that select part of a multi-dimensional array. Dimensions are given slowest first.

use std::ffi::c_int;

use crate::datatype::{Datatype, int, list};
use crate::error::{Result, collect};
use crate::mpi::{Handle, construct};

#[repr(C)]
struct Constants {
    order_c: c_int,
    order_fortran: c_int,
    none: c_int,
    block: c_int,
    cyclic: c_int,
    default_argument: c_int,
}

unsafe extern "C" {
    #[link_name = "sfpack_pool_shim_constants"]
    safe static MPI: Constants;
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    C,
    Fortran,
}

impl Order {
    fn code(self) -> c_int {
        match self {
            Self::C => MPI.order_c,
            Self::Fortran => MPI.order_fortran,
        }
    }

    /// One of the constructor's arrays.
    fn arrange<D, T>(self, dimensions: &[D], field: impl Fn(&D) -> T) -> Vec<T> {
        match self {
            Self::C => dimensions.iter().map(field).collect(),
            Self::Fortran => dimensions.iter().rev().map(field).collect(),
        }
    }
}

/// One dimension of a subarray.
pub struct Slice {
    pub size: i64,
    pub length: i64,
    pub start: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    None,
    Block,
    Cyclic(i64),
}

/// One dimension of a darray, in which each process owns `length` indices.
pub struct Share {
    pub length: i64,
    pub distribution: Distribution,
    pub processes: i64,
    pub coordinate: i64,
}

impl Share {
    fn size(&self) -> i64 {
        self.length * self.processes
    }

    fn global_index(&self, local: i64) -> i64 {
        let block = if let Distribution::Cyclic(block) = self.distribution { block } else { self.length };
        (local / block * self.processes + self.coordinate) * block + local % block
    }

    fn codes(&self) -> (c_int, c_int) {
        match self.distribution {
            Distribution::None => (MPI.none, MPI.default_argument),
            Distribution::Block => (MPI.block, MPI.default_argument),
            Distribution::Cyclic(block) => (MPI.cyclic, int(block)),
        }
    }
}

/// Adds a faster dimension of `size`, of which `length` indices are selected, to a list of flat `indices`.
fn refine(indices: &[i64], size: i64, length: i64, index: impl Fn(i64) -> i64) -> Result<Vec<i64>> {
    let index = &index;
    let finer = indices.iter().flat_map(|slower| (0..length).map(move |local| slower * size + index(local)));
    collect(indices.len() * length as usize, finer)
}

impl Datatype {
    fn select(&self, handle: Handle, text: String, indices: &[i64]) -> Result<Self> {
        Self::from_blocks(handle, text, indices.iter().map(|index| self.block(1, index * self.extent)))
    }

    pub fn subarray(&self, slices: &[Slice], order: Order) -> Result<Self> {
        let sizes = order.arrange(slices, |slice| int(slice.size));
        let lengths = order.arrange(slices, |slice| int(slice.length));
        let starts = order.arrange(slices, |slice| int(slice.start));
        let handle = construct!(MPI_Type_create_subarray(
            int(slices.len()),
            sizes.as_ptr(),
            lengths.as_ptr(),
            starts.as_ptr(),
            order.code(),
            self.handle.raw
        ))?;
        let text = format!("subarray({}, {}, {}, {order:?}, {})", list(sizes), list(lengths), list(starts), self.text);
        let indices = slices.iter().try_fold(vec![0], |indices, slice| {
            refine(&indices, slice.size, slice.length, |local| slice.start + local)
        })?;
        self.select(handle, text, &indices)
    }

    pub fn darray(&self, shares: &[Share], order: Order) -> Result<Self> {
        let sizes = order.arrange(shares, |share| int(share.size()));
        let (kinds, arguments): (Vec<_>, Vec<_>) = order.arrange(shares, Share::codes).into_iter().unzip();
        let grid = order.arrange(shares, |share| int(share.processes));
        // The grid of processes is row-major in both orders.
        let coordinates = order.arrange(shares, |share| int(share.coordinate));
        let rank = grid.iter().zip(coordinates).fold(0, |rank, (processes, coordinate)| rank * processes + coordinate);
        let ranks = grid.iter().product();
        let handle = construct!(MPI_Type_create_darray(
            ranks,
            rank,
            int(shares.len()),
            sizes.as_ptr(),
            kinds.as_ptr(),
            arguments.as_ptr(),
            grid.as_ptr(),
            order.code(),
            self.handle.raw
        ))?;
        let kinds = list(order.arrange(shares, |share| format!("{:?}", share.distribution)));
        let text =
            format!("darray({ranks}, {rank}, {}, {kinds}, {}, {order:?}, {})", list(sizes), list(grid), self.text);
        let indices = shares.iter().try_fold(vec![0], |indices, share| {
            refine(&indices, share.size(), share.length, |local| share.global_index(local))
        })?;
        self.select(handle, text, &indices)
    }
}
