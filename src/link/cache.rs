//! The caller's two lists of links: those available, and those in use under a pair of keys.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Link;
use crate::error::{Result, ensure};
use crate::memory;
use crate::mpi::Datatype;

/// The addresses of the root and leaf data of an operation.
pub type Keys = [usize; 2];

/// A link's place in a list. It is only touched under [`lock`].
#[derive(Default)]
pub(super) struct Listing {
    next: Cell<*mut Link>,
    keys: Cell<Keys>,
    list: Cell<Option<List>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Available,
    InUse,
}

/// The caller's struct has no room for a lock, so all caches share one.
fn lock() -> MutexGuard<'static, ()> {
    static LISTS: Mutex<()> = Mutex::new(());
    LISTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Every link in either list is a live `Box<Link>`, and is in no other list.
#[repr(C)]
pub struct Cache {
    available: Cell<*mut Link>,
    /// Oldest first.
    in_use: Cell<*mut Link>,
}

/// The cell of `list` that points to the first link that is `wanted`, or else the null at its end.
fn seek(list: &Cell<*mut Link>, wanted: impl Fn(&Link) -> bool) -> &Cell<*mut Link> {
    let mut cell = list;
    // SAFETY: listed links are live.
    while let Some(link) = unsafe { cell.get().as_ref() }.filter(|link| !wanted(link)) {
        cell = &link.listing.next;
    }
    cell
}

/// Takes the link that `cell` points to out of its list.
fn unlink(cell: &Cell<*mut Link>) -> Option<*mut Link> {
    // SAFETY: listed links are live.
    let listing = &unsafe { cell.get().as_ref() }?.listing;
    listing.list.set(None);
    Some(cell.replace(listing.next.take()))
}

/// Puts `link` under `keys` where `cell`, of `list`, points.
///
/// # Safety
/// It is a live `Box<Link>` that is in no list.
unsafe fn insert(cell: &Cell<*mut Link>, list: List, link: *mut Link, keys: Keys) {
    // SAFETY: by the contract.
    let listing = &unsafe { &*link }.listing;
    listing.keys.set(keys);
    listing.list.set(Some(list));
    listing.next.set(cell.replace(link));
}

impl Link {
    fn has_unit(&self, unit: &Datatype) -> bool {
        self.host.as_ref().is_some_and(|host| host.datatype.equals(unit))
    }

    /// Succeeds unless a new `unit` would hide the link from the operation that is using it.
    pub(super) fn ensure_may_take(&self, unit: &Datatype) -> Result {
        let is_free = self.host.is_none() || self.has_unit(unit) || !self.is_in_use(&lock());
        ensure!(is_free, WrongState, "the link is in use with another unit");
        Ok(())
    }

    fn is_in_use(&self, _: &MutexGuard<()>) -> bool {
        self.listing.list.get() == Some(List::InUse)
    }

    /// Frees the links of `list`, and empties it.
    ///
    /// # Safety
    /// The list is null, a lone link, or a cache's list, and nobody uses its links again.
    pub unsafe fn destroy_list(list: &Cell<*mut Link>) -> Result {
        let lock = lock();
        // SAFETY: by the contract.
        let is_in_use = unsafe { list.get().as_ref() }.is_some_and(|link| link.is_in_use(&lock));
        ensure!(!is_in_use, WrongState, "the link is in use: reclaim it first");
        while let Some(link) = unlink(list) {
            // SAFETY: by the contract.
            drop(unsafe { Box::from_raw(link) });
        }
        Ok(())
    }
}

impl Cache {
    /// Takes an available link for `unit`, or makes one, and marks it in use.
    pub fn get(&self, unit: &Arc<Datatype>, keys: Keys) -> Result<*mut Link> {
        // Planning may take long, so it comes before the lock.
        unit.unit()?;
        let _lock = lock();
        let link = match unlink(seek(&self.available, |link| link.has_unit(unit))) {
            Some(link) => link,
            None => {
                let mut link = Link::default();
                link.set_up_host(unit)?;
                Box::into_raw(memory::boxed(link))
            }
        };
        // SAFETY: it was listed, or is new.
        unsafe { insert(seek(&self.in_use, |_| false), List::InUse, link, keys) };
        Ok(link)
    }

    /// The oldest link in use for `unit` and `keys`, which leaves the list if `take`.
    pub fn find_in_use(&self, unit: &Datatype, keys: Keys, take: bool) -> Option<*mut Link> {
        let _lock = lock();
        let cell = seek(&self.in_use, |link| link.listing.keys.get() == keys && link.has_unit(unit));
        if take { unlink(cell) } else { Some(cell.get()).filter(|link| !link.is_null()) }
    }

    /// Makes `link` available, taking it off the list of those in use if it is still there.
    ///
    /// # Safety
    /// It is a live `Box<Link>`.
    pub unsafe fn reclaim(&self, link: *mut Link) -> Result {
        let _lock = lock();
        let is_it = |listed: &Link| std::ptr::eq(listed, link);
        ensure!(seek(&self.available, is_it).get().is_null(), WrongState, "the link has already been reclaimed");
        unlink(seek(&self.in_use, is_it));
        // SAFETY: by the contract, and the check.
        unsafe {
            ensure!((*link).listing.list.get().is_none(), WrongState, "the link belongs to another cache");
            insert(&self.available, List::Available, link, Keys::default());
        }
        Ok(())
    }
}
