//! Every way to finish a request. Each function's contract is that of the MPI's.

use std::ffi::c_int;
use std::mem::zeroed;
use std::ptr::null_mut;
use std::slice;

use mpi_sys::*;
use smallvec::SmallVec;

use super::{Out, Status};
use crate::orphans;
use crate::pending::{self, Staged};

type Requests = *mut MPI_Request;

/// Where a call says which requests are complete. A null flag counts as set.
#[derive(Clone, Copy)]
enum Answer {
    /// For the one request, with its error as the call's.
    One {
        flag: Out,
    },
    All {
        flag: Out,
    },
    Any {
        index: Out,
        flag: Out,
    },
    Some {
        done: Out,
        indices: Out,
    },
}

/// A call that may complete some of `count` requests.
struct Call {
    requests: Requests,
    count: c_int,
    statuses: Status,
    answer: Answer,
    /// Whether it leaves the requests alive.
    only_peeks: bool,
}

/// The staged ones among the `requests` of a call, by ascending index, until they are finished.
struct Taken {
    requests: Requests,
    entries: SmallVec<[(usize, Option<Staged>); 8]>,
}

/// Also runs if an error handler throws.
impl Drop for Taken {
    #[inline]
    fn drop(&mut self) {
        for (at, staged) in self.entries.iter_mut().filter_map(|(at, staged)| Some((*at, staged.take()?))) {
            // SAFETY: the call's array is still there, and a request that is gone is complete.
            unsafe {
                let request = *self.requests.add(at);
                // Along with one request that has failed, Open MPI frees the others that have.
                if request == RSMPI_REQUEST_NULL { staged.finish(None) } else { pending::insert(request, staged) }
            }
        }
    }
}

impl Answer {
    fn has_many_statuses(self) -> bool {
        matches!(self, Self::All { .. } | Self::Some { .. })
    }

    /// Gives `visit` the index of each request that is said to be complete, and that of its status.
    ///
    /// # Safety
    /// The call has stored its answers, for `count` requests.
    unsafe fn for_each(self, count: usize, has_failed: bool, mut visit: impl FnMut(usize, usize)) {
        // SAFETY: by the contract.
        unsafe {
            let is_set = |flag: Out| has_failed || flag.as_ref().is_none_or(|&flag| flag != 0);
            match self {
                Self::One { flag } | Self::All { flag } if is_set(flag) => (0..count).for_each(|at| visit(at, at)),
                Self::Any { index, flag } if is_set(flag) => visit(*index as usize, 0),
                Self::Some { done, indices } => {
                    (0..(*done).clamp(0, count as c_int) as usize).for_each(|at| visit(*indices.add(at) as usize, at));
                }
                _ => {}
            }
        }
    }
}

impl Call {
    #[inline(always)]
    fn new(count: c_int, requests: Requests, statuses: Status, answer: Answer) -> Self {
        Self { requests, count, statuses, answer, only_peeks: false }
    }

    #[inline(always)]
    fn peeking(self) -> Self {
        Self { only_peeks: true, ..self }
    }

    /// `next` makes the call with the statuses that it is given.
    ///
    /// # Safety
    /// As for the MPI's function.
    #[inline(always)]
    unsafe fn run(self, next: impl Fn(Status) -> c_int) -> c_int {
        if pending::is_empty() || self.requests.is_null() || self.count <= 0 {
            return next(self.statuses);
        }
        // SAFETY: by the contract.
        unsafe { self.run_with_staged(&next) }
    }

    /// # Safety
    /// As for [`run`](Self::run), with one or more requests.
    unsafe fn run_with_staged(&self, next: &dyn Fn(Status) -> c_int) -> c_int {
        let (count, has_many) = (self.count as usize, self.answer.has_many_statuses());
        let Taken { entries: taken, .. } = &mut Taken { requests: self.requests, entries: SmallVec::new() };
        let mut own: SmallVec<[MPI_Status; 8]> = SmallVec::new();
        // SAFETY: by the contract. A status is plain integers, and is read only where the MPI has filled it.
        unsafe {
            pending::take(slice::from_raw_parts(self.requests, count), |at, staged| taken.push((at, Some(staged))));
            let ignored = if has_many { RSMPI_STATUSES_IGNORE } else { RSMPI_STATUS_IGNORE };
            if self.statuses == ignored && taken.iter().any(|(_, staged)| matches!(staged, Some(Staged::Receive(..)))) {
                own.resize(if has_many { count } else { 1 }, zeroed());
            }
            let statuses = if own.is_empty() { self.statuses } else { own.as_mut_ptr() };
            let code = next(statuses);

            let is_gone = |at: usize| *self.requests.add(at) == RSMPI_REQUEST_NULL;
            // A call with a bad argument has answered nothing.
            let has_answers = if self.only_peeks { code == 0 } else { taken.iter().any(|&(at, _)| is_gone(at)) };
            if has_answers {
                let errors_are_in_statuses = code != 0 && has_many && is_in_status(code);
                self.answer.for_each(count, code != 0, |at, status| {
                    let Ok(place) = taken.binary_search_by_key(&at, |entry| entry.0) else { return };
                    let Some(staged) = taken[place].1.take_if(|_| self.only_peeks || is_gone(at)) else { return };
                    let status = (statuses != ignored).then(|| &*statuses.add(status));
                    staged
                        .finish(status.filter(|status| code == 0 || (errors_are_in_statuses && status.MPI_ERROR == 0)));
                });
            }
            code
        }
    }
}

