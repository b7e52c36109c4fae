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
