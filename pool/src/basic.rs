//! The predefined types that a signature may hold, and how each stores a value.

use std::ffi::{CStr, c_char};

use mpi_sys::MPI_Datatype;

#[repr(C)]
#[expect(dead_code, reason = "shim.c makes them")]
enum Kind {
    Integer,
    Boolean,
    Real,
}

#[repr(C)]
struct Part {
    kind: Kind,
    offset: usize,
    size: usize,
}

#[repr(C)]
pub struct Basic {
    pub handle: MPI_Datatype,
    name: *const c_char,
    pub(crate) extent: usize,
    pub(crate) alignment: usize,
    /// The second is empty, except in complex numbers and pairs.
    parts: [Part; 2],
}

unsafe extern "C" {
    safe fn sfpack_pool_shim_basics(count: &mut usize) -> *const Basic;
    fn sfpack_pool_shim_long_double(value: i64, to: *mut u8) -> usize;
}

impl Basic {
    pub fn all() -> &'static [Self] {
        let mut count = 0;
        let first = sfpack_pool_shim_basics(&mut count);
        // SAFETY: a constant table of that length.
        unsafe { std::slice::from_raw_parts(first, count) }
    }

    pub fn name(&self) -> &'static str {
        // SAFETY: a string literal.
        unsafe { CStr::from_ptr(self.name) }.to_str().expect("the names are ASCII")
    }

    /// The bytes of one element in a packed stream.
    pub fn size(&self) -> usize {
        self.parts.iter().map(|part| part.size).sum()
    }

    /// Whether this byte of an element is data, rather than the hole in a pair.
    pub(crate) fn holds(&self, byte: usize) -> bool {
        self.parts.iter().any(|part| (part.offset..part.offset + part.size).contains(&byte))
    }

    /// Stores `value` in the first part of `element`, and its complement in the second. Padding inside a number may
    /// or may not travel with it, so that is taken from `padding`, if given.
    #[inline]
    pub(crate) fn store(&self, value: i64, element: &mut [u8], padding: Option<&[u8]>) {
        for (part, value) in self.parts.iter().zip([value, !value]) {
            let to = &mut element[part.offset..][..part.size];
            match (&part.kind, part.size) {
                (_, 0) => {}
                (Kind::Boolean, _) => to[0] = value as u8 & 1,
                (Kind::Integer, 1) => to[0] = value as u8,
                (Kind::Integer, 2) => to.copy_from_slice(&(value as i16).to_ne_bytes()),
                (Kind::Integer, 4) => to.copy_from_slice(&(value as i32).to_ne_bytes()),
                (Kind::Integer, _) => to.copy_from_slice(&value.to_ne_bytes()),
                (Kind::Real, 4) => to.copy_from_slice(&(value as f32).to_ne_bytes()),
                (Kind::Real, 8) => to.copy_from_slice(&(value as f64).to_ne_bytes()),
                (Kind::Real, _) => {
                    // SAFETY: `to` has the size of a long double.
                    let used = unsafe { sfpack_pool_shim_long_double(value, to.as_mut_ptr()) };
                    if let Some(padding) = padding {
                        to[used..].copy_from_slice(&padding[part.offset + used..part.offset + part.size]);
                    }
                }
            }
        }
    }
}