fn is_in_status(code: c_int) -> bool {
    let mut class = 0;
    // SAFETY: the MPI has just given this code.
    unsafe { PMPI_Error_class(code, &mut class) };
    class == MPI_ERR_IN_STATUS as c_int
}

/// Defines a hook from its parameters, of which the last is the statuses, and its [`Call`].
macro_rules! hook {
    ($(#[$condition:meta])? $name:ident($($argument:ident: $type:ty),*; $statuses:ident) = $call:expr) => {
        $(#[$condition])?
        #[inline(always)]
        pub unsafe fn $name(($($argument,)* $statuses): ($($type,)* Status), next: impl Fn(($($type,)* Status)) -> c_int) -> c_int {
            // SAFETY: by the contract.
            unsafe { $call.run(move |statuses| next(($($argument,)* statuses))) }
        }
    };
}

hook!(wait(request: Requests; status) = Call::new(1, request, status, Answer::One { flag: null_mut() }));
hook!(test(request: Requests, flag: Out; status) = Call::new(1, request, status, Answer::One { flag }));
hook!(wait_all(count: c_int, requests: Requests; statuses) =
    Call::new(count, requests, statuses, Answer::All { flag: null_mut() }));
hook!(test_all(count: c_int, requests: Requests, flag: Out; statuses) =
    Call::new(count, requests, statuses, Answer::All { flag }));
hook!(wait_any(count: c_int, requests: Requests, index: Out; status) =
    Call::new(count, requests, status, Answer::Any { index, flag: null_mut() }));
hook!(test_any(count: c_int, requests: Requests, index: Out, flag: Out; status) =
    Call::new(count, requests, status, Answer::Any { index, flag }));
hook!(finish_some(count: c_int, requests: Requests, done: Out, indices: Out; statuses) =
    Call::new(count, requests, statuses, Answer::Some { done, indices }));
hook!(peek(request: MPI_Request, flag: Out; status) =
    Call::new(1, (&raw const request).cast_mut(), status, Answer::One { flag }).peeking());
hook!(#[cfg(has = "MPI_Request_get_status_all")] peek_all(count: c_int, requests: Requests, flag: Out; statuses) =
    Call::new(count, requests, statuses, Answer::All { flag }).peeking());
hook!(#[cfg(has = "MPI_Request_get_status_all")] peek_any(count: c_int, requests: Requests, index: Out, flag: Out; status) =
    Call::new(count, requests, status, Answer::Any { index, flag }).peeking());
hook!(#[cfg(has = "MPI_Request_get_status_all")]
    peek_some(count: c_int, requests: Requests, done: Out, indices: Out; statuses) =
    Call::new(count, requests, statuses, Answer::Some { done, indices }).peeking());

/// MPICH's query gives no status, so we ask for one.
#[cfg(has = "MPIX_Request_is_complete")]
pub unsafe fn is_complete((request,): (MPI_Request,), next: impl Fn((MPI_Request,)) -> c_int) -> c_int {
    let is_complete = next((request,));
    if is_complete != 0 && !pending::is_empty() {
        // SAFETY: by the contract.
        unsafe {
            peek((request, &mut 0, RSMPI_STATUS_IGNORE), |arguments| {
                super::MPI_Request_get_status::next::<1>(arguments)
            })
        };
    }
    is_complete
}

#[inline(always)]
pub unsafe fn free((request,): (Requests,), next: impl Fn((Requests,)) -> c_int) -> c_int {
    let mut taken = None;
    // SAFETY: by the contract.
    unsafe {
        if !pending::is_empty() && !request.is_null() {
            pending::take(&[*request], |_, staged| taken = Some(staged));
        }
        let Some(staged) = taken else { return next((request,)) };
        orphans::adopt(request.replace(RSMPI_REQUEST_NULL), staged);
    }
    0
}

#[inline(always)]
pub unsafe fn cancel((request,): (Requests,), next: impl Fn((Requests,)) -> c_int) -> c_int {
    // SAFETY: by the contract.
    if let Some(&request) = unsafe { request.as_ref() }.filter(|_| !pending::is_empty()) {
        pending::note_cancel(request);
    }
    next((request,))
}
