//! The instruction sets, and the choice between them at run time.

use std::sync::OnceLock;

use crate::error::{Result, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Portable,
    Avx2,
    /// With the byte permutes of Ice Lake and Zen 4 (VBMI and VBMI2).
    Avx512,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Portable, Self::Avx2, Self::Avx512];

    pub fn name(self) -> &'static std::ffi::CStr {
        match self {
            Self::Portable => c"portable",
            Self::Avx2 => c"avx2",
            Self::Avx512 => c"avx512",
        }
    }

    /// The highest level that this CPU runs.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        return super::x86::best_level();
        #[cfg(not(target_arch = "x86_64"))]
        Self::Portable
    }

    /// The level for this process: the best one, capped by `SFPACK_ISA`.
    pub fn current() -> Result<Self> {
        static CURRENT: OnceLock<Result<Level>> = OnceLock::new();
        let choose = || {
            let Some(name) = std::env::var_os("SFPACK_ISA").filter(|name| !name.is_empty()) else {
                return Ok(Self::best());
            };
            let is_named = |level: &Self| level.name().to_bytes() == name.as_encoded_bytes();
            let level = Self::ALL.into_iter().find(is_named);
            let level =
                level.ok_or_else(|| error!(Wrong, "SFPACK_ISA is {name:?}, but must be portable, avx2 or avx512"))?;
            Ok(level.min(Self::best()))
        };
        CURRENT.get_or_init(choose).clone()
    }
}

/// Runs a plain loop outside the kernels with AVX2 where there is some. `body` must be inlined for that.
#[inline(always)]
pub fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if Level::current().is_ok_and(|level| level >= Level::Avx2) {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        // SAFETY: the CPU has that level.
        return unsafe { with_avx2(body) };
    }
    body()
}
