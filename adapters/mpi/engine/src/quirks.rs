//! The faults of particular MPIs that staging must not bring out.

use sfpack::mpi::Datatype;

pub const IS_MPICH: bool = matches!(env!("SFPACK_MPI_FAMILY").as_bytes(), b"mpich");
pub const IS_MPICH_4: bool = IS_MPICH && env!("SFPACK_MPI_STANDARD").as_bytes()[0] < b'5';

/// Open MPI writes all of a message that is too long into a contiguous buffer, but never past the end of one with a
/// gap. So there, the last byte of a staged receive lies one place further on.
pub const NEEDS_GAP: bool = !IS_MPICH;

/// Whether all scalars have one size, of up to 8 bytes.
#[inline(always)]
pub fn is_uniform(datatype: &Datatype) -> bool {
    let (narrowest, widest) = datatype.description().widths;
    narrowest == widest && widest <= 8
}

/// UCX cuts a message of bytes anywhere, and the receiver may be the MPI with a datatype. Open MPI then overruns a
/// buffer on a scalar of over 16 bytes, and MPICH 4.0 fails on any scalar that is cut. Uniform ones never are, or no
/// program could send them from a plain array.
#[inline(always)]
pub fn may_travel_as_bytes(datatype: &Datatype) -> bool {
    if IS_MPICH_4 { is_uniform(datatype) } else { datatype.description().widths.1 <= 16 }
}
