//! From a handle to its [`Datatype`], in a few nanoseconds.
//!
//! A derived type carries its `Datatype` as an MPI attribute, whose callback tells us before the
//! handle is reused. A small table in front answers without a lock or a call into MPI.

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mpi_sys::MPI_Comm;

use super::attribute::{at_finalize, never_copy};
use super::contents::{Envelope, ensure_usable, null_handle};
use super::runtime::IS_KNOWN_TO_RUN;
use super::{Datatype, Description, MPI_Datatype, call, ensure_running, key_of, set_of};
use crate::error::{Result, ensure};

const WAYS: usize = 4;
const SETS: usize = 1024;
const EMPTY: usize = 0;
/// Marks a slot that is being filled. No handle has this value.
const CLAIMED: usize = 1;

/// A slot is never evicted. It is cleared only when its type dies, which no reader may overlap.
struct Slot {
    key: AtomicUsize,
    datatype: AtomicPtr<Datatype>,
}

#[repr(align(64))]
struct Set([Slot; WAYS]);

static TABLE: [Set; SETS] =
    [const { Set([const { Slot { key: AtomicUsize::new(EMPTY), datatype: AtomicPtr::new(null_mut()) } }; WAYS]) };
        SETS];

#[inline(always)]
fn slots(handle: MPI_Datatype) -> &'static [Slot; WAYS] {
    &TABLE[set_of(handle, SETS)].0
}

#[inline(always)]
fn in_table(handle: MPI_Datatype) -> Option<*const Datatype> {
    let key = key_of(handle);
    let slot = slots(handle).iter().find(|slot| slot.key.load(Acquire) == key && key > CLAIMED);
    slot.map(|slot| slot.datatype.load(Relaxed).cast_const())
}

enum Phase {
    Unused,
    Open {
        keyval: c_int,
    },
    /// `MPI_Finalize` has begun, though the program's own clean-up may still call us.
    Closed,
}

struct Registry {
    phase: Phase,
    predefined: Vec<(usize, Arc<Datatype>)>,
    int64_couple: Option<MPI_Datatype>,
}

// SAFETY: any thread may hold a handle.
unsafe impl Send for Registry {}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { phase: Phase::Unused, predefined: Vec::new(), int64_couple: None });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Datatype {
    /// What `handle` stands for, if the table has it.
    ///
    /// # Safety
    /// The handle outlives `'a`.
    #[inline(always)]
    pub unsafe fn known<'a>(handle: MPI_Datatype) -> Option<&'a Self> {
        // SAFETY: the attribute or the list of predefined types holds a reference for as long as the handle lives.
        in_table(handle).map(|datatype| unsafe { &*datatype })
    }

    /// Calls `body` on what `handle` stands for.
    #[inline(always)]
    pub fn with<T>(handle: MPI_Datatype, body: impl FnOnce(&Arc<Self>) -> Result<T>) -> Result<T> {
        let (borrowed, owned);
        body(match in_table(handle) {
            Some(datatype) => {
                // SAFETY: as in `known`, and we do not give that reference up.
                borrowed = ManuallyDrop::new(unsafe { Arc::from_raw(datatype) });
                &borrowed
            }
            None => {
                owned = find_or_decode(handle)?;
                &owned
            }
        })
    }

    pub fn of(handle: MPI_Datatype) -> Result<Arc<Self>> {
        Self::with(handle, |datatype| Ok(datatype.clone()))
    }
}

/// A contiguous two of `MPI_INT64_T`, which lives until `MPI_Finalize`.
pub fn int64_couple() -> Result<MPI_Datatype> {
    ensure_running()?;
    let mut registry = registry();
    ensure!(registry.keyval()?.is_some(), Order, "MPI_Finalize has begun");
    if let Some(couple) = registry.int64_couple {
        return Ok(couple);
    }
    let mut couple = null_handle();
    // SAFETY: MPI is running.
    unsafe {
        call!(MPI_Type_contiguous(2, mpi_sys::RSMPI_INT64_T, &mut couple))?;
        call!(MPI_Type_commit(&mut couple))?;
    }
    Ok(*registry.int64_couple.insert(couple))
}

