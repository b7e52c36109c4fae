//! From C's pointers and integers to checked Rust values. `name` is the parameter's in the header.

use std::ffi::c_char;
use std::fmt::Display;
use std::mem::MaybeUninit;

use super::types::PetscMemType;
use crate::error::{Result, ensure, error};
use crate::memory;

/// # Safety
/// `pointer` is null or points to a live `T`.
#[inline(always)]
pub unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: by the contract.
    unsafe { pointer.as_ref() }.ok_or_else(move || error!(Null, "{name} is null"))
}

/// # Safety
/// `pointer` is null or points to a live `T` that nobody else is using.
#[inline(always)]
pub unsafe fn in_out<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: by the contract.
    unsafe { pointer.as_mut() }.ok_or_else(move || error!(Null, "{name} is null"))
}

/// # Safety
/// `pointer` is null or writable for a `T`.
#[inline(always)]
pub unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: by the contract.
    unsafe { in_out(pointer.cast(), name) }
}

/// Stores what `compute` gives, which only runs if there is a place for it.
///
/// # Safety
/// As for [`output`].
#[inline(always)]
pub unsafe fn answer<T>(pointer: *mut T, name: &str, compute: impl FnOnce() -> Result<T>) -> Result {
    // SAFETY: by the contract.
    unsafe { output(pointer, name) }?.write(compute()?);
    Ok(())
}

/// # Safety
/// `pointer` is null or points to `len` values.
pub unsafe fn array<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    ensure!(!pointer.is_null(), Null, "{name} is null");
    // SAFETY: by the contract.
    Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
}

#[inline(always)]
pub fn non_negative(value: impl Into<i64>, name: &str) -> Result<usize> {
    let value = value.into();
    usize::try_from(value).map_err(move |_| error!(OutOfRange, "{name} is negative: {value}"))
}

/// A box for the caller to hold, until [`destroy`].
pub fn new_handle<T>(value: T) -> *mut T {
    Box::into_raw(memory::boxed(value))
}

/// Frees the box that `*handle` points to, if any, and nulls it.
///
/// # Safety
/// `handle` is null or points to a handle that is null or a live box, which nobody uses again.
pub unsafe fn destroy<T>(handle: *mut *mut T, name: &str) -> Result {
    // SAFETY: by the contract.
    unsafe {
        let boxed = std::mem::take(in_out(handle, name)?);
        if !boxed.is_null() {
            drop(Box::from_raw(boxed));
        }
    }
    Ok(())
}

pub fn is_device(mtype: PetscMemType) -> Result<bool> {
    ensure!(matches!(mtype, 0 | 1), Wrong, "{mtype} is not a memory type");
    Ok(mtype == 1)
}

/// Writes `words` as `snprintf` would, and their full length with the NUL to a non-null `needed`.
///
/// # Safety
/// `text` is null or writable for `capacity` bytes, and `needed` is null or writable.
pub unsafe fn write_text(words: impl Display, text: *mut c_char, capacity: usize, needed: *mut usize) -> Result {
    ensure!(capacity == 0 || !text.is_null(), Null, "text is null");
    let words = words.to_string();
    // SAFETY: by the contract.
    unsafe {
        if capacity > 0 {
            let len = words.len().min(capacity - 1);
            text.copy_from_nonoverlapping(words.as_ptr().cast(), len);
            text.add(len).write(0);
        }
        if !needed.is_null() {
            needed.write(words.len() + 1);
        }
    }
    Ok(())
}
