//! The C ABI. The doc comments here become those of `include/sfpack_pool.h`, whose preamble states the conventions.
//! They are every export's safety contract.
#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod fence;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{iter, ptr};

use fence::{destroy, fence, non_negative, non_null};
use mpi_sys::MPI_Datatype;

use crate::datatype::int;
use crate::{Basic, Object, Pool, Result, Values, layout_names, mpi};

/// A signature: a sequence of basic types.
pub type sfpack_pool = *mut Pool;

/// A datatype and a count with a pool's signature, and a buffer for them.
pub type sfpack_pool_object = *mut Object;

/// The cause of this thread's last failure. It lasts until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn sfpack_pool_last_error() -> *const c_char {
    fence::last_error()
}

/// Lists the basic types, from index 0. Any other index gives MPI_DATATYPE_NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sfpack_pool_basic_type(index: i64) -> MPI_Datatype {
    usize::try_from(index).ok().and_then(|index| Basic::all().get(index)).map_or(mpi::null(), |basic| basic.handle)
}

/// Lists the named layouts, from index 0. Any other index gives NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sfpack_pool_layout_name(index: i64) -> *const c_char {
    usize::try_from(index).ok().and_then(|index| layout_names().nth(index)).map_or(ptr::null(), CStr::as_ptr)
}

/// Makes the pool whose signature is `count` elements of `basic`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_create(basic: MPI_Datatype, count: i64, pool: *mut sfpack_pool) -> c_int {
    fence("create", || {
        // SAFETY: the header's conventions.
        unsafe { non_null(pool, "pool")?.write(Box::into_raw(Pool::new(iter::once((basic, count)))?.into())) };
        Ok(())
    })
}

/// Makes the pool whose signature is `counts[0]` elements of `basics[0]`, then `counts[1]` of `basics[1]`, and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_create_struct(
    members: i64,
    basics: *const MPI_Datatype,
    counts: *const i64,
    pool: *mut sfpack_pool,
) -> c_int {
    // SAFETY: the header's conventions.
    fence("create_struct", || unsafe {
        let members = non_negative(members, "members")?;
        let (basics, counts) = (non_null(basics, "basics")?, non_null(counts, "counts")?);
        let signature = (0..members).map(|member| (*basics.add(member), *counts.add(member)));
        non_null(pool, "pool")?.write(Box::into_raw(Pool::new(signature)?.into()));
        Ok(())
    })
}

/// Frees `*pool`, which may be null, and nulls it. Its objects live on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_destroy(pool: *mut sfpack_pool) -> c_int {
    // SAFETY: the header's conventions.
    fence("destroy", || unsafe { destroy(pool, "pool") })
}

/// Makes an object in a `layout` that sfpack_pool_layout_name lists, or in "random/SEED" for a decimal SEED below 2^64.
/// Its buffer holds noise. MPI must be running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_create_object(
    pool: sfpack_pool,
    layout: *const c_char,
    object: *mut sfpack_pool_object,
) -> c_int {
    // SAFETY: the header's conventions.
    fence("create_object", || unsafe {
        let (pool, layout) = (&*non_null(pool, "pool")?, CStr::from_ptr(non_null(layout, "layout")?));
        non_null(object, "object")?.write(Box::into_raw(pool.object(&layout.to_string_lossy())?.into()));
        Ok(())
    })
}

/// Frees `*object`, which may be null, with its datatype and buffer, and nulls it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_destroy_object(object: *mut sfpack_pool_object) -> c_int {
    // SAFETY: the header's conventions.
    fence("destroy_object", || unsafe { destroy(object, "object") })
}

/// Gives the three arguments that name the object's data to MPI. The datatype is committed, and stays the object's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_get_data(
    object: sfpack_pool_object,
    buffer: *mut *mut c_void,
    count: *mut c_int,
    datatype: *mut MPI_Datatype,
) -> c_int {
    // SAFETY: the header's conventions.
    fence("get_data", || unsafe {
        let (object, buffer) = (&mut *non_null(object, "object")?, non_null(buffer, "buffer")?);
        let (count, datatype) = (non_null(count, "count")?, non_null(datatype, "datatype")?);
        (*buffer, *count, *datatype) = (object.buffer(), int(object.count()), object.datatype());
        Ok(())
    })
}

/// Gives the bytes that the object owns and checks, as offsets from its buffer: `low` is the first, which is
/// negative, and `high` is one past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_get_bounds(object: sfpack_pool_object, low: *mut i64, high: *mut i64) -> c_int {
    // SAFETY: the header's conventions.
    fence("get_bounds", || unsafe {
        let bounds = (*non_null(object, "object")?).bounds();
        let (low, high) = (non_null(low, "low")?, non_null(high, "high")?);
        (*low, *high) = (bounds.start, bounds.end);
        Ok(())
    })
}

/// Gives the offset in bytes of an element from the buffer. Elements count from 0 in the order of the signature.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_get_offset(object: sfpack_pool_object, element: i64, offset: *mut i64) -> c_int {
    // SAFETY: the header's conventions.
    fence("get_offset", || unsafe {
        non_null(offset, "offset")?.write((*non_null(object, "object")?).offset(non_negative(element, "element")?)?);
        Ok(())
    })
}

/// Gives the layout's name, the count and the constructor calls, as text that lives as long as the object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_describe(object: sfpack_pool_object, text: *mut *const c_char) -> c_int {
    // SAFETY: the header's conventions.
    fence("describe", || unsafe {
        non_null(text, "text")?.write((*non_null(object, "object")?).description().as_ptr());
        Ok(())
    })
}

fn values(start: i64, step: i64, elements: i64) -> Result<Values> {
    Ok(Values { start, step, elements: non_negative(elements, "elements")? })
}

/// Stores `start`, `start + step` and so on in the first `elements` elements, and noise in every other byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_fill(object: sfpack_pool_object, start: i64, step: i64, elements: i64) -> c_int {
    // SAFETY: the header's conventions.
    fence("fill", || unsafe { (*non_null(object, "object")?).fill(values(start, step, elements)?) })
}

/// Succeeds if the first `elements` elements hold those values, and every other byte is as the last fill left it.
/// With SFPACK_POOL_WRONG_ELEMENT, it stores the index of the first such element in `wrong`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sfpack_pool_check(
    object: sfpack_pool_object,
    start: i64,
    step: i64,
    elements: i64,
    wrong: *mut i64,
) -> c_int {
    // SAFETY: the header's conventions.
    fence("check", || unsafe {
        (*non_null(object, "object")?).check(values(start, step, elements)?).inspect_err(|error| {
            if let Some(element) = error.element.filter(|_| !wrong.is_null()) {
                wrong.write(element as i64);
            }
        })
    })
}
