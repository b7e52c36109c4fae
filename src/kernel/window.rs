//! Acting on many tiny blocks at once, by permuting a vector that covers a window of the data.

use super::Level;

/// How a level's window kernels behave.
#[derive(Clone, Copy)]
pub struct WindowRules {
    /// The bytes in the window of a [`Shuffle`].
    pub shuffle_width: usize,
    /// The bytes that each bit of [`Window::mask`] stands for.
    pub mask_grain: usize,
    /// Whether loads and stores are masked. If not, a kernel reads its whole window, gaps included,
    /// and writes a whole window's worth of the stream, which later writes must put right.
    pub masked: bool,
}

impl WindowRules {
    pub fn of(level: Level) -> Option<Self> {
        match level {
            Level::Portable => None,
            Level::Avx2 => Some(Self { shuffle_width: 16, mask_grain: 4, masked: false }),
            Level::Avx512 => Some(Self { shuffle_width: 64, mask_grain: 1, masked: true }),
        }
    }
}

/// A window whose pattern repeats at a constant stride.
#[derive(Clone, Debug)]
pub struct Shuffle {
    /// For each stream byte, its place in the window.
    pub gather: [u8; Window::WIDTH],
    /// For each window byte in `mask`, the stream byte that names it.
    pub scatter: [u8; Window::WIDTH],
    pub mask: u64,
    pub data_step: isize,
    /// The stream bytes of one window, at least 1.
    pub packed_step: usize,
}

/// The bytes that an ascending pattern picks from one window.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub data: u32,
    pub packed: u32,
    /// Not zero.
    pub mask: u64,
}

impl Window {
    pub const WIDTH: usize = 64;
}

/// Arguments: the first window, packed, windows, shuffle.
pub type ShuffleKernel = unsafe fn(*mut u8, *mut u8, usize, &Shuffle);
/// Arguments: data, packed, windows.
pub type WindowsKernel = unsafe fn(*mut u8, *mut u8, &[Window]);
