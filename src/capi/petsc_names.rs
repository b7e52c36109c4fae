//! The type functions under PETSc's own symbols, for programs that declare them themselves.
//!
//! A real PETSc may export these too, and then its internal calls arrive here, with its own widths
//! of `PetscInt` and `PetscBool`. So each passes the call on where there is a next definition.
//! Programs that include the header call the `sfpack_type_` names, and always get ours.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

use super::compare::*;
use super::types::*;

macro_rules! petsc_names {
    ($($name:ident = $ours:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> PetscErrorCode {
            type Function = unsafe extern "C" fn($($type),*) -> PetscErrorCode;
            // SAFETY: a function of this name has this type, up to the widths behind its pointers.
            static CHOSEN: LazyLock<Function> = LazyLock::new(|| unsafe {
                let next = libc::dlsym(libc::RTLD_NEXT, concat!(stringify!($name), "\0").as_ptr().cast());
                std::mem::transmute::<*mut c_void, Option<Function>>(next).unwrap_or($ours)
            });
            // SAFETY: the header's conventions.
            unsafe { CHOSEN($($argument),*) }
        }
    )*};
}

petsc_names! {
    MPIPetsc_Type_unwrap = sfpack_type_unwrap(a: MPI_Datatype, inner: *mut MPI_Datatype, owned: *mut c_int);
    MPIPetsc_Type_free = sfpack_type_free(a: *mut MPI_Datatype);
    MPIPetsc_Type_compare = sfpack_type_compare(a: MPI_Datatype, b: MPI_Datatype, matches: *mut c_int);
    MPIPetsc_Type_compare_contig = sfpack_type_compare_contig(a: MPI_Datatype, b: MPI_Datatype, n: *mut PetscInt);
}
