//! Memory in which every page that holds no element faults, and every other byte is a sentinel.

use std::ops::Range;
use std::sync::LazyLock;

use crate::random::Random;

/// Of a prime length, so that no stride meets the same sentinels again.
static NOISE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut random = Random::new(0);
    (0..65521).map(|_| random.bits() as u8).collect()
});

/// The mapping, and beside it an ordinary copy for the plain loop to work on.
pub struct Guarded {
    mapping: *mut u8,
    len: usize,
    /// Where offset 0 lies, which may be outside the mapping.
    zero: isize,
    /// The start and the copy of each stretch of open pages.
    open: Vec<(usize, Vec<u8>)>,
}

impl Guarded {
    /// Memory for `elements`: against the lower guard, against the upper one, or at an odd address.
    pub fn new(random: &mut Random, elements: &[Range<isize>]) -> Self {
        // SAFETY: the call has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let low = elements.iter().map(|element| element.start).min().unwrap();
        let span = (elements.iter().map(|element| element.end).max().unwrap() - low) as usize;
        let (against_upper, odd) = (span.next_multiple_of(page) - span, random.below(page));
        let start = page + random.pick(&[0, against_upper, against_upper, odd]);
        let (len, zero) = ((start + span).next_multiple_of(page) + page, start as isize - low);
        // SAFETY: a new anonymous mapping affects no other memory.
        let mapping = unsafe {
            libc::mmap(std::ptr::null_mut(), len, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0)
        };
        assert_ne!(mapping, libc::MAP_FAILED);
        let pages = |element: &Range<isize>| {
            (zero + element.start) as usize / page..((zero + element.end) as usize).div_ceil(page)
        };
        let mut used: Vec<_> = elements.iter().flat_map(pages).collect();
        used.dedup();
        used.sort_unstable();
        used.dedup();
        let open = |pages: &[usize]| {
            let (start, mut copy) = (pages[0] * page, vec![0; pages.len() * page]);
            // SAFETY: these are whole pages of the mapping.
            let status =
                unsafe { libc::mprotect(mapping.byte_add(start), copy.len(), libc::PROT_READ | libc::PROT_WRITE) };
            assert_eq!(status, 0);
            for chunk in copy.chunks_mut(1024) {
                chunk.copy_from_slice(&NOISE[random.below(NOISE.len() - 1024)..][..chunk.len()]);
            }
            (start, copy)
        };
        Self { mapping: mapping.cast(), len, zero, open: used.chunk_by(|a, b| a + 1 == *b).map(open).collect() }
    }

    pub fn base(&self) -> *mut u8 {
        self.mapping.wrapping_offset(self.zero)
    }

    /// The plain loop's copy, from `offset` on.
    pub fn expected(&mut self, offset: isize) -> &mut [u8] {
        let at = (self.zero + offset) as usize;
        let stretch = self.open.partition_point(|(start, _)| *start <= at) - 1;
        let (start, copy) = &mut self.open[stretch];
        &mut copy[at - *start..]
    }

    /// Gives the mapping what the copy holds.
    pub fn load(&mut self) {
        for (start, copy) in &self.open {
            // SAFETY: open pages are writable.
            unsafe { self.mapping.add(*start).copy_from(copy.as_ptr(), copy.len()) };
        }
    }

    /// The offset of the first byte that differs from the copy.
    pub fn first_difference(&self) -> Option<isize> {
        self.open.iter().find_map(|(start, expected)| {
            // SAFETY: open pages are readable, and no kernel is running.
            let found = unsafe { std::slice::from_raw_parts(self.mapping.add(*start), expected.len()) };
            let same = || found.iter().zip(expected).take_while(|(a, b)| a == b).count();
            (found != expected).then(|| (start + same()) as isize - self.zero)
        })
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, which nothing uses any more.
        unsafe { libc::munmap(self.mapping.cast(), self.len) };
    }
}
