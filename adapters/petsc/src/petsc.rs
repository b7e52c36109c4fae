//! The running PETSc, asked through the few functions whose binary interface is the same in every build.

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use sfpack_host::{self as host, Library};

const LANDMARK: &CStr = c"PetscGetVersionNumber";

/// Values of `PetscDataType`.
const DOUBLE: c_int = 1;
const COMPLEX: c_int = 2;
const FLOAT: c_int = 5;
const INT: c_int = 16;

pub struct Petsc(pub Library);

impl Petsc {
    /// Also makes its symbols visible to the adapter.
    pub fn find() -> Option<Self> {
        host::find(LANDMARK).inspect(|library| host::publish(library, LANDMARK)).map(Self)
    }

    /// Gives two results of up to 64 bits. PETSc's integers and booleans
    /// differ in width between builds, and a narrow one leaves the rest of its zeroed word alone.
    ///
    /// # Safety
    /// The function takes `first`, and then up to three pointers to results.
    unsafe fn ask(&self, function: &CStr, first: *const c_void) -> Option<[u64; 2]> {
        type Query = unsafe extern "C" fn(*const c_void, *mut u64, *mut u64, *mut u64) -> c_int;
        let mut results = [0; 2];
        let [a, b] = &mut results;
        // SAFETY: by the contract. Arguments beyond a function's own are ignored.
        let code =
            unsafe { transmute::<*mut c_void, Query>(host::address(&self.0, function)?)(first, a, b, null_mut()) };
        (code == 0).then_some(results)
    }

    /// The GPU back end that this PETSc was built with.
    pub fn device(&self) -> Option<&'static CStr> {
        // SAFETY: it takes a name, and gives a boolean.
        let has = |name: &&CStr| unsafe { self.ask(c"PetscHasExternalPackage", name.as_ptr().cast()) };
        [c"cuda", c"hip", c"sycl", c"viennacl", c"kokkos"]
            .into_iter()
            .find(|name| has(name).is_some_and(|[has, _]| has != 0))
    }

    fn data_type(&self, name: &CStr) -> Option<c_int> {
        // SAFETY: it takes a name, and gives a type and a boolean.
        unsafe { self.ask(c"PetscDataTypeFromString", name.as_ptr().cast()) }.map(|[found, _]| found as c_int)
    }

    /// `None` for quadruple and half precision, whose MPI datatypes do not say what they hold.
    pub fn precision(&self) -> Option<&'static str> {
        [(DOUBLE, "double"), (FLOAT, "single")]
            .into_iter()
            .find(|known| Some(known.0) == self.data_type(c"real"))
            .map(|known| known.1)
    }

    /// What an adapter must have been built for, as `adapter/identity.h` spells it.
    pub fn identity(&self) -> Option<String> {
        let mut major = 0u64;
        // SAFETY: the first takes four places for integers, of which any may be null; the second a type and a place
        // for its size.
        let ([minor, patch], [index_bytes, _]) = unsafe {
            (self.ask(LANDMARK, (&raw mut major).cast())?, self.ask(c"PetscDataTypeGetSize", INT as usize as _)?)
        };
        let scalar = if self.data_type(c"scalar")? == COMPLEX { "complex" } else { "real" };
        let (precision, mpi) = (self.precision()?, host::mpi_family(&self.0));
        Some(format!("petsc-{major}.{minor}.{patch}-{scalar}-{precision}-int{}-{mpi}", index_bytes * 8))
    }

    /// This process's rank in `PETSC_COMM_WORLD`.
    pub fn rank(&self) -> Option<c_int> {
        // SAFETY: an `int`, which PetscInitialize has set.
        host::address(&self.0, c"PetscGlobalRank").map(|rank| unsafe { *rank.cast() })
    }
}
