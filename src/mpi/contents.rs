//! Asking MPI how one level of a datatype was made.

use std::ffi::c_int;

use super::{MPI_Datatype, call, check, ensure_running, key_of};
use crate::error::{Result, ensure, error};
use crate::memory;

unsafe extern "C" {
    safe static sfpack_shim_combiners: [c_int; Combiner::ALL.len()];
    fn sfpack_shim_envelope(handle: MPI_Datatype, counts: &mut [i64; 4], combiner: &mut c_int) -> c_int;
    fn sfpack_shim_contents(
        handle: MPI_Datatype,
        counts: &[i64; 4],
        integers: *mut c_int,
        addresses: *mut i64,
        large: *mut i64,
        types: *mut MPI_Datatype,
    ) -> c_int;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combiner {
    Named,
    F90Integer,
    F90Real,
    F90Complex,
    Dup,
    Resized,
    Contiguous,
    Vector,
    Hvector,
    Indexed,
    Hindexed,
    IndexedBlock,
    HindexedBlock,
    Struct,
    Subarray,
    Darray,
}

impl Combiner {
    const ALL: [Self; 16] = {
        use Combiner::*;
        [
            Named,
            F90Integer,
            F90Real,
            F90Complex,
            Dup,
            Resized,
            Contiguous,
            Vector,
            Hvector,
            Indexed,
            Hindexed,
            IndexedBlock,
            HindexedBlock,
            Struct,
            Subarray,
            Darray,
        ]
    };

    /// Whether MPI owns such a type, so that it is never freed.
    pub fn is_predefined(self) -> bool {
        matches!(self, Self::Named | Self::F90Integer | Self::F90Real | Self::F90Complex)
    }

    /// Whether a type made so has exactly the elements of its one child.
    pub fn only_wraps(self, arguments: &[i64]) -> bool {
        self == Self::Dup || (self == Self::Contiguous && arguments == [1])
    }
}

pub fn null_handle() -> MPI_Datatype {
    // SAFETY: a constant.
    unsafe { mpi_sys::RSMPI_DATATYPE_NULL }
}

/// Refuses the handles that would make MPI abort, as far as that can be told.
pub(super) fn ensure_usable(handle: MPI_Datatype) -> Result {
    ensure_running()?;
    ensure!(handle != null_handle(), Wrong, "the datatype is MPI_DATATYPE_NULL");
    ensure!(key_of(handle) != 0, Wrong, "the datatype is not a valid handle");
    Ok(())
}

pub(super) struct Envelope {
    handle: MPI_Datatype,
    pub combiner: Combiner,
    /// Of integers, addresses, large counts and datatypes.
    counts: [i64; 4],
}

impl Envelope {
    pub fn of(handle: MPI_Datatype) -> Result<Self> {
        let (mut counts, mut code) = ([0; 4], 0);
        // SAFETY: MPI checks the handle.
        check("MPI_Type_get_envelope", unsafe { sfpack_shim_envelope(handle, &mut counts, &mut code) })?;
        let known = sfpack_shim_combiners.iter().position(|&known| known == code);
        let known = known.ok_or_else(|| error!(Unsupported, "the datatype has the unknown combiner {code}"))?;
        Ok(Self { handle, combiner: Combiner::ALL[known], counts })
    }

    pub fn arguments(&self) -> usize {
        self.counts.iter().sum::<i64>() as usize
    }

    pub fn contents(&self) -> Result<Contents> {
        if self.combiner == Combiner::Named {
            return Ok(Contents { arguments: Vec::new(), children: Vec::new() });
        }
        fn filled<T: Clone>(value: T, len: i64) -> Vec<T> {
            memory::collect(std::iter::repeat_n(value, len as usize))
        }
        let [mut addresses, mut large] = [1, 2].map(|kind| filled(0, self.counts[kind]));
        let (mut integers, mut children) = (filled(0, self.counts[0]), filled(null_handle(), self.counts[3]));
        let mut arguments = memory::with_capacity(self.arguments() - children.len());
        // SAFETY: each array has the length that the envelope gave.
        check("MPI_Type_get_contents", unsafe {
            let (integers, children) = (integers.as_mut_ptr(), children.as_mut_ptr());
            sfpack_shim_contents(
                self.handle,
                &self.counts,
                integers,
                addresses.as_mut_ptr(),
                large.as_mut_ptr(),
                children,
            )
        })?;
        let before_large = match self.combiner {
            Combiner::Subarray => 1,
            Combiner::Darray => 3,
            _ => integers.len(),
        };
        let (before, after) = integers.split_at(before_large);
        arguments.extend(before.iter().copied().map(i64::from));
        arguments.extend(large);
        arguments.extend(after.iter().copied().map(i64::from));
        arguments.extend(addresses);
        Ok(Contents { arguments, children })
    }
}

/// A constructor's arguments. Dropping this frees the children.
pub(super) struct Contents {
    /// The integers and then the addresses, in the order of the classic constructor.
    pub arguments: Vec<i64>,
    pub children: Vec<MPI_Datatype>,
}

impl Drop for Contents {
    fn drop(&mut self) {
        for child in &mut self.children {
            // MPI has just given us these handles, so it has no cause to refuse them.
            let _ = free_unless_predefined(child);
        }
    }
}

fn free_unless_predefined(handle: &mut MPI_Datatype) -> Result {
    if !Envelope::of(*handle)?.combiner.is_predefined() {
        // SAFETY: a derived type, of which the caller owns this reference.
        unsafe { call!(MPI_Type_free(handle)) }?;
    }
    Ok(())
}

/// Frees a derived type, leaves a predefined one, and nulls the handle.
pub fn free(handle: &mut MPI_Datatype) -> Result {
    if *handle != null_handle() {
        ensure_usable(*handle)?;
        free_unless_predefined(handle)?;
        *handle = null_handle();
    }
    Ok(())
}

/// The type inside all duplicates and contiguous ones, and whether the caller must [`free`] it.
pub fn unwrap(handle: MPI_Datatype) -> Result<(MPI_Datatype, bool)> {
    ensure_usable(handle)?;
    let (mut inner, mut owner) = (Envelope::of(handle)?, None);
    while matches!(inner.combiner, Combiner::Dup | Combiner::Contiguous) {
        let contents = inner.contents()?;
        if !inner.combiner.only_wraps(&contents.arguments) {
            break;
        }
        inner = Envelope::of(contents.children[0])?;
        owner = Some(contents);
    }
    let owned = owner.is_some_and(|mut contents| contents.children.pop().is_some());
    Ok((inner.handle, owned && !inner.combiner.is_predefined()))
}
