//! The AVX2 and AVX-512 levels: the shared walks compiled for them, and their window kernels.

use std::arch::x86_64::*;

use super::action::Action;
use super::isa::isa;
use super::prefetch::{claim_line, prefetch_line};
use super::{Level, Shuffle, Window};

isa!(Avx2, B32, #[target_feature(enable = "avx2")]);
isa!(Avx512, B64, #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]);

pub fn best_level() -> Level {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2", "popcnt") {
        Level::Portable
    } else if has!("avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi", "avx512vbmi2") {
        Level::Avx512
    } else {
        Level::Avx2
    }
}

/// # Safety
/// The CPU has AVX2. At every step, 16 bytes are readable in the data and writable in the stream.
#[target_feature(enable = "avx2")]
pub unsafe fn avx2_gather_shuffle(mut data: *mut u8, mut packed: *mut u8, count: usize, shuffle: &Shuffle) {
    let (data_step, packed_step) = (shuffle.data_step, shuffle.packed_step);
    // SAFETY: by the contract.
    unsafe {
        let order = _mm_loadu_si128(shuffle.gather.as_ptr().cast());
        for _ in 0..count {
            _mm_storeu_si128(packed.cast(), _mm_shuffle_epi8(_mm_loadu_si128(data.cast()), order));
            (data, packed) = (data.wrapping_offset(data_step), packed.wrapping_add(packed_step));
        }
    }
}

/// For each 8-bit mask, the positions of its set bits, one to a byte.
static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

/// # Safety
/// The CPU has AVX2. For every window, 64 bytes are readable in the data and writable in the stream.
#[target_feature(enable = "avx2,popcnt")]
pub unsafe fn avx2_gather_windows(data: *mut u8, packed: *mut u8, windows: &[Window]) {
    for window in windows {
        let [low, high, ..] = window.mask.to_le_bytes();
        for (mask, from, to) in [(low, 0, 0), (high, 32, 4 * low.count_ones() as usize)] {
            let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(SET_BITS[usize::from(mask)] as i64));
            // SAFETY: by the contract; each half stays within the 64 bytes.
            unsafe {
                let words = _mm256_loadu_si256(data.wrapping_add(window.data as usize + from).cast());
                let to = packed.wrapping_add(window.packed as usize + to);
                _mm256_storeu_si256(to.cast(), _mm256_permutevar8x32_epi32(words, order));
            }
        }
    }
}

/// How many windows ahead a masked kernel prefetches.
const AHEAD: usize = 32;
/// A list of fewer windows is taken to be in the first cache.
const PREFETCH_FROM: usize = 192;

/// Masked accesses do not start the CPU's own prefetching, and without this run three times slower from memory.
#[inline(always)]
fn prefetch<A: Action>(data: *const u8, packed: *const u8) {
    prefetch_line(data);
    if A::WRITES_PACKED { claim_line(packed) } else { prefetch_line(packed) }
}

/// The mask of the first `len` bytes, from 1 to 64.
fn first_bytes(len: usize) -> u64 {
    u64::MAX >> (Window::WIDTH - len)
}

/// Applies an action to the bytes of one window, which `gather` moves to the front and `scatter` back.
///
/// # Safety
/// The CPU has the AVX-512 level. The bytes in each side's mask are valid, and are whole lanes.
#[inline(always)]
unsafe fn apply_to_window<A: Action>(
    (data, sparse): (*mut u8, u64),
    (packed, dense): (*mut u8, u64),
    gather: impl Fn(__m512i) -> __m512i,
    scatter: impl Fn(__m512i) -> __m512i,
) {
    // SAFETY: by the contract; bytes outside a mask are not accessed, and unused loads are dropped.
    unsafe {
        let u = gather(_mm512_maskz_loadu_epi8(sparse, data.cast()));
        let (u, p) = A::apply(u, _mm512_maskz_loadu_epi8(dense, packed.cast()));
        if A::WRITES_DATA {
            _mm512_mask_storeu_epi8(data.cast(), sparse, scatter(u));
        }
        if A::WRITES_PACKED {
            _mm512_mask_storeu_epi8(packed.cast(), dense, p);
        }
    }
}

/// # Safety
/// At every step, the contract of [`apply_to_window`] holds.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
pub unsafe fn avx512_shuffle<A: Action>(mut data: *mut u8, mut packed: *mut u8, count: usize, shuffle: &Shuffle) {
    let Shuffle { mask: sparse, data_step, packed_step, .. } = *shuffle;
    let dense = first_bytes(packed_step);
    // SAFETY: by the contract.
    unsafe {
        let [to_front, to_place] =
            [&shuffle.gather, &shuffle.scatter].map(|order| _mm512_loadu_si512(order.as_ptr().cast()));
        for _ in 0..count {
            prefetch::<A>(
                data.wrapping_offset(data_step.wrapping_mul(AHEAD as isize)),
                packed.wrapping_add(AHEAD * packed_step),
            );
            apply_to_window::<A>(
                (data, sparse),
                (packed, dense),
                |bytes| _mm512_maskz_permutexvar_epi8(dense, to_front, bytes),
                |bytes| _mm512_permutexvar_epi8(to_place, bytes),
            );
            (data, packed) = (data.wrapping_offset(data_step), packed.wrapping_add(packed_step));
        }
    }
}

/// # Safety
/// For every window, the contract of [`apply_to_window`] holds.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,popcnt")]
pub unsafe fn avx512_windows<A: Action>(data: *mut u8, packed: *mut u8, windows: &[Window]) {
    // SAFETY: by the contract.
    let apply = |&Window { data: from, packed: position, mask }| unsafe {
        // Compressing in a register avoids the memory form, which is microcoded on Zen 4.
        apply_to_window::<A>(
            (data.wrapping_add(from as usize), mask),
            (packed.wrapping_add(position as usize), first_bytes(mask.count_ones() as usize)),
            |bytes| _mm512_maskz_compress_epi8(mask, bytes),
            |bytes| _mm512_maskz_expand_epi8(mask, bytes),
        );
    };
    let later = if windows.len() < PREFETCH_FROM { &[] } else { &windows[AHEAD..] };
    for (window, later) in windows.iter().zip(later) {
        prefetch::<A>(data.wrapping_add(later.data as usize), packed.wrapping_add(later.packed as usize));
        apply(window);
    }
    windows[later.len()..].iter().for_each(apply);
}