#[cold]
fn find_or_decode(handle: MPI_Datatype) -> Result<Arc<Datatype>> {
    ensure_usable(handle)?;
    let envelope = Envelope::of(handle)?;
    let is_predefined = envelope.combiner.is_predefined();
    if let Some(known) = registry().find(handle, is_predefined)? {
        return Ok(known);
    }
    // Decoding looks up predefined types, so it runs unlocked, and another thread may finish first.
    let decoded = Datatype::new(Description::decode(&envelope, handle)?);
    let mut registry = registry();
    match registry.find(handle, is_predefined)? {
        Some(known) => Ok(known),
        None => registry.add(handle, is_predefined, &decoded).map(|()| decoded),
    }
}

impl Registry {
    /// The key of our attribute, until MPI ends.
    fn keyval(&mut self) -> Result<Option<c_int>> {
        if let Phase::Unused = self.phase {
            let mut keyval = 0;
            // SAFETY: MPI is running, and the callbacks have the types that it expects. A duplicate gets no
            // attribute, and is decoded if it is ever used.
            unsafe { call!(MPI_Type_create_keyval(Some(never_copy), Some(forget), &mut keyval, null_mut())) }?;
            at_finalize(close)?;
            self.phase = Phase::Open { keyval };
            IS_KNOWN_TO_RUN.store(true, Relaxed);
        }
        Ok(if let Phase::Open { keyval } = self.phase { Some(keyval) } else { None })
    }

    fn find(&mut self, handle: MPI_Datatype, is_predefined: bool) -> Result<Option<Arc<Datatype>>> {
        let Some(keyval) = self.keyval()?.filter(|_| !is_predefined) else {
            return Ok(self.predefined.iter().find(|known| known.0 == key_of(handle)).map(|known| known.1.clone()));
        };
        let (mut value, mut found) = (std::ptr::null::<Datatype>(), 0);
        // SAFETY: our attribute is an `Arc<Datatype>`, which lives as long as the handle.
        unsafe {
            call!(MPI_Type_get_attr(handle, keyval, (&raw mut value).cast(), &mut found))?;
            Ok((found != 0).then(|| Arc::clone(&ManuallyDrop::new(Arc::from_raw(value)))))
        }
    }

    fn add(&mut self, handle: MPI_Datatype, is_predefined: bool, datatype: &Arc<Datatype>) -> Result {
        let Some(keyval) = self.keyval()? else { return Ok(()) };
        let (key, pointer) = (key_of(handle), Arc::as_ptr(datatype).cast_mut());
        if is_predefined {
            self.predefined.push((key, datatype.clone()));
        } else {
            // SAFETY: MPI only stores the pointer.
            unsafe { call!(MPI_Type_set_attr(handle, keyval, pointer.cast())) }?;
            std::mem::forget(datatype.clone());
        }
        let claim = |slot: &&Slot| slot.key.compare_exchange(EMPTY, CLAIMED, Acquire, Relaxed).is_ok();
        if let Some(slot) = slots(handle).iter().find(claim) {
            slot.datatype.store(pointer, Relaxed);
            slot.key.store(key, Release);
        }
        Ok(())
    }
}

/// Called when a derived type dies. MPI holds its own locks here, so this takes none of ours.
///
/// # Safety
/// `value` is the attribute that [`Registry::add`] set on `handle`.
unsafe extern "C" fn forget(handle: MPI_Datatype, _: c_int, value: *mut c_void, _: *mut c_void) -> c_int {
    let key = key_of(handle);
    for slot in slots(handle) {
        let _ = slot.key.compare_exchange(key, EMPTY, Release, Relaxed);
    }
    // SAFETY: by the contract, this is the attribute's own reference.
    drop(unsafe { Arc::from_raw(value.cast::<Datatype>()) });
    0
}

/// Called first thing in `MPI_Finalize`. With the table empty, every later call asks MPI for its state.
extern "C" fn close(_: MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    let mut registry = registry();
    IS_KNOWN_TO_RUN.store(false, Relaxed);
    TABLE.iter().flat_map(|set| &set.0).for_each(|slot| slot.key.store(EMPTY, Release));
    registry.predefined = Vec::new();
    if let Some(mut couple) = registry.int64_couple.take() {
        // SAFETY: the type is ours.
        unsafe { mpi_sys::MPI_Type_free(&mut couple) };
    }
    match std::mem::replace(&mut registry.phase, Phase::Closed) {
        // SAFETY: the key is ours, and MPI keeps it until the last attribute is gone.
        Phase::Open { mut keyval } => unsafe { mpi_sys::MPI_Type_free_keyval(&mut keyval) },
        _ => 0,
    }
}
