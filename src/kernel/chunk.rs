//! Types that hold a power of two of bytes in registers.
//!
//! On x86-64 these are vector types at every level: the compiler splits those that are too wide.

pub type B1 = u8;
pub type B2 = u16;
pub type B4 = u32;
pub type B8 = u64;

#[cfg(target_arch = "x86_64")]
pub use std::arch::x86_64::{__m128i as B16, __m256i as B32, __m512i as B64};

#[cfg(target_arch = "aarch64")]
pub use std::arch::aarch64::uint64x2_t as B16;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub type B16 = [u64; 2];
#[cfg(not(target_arch = "x86_64"))]
pub type B32 = [B16; 2];
#[cfg(not(target_arch = "x86_64"))]
pub type B64 = [B16; 4];

/// Keeps the compiler from treating the parts of `vector` separately.
#[inline(always)]
pub fn as_one_vector(#[allow(unused_mut)] mut vector: B16) -> B16 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: no instructions.
    unsafe {
        std::arch::asm!("/* {} */", inout(xmm_reg) vector, options(pure, nomem, nostack, preserves_flags));
    }
    vector
}

/// Applies `operation` to two 8-byte chunks as the low halves of vectors. Left to itself, the
/// compiler takes them apart with shifts, at twice the cost.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn in_vector(u: B8, p: B8, operation: impl Fn(B16, B16) -> B16) -> B8 {
    use std::arch::x86_64::{_mm_cvtsi64_si128, _mm_cvtsi128_si64};
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe {
        let [u, p] = [u, p].map(|half| as_one_vector(_mm_cvtsi64_si128(half as i64)));
        _mm_cvtsi128_si64(as_one_vector(operation(u, p))) as B8
    }
}
