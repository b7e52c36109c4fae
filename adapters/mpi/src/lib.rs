//! `libsfpack_mpi.so`: defines MPI's functions as jumps, first to the next definition and then to the engine's hooks.
//!
//! It is linked with no MPI and knows no handle, so it does no harm in a program with another MPI, or with none.
//!
//! It defines the `PMPI_` names too. The MPIs' Fortran bindings and all profilers end in those, so every way to
//! complete a request passes through here, and the bindings translate their own special addresses.

mod start;

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Acquire;

include!("../functions.rs");

/// An error in every MPI.
const NO_SUCH_FUNCTION: c_int = 16;

struct Function {
    /// With `MPI_` and with `PMPI_`.
    names: [&'static CStr; 2],
    /// Null until the first call.
    slots: [AtomicPtr<c_void>; 2],
}

const fn c_string(text: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("no final NUL"),
    }
}

/// Every argument is an integer or a pointer, in any MPI, and so travels as one word.
macro_rules! jump {
    ($prefix:literal, $level:literal, $name:ident, ($($argument:ident: $type:ty),*)) => {
        const _: () = {
            type Next = unsafe extern "C-unwind" fn($($argument: usize),*) -> c_int;

            #[unsafe(export_name = concat!($prefix, stringify!($name)))]
            unsafe extern "C-unwind" fn export($($argument: usize),*) -> c_int {
                // SAFETY: a slot is null, or holds a function with the caller's arguments.
                unsafe {
                    let next = transmute::<*mut c_void, Option<Next>>($name.slots[$level].load(Acquire));
                    next.unwrap_or(first_call)($($argument),*)
                }
            }

            unsafe extern "C-unwind" fn first_call($($argument: usize),*) -> c_int {
                // SAFETY: as above.
                unsafe {
                    let next = transmute::<*mut c_void, Option<Next>>(start::resolve(&$name, $level));
                    next.map_or(NO_SUCH_FUNCTION, |next| next($($argument),*))
                }
            }
        };
    };
}

macro_rules! define {
    ($($(#[$condition:meta])? $role:ident $module:ident::$hook:ident [$($name:ident)*] $parameters:tt;)*) => {
        static FUNCTIONS: &[&[&Function]] = &[$($(#[$condition])? &[$(&$name),*]),*];
        $($(#[$condition])? define!(@ [$($name)*] $parameters);)*
    };
    (@ [$($name:ident)*] $parameters:tt) => {$(
        #[allow(non_upper_case_globals)]
        static $name: Function = Function {
            names: [c_string(concat!(stringify!($name), "\0")), c_string(concat!("P", stringify!($name), "\0"))],
            slots: [const { AtomicPtr::new(null_mut()) }; 2],
        };
        jump!("", 0, $name, $parameters);
        jump!("P", 1, $name, $parameters);
    )*};
}

with_functions!(define);
