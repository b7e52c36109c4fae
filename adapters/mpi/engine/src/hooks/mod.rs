//! Puts a hook into the loader's slot for each function.

mod messages;
mod packing;
mod requests;
mod watches;

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Relaxed, Release};

use mpi_sys::{MPI_Comm, MPI_Datatype, MPI_Op, MPI_Request, MPI_Status};
use sfpack::kernel::Level;

use crate::{orphans, pending, policy, report};

include!("../../../functions.rs");

type Any = *mut u8;
type Out = *mut c_int;
type Status = *mut MPI_Status;

/// In the order of installation: nothing is staged until every way to complete it is covered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Also stands in front of a profiler, which might call the MPI past our `PMPI_` name.
    Completes,
    Watches,
    /// Stands behind a profiler, which so sees the program's own calls and datatypes.
    Moves,
    /// Only while the report is on.
    Counts,
}

struct Hook {
    name: &'static str,
    role: Role,
    /// For `MPI_` in front of a profiler, and for `PMPI_`.
    functions: [*mut c_void; 2],
    next: &'static [AtomicPtr<c_void>; 2],
}

/// A hook gets its arguments as a tuple, and `next`, which takes the same tuple to the definition behind ours.
macro_rules! define {
    ($($(#[$condition:meta])? $role:ident $module:ident::$hook:ident [$($name:ident)*] $parameters:tt;)*) => {
        fn hooks() -> Vec<Hook> {
            let mut hooks = Vec::new();
            $($(#[$condition])? hooks.extend([$($name::hook(Role::$role)),*]);)*
            hooks
        }
        $($(#[$condition])? define!(@all $module::$hook [$($name)*] $parameters);)*
    };
    (@all $module:ident::$hook:ident [$($name:ident)*] $parameters:tt) => {
        $(define!(@one $module::$hook $name $parameters);)*
    };
    (@one $module:ident::$hook:ident $name:ident ($($argument:ident: $type:ty),*)) => {
        #[allow(non_snake_case, clippy::too_many_arguments)]
        pub mod $name {
            use super::*;

            static NEXT: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(null_mut()) }; 2];

            /// # Safety
            /// As for the MPI's function, once the hook has been installed.
            #[inline(always)]
            pub unsafe fn next<const LEVEL: usize>(($($argument,)*): ($($type,)*)) -> c_int {
                type Next = unsafe extern "C-unwind" fn($($type),*) -> c_int;
                // SAFETY: by the contract.
                unsafe { transmute::<*mut c_void, Next>(NEXT[LEVEL].load(Relaxed))($($argument),*) }
            }

            #[inline(always)]
            unsafe fn run<const LEVEL: usize>($($argument: $type),*) -> c_int {
                // SAFETY: a hook passes on the program's arguments, or others for the same data.
                unsafe { $module::$hook(($($argument,)*), |arguments| next::<LEVEL>(arguments)) }
            }

            #[cold]
            #[inline(never)]
            unsafe extern "C-unwind" fn run_and_poll<const LEVEL: usize>($($argument: $type),*) -> c_int {
                // SAFETY: the program's arguments.
                let code = unsafe { run::<LEVEL>($($argument),*) };
                orphans::poll_receives();
                code
            }

            unsafe extern "C-unwind" fn entry<const LEVEL: usize>($($argument: $type),*) -> c_int {
                // SAFETY: the program's arguments.
                unsafe {
                    if orphans::has_receives() { run_and_poll::<LEVEL>($($argument),*) } else { run::<LEVEL>($($argument),*) }
                }
            }

            pub(super) fn hook(role: Role) -> Hook {
                let functions = [entry::<0> as *mut c_void, entry::<1> as *mut c_void];
                Hook { name: concat!("P", stringify!($name)), role, functions, next: &NEXT }
            }
        }
    };
}

with_functions!(define);

/// # Safety
/// The loader calls this once, with `count` exports.
#[unsafe(no_mangle)]
unsafe extern "C" fn sfpack_mpi_start(
    exports: *const Export,
    count: usize,
    takes_all: bool,
    sees_every_completion: bool,
) {
    sfpack::error::silence_panics();
    if let Err(mistake) = Level::current() {
        return sfpack_host::say(format_args!("sfpack: {mistake}. The MPI handles every call."));
    }
    // SAFETY: by the contract, and each name is a C string.
    let export_of = |hook: &Hook| unsafe {
        let mut exports = std::slice::from_raw_parts(exports, count).iter();
        exports.find(|export| CStr::from_ptr(export.name).to_bytes() == hook.name.as_bytes())
    };
    let mut hooks: Vec<_> = hooks().into_iter().map(|hook| (export_of(&hook), hook)).collect();
    hooks.sort_by_key(|(_, hook)| hook.role);
    policy::start(takes_all);
    pending::allow(sees_every_completion && hooks.iter().all(|(export, _)| export.is_some()));
    report::start();

    for (export, hook) in hooks {
        let Some(export) = export.filter(|export| !export.next.contains(&null_mut())) else { continue };
        if hook.role == Role::Counts && !sfpack::report::is_enabled() {
            continue;
        }
        hook.next.iter().zip(export.next).for_each(|(place, next)| place.store(next, Relaxed));
        export.slots[1].store(hook.functions[1], Release);
        if !export.is_profiled {
            export.slots[0].store(hook.functions[1], Release);
        } else if hook.role == Role::Completes {
            export.slots[0].store(hook.functions[0], Release);
        }
    }
}
