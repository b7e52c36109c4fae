//! The summary that `SFPACK_REPORT=1` prints at exit.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::kernel::Level;

static ENABLED: AtomicBool = AtomicBool::new(false);
static ADAPTER_SECTION: OnceLock<fn() -> String> = OnceLock::new();

pub static LINKS: Tally = Tally::new();
pub static INDEX_PLANS: Tally = Tally::new();
pub static INDEX_CALLS: Tally = Tally::new();
pub static TYPE_PLANS: Tally = Tally::new();
pub static TYPE_CALLS: Tally = Tally::new();
pub static FORESTS: Tally = Tally::new();
/// With the bytes of a rank's own edges.
pub static EXCHANGES: Tally = Tally::new();
pub static SHARED_MESSAGES: Tally = Tally::new();
pub static MPI_MESSAGES: Tally = Tally::new();

/// Counts events and their bytes, while the report is on.
pub struct Tally {
    events: AtomicU64,
    bytes: AtomicU64,
}

impl Tally {
    const fn new() -> Self {
        Self { events: AtomicU64::new(0), bytes: AtomicU64::new(0) }
    }

    #[inline(always)]
    pub fn add(&self, bytes: usize) {
        if is_enabled() {
            self.events.fetch_add(1, Relaxed);
            self.bytes.fetch_add(bytes as u64, Relaxed);
        }
    }

    fn events(&self) -> u64 {
        self.events.load(Relaxed)
    }

    fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }
}

#[inline(always)]
pub fn is_enabled() -> bool {
    ENABLED.load(Relaxed)
}

/// For the one adapter that holds this copy of the library.
pub fn add_section(section: fn() -> String) {
    ADAPTER_SECTION.get_or_init(|| section);
}

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = start;

extern "C" fn start() {
    if sfpack_host::wants_report() {
        ENABLED.store(true, Relaxed);
        // SAFETY: `print` is a function of this library, which stays loaded.
        unsafe { libc::atexit(print) };
    }
}

/// A line for each part of the library that was used.
fn sections() -> impl Iterator<Item = String> {
    let pack_abi = format!(
        "pack ABI: {} links, {} plans, {} kernel calls, {} bytes",
        LINKS.events(),
        INDEX_PLANS.events(),
        INDEX_CALLS.events(),
        INDEX_CALLS.bytes(),
    );
    let datatypes = format!(
        "datatypes: {} plans, {} calls, {} bytes",
        TYPE_PLANS.events(),
        TYPE_CALLS.events(),
        TYPE_CALLS.bytes()
    );
    let forests = format!(
        "forests: {} made, {} operations, {} bytes within the rank, \
         {} messages of {} bytes through shared memory, {} messages of {} bytes through MPI",
        FORESTS.events(),
        EXCHANGES.events(),
        EXCHANGES.bytes(),
        SHARED_MESSAGES.events(),
        SHARED_MESSAGES.bytes(),
        MPI_MESSAGES.events(),
        MPI_MESSAGES.bytes(),
    );
    let uses = [LINKS.events() + INDEX_PLANS.events(), TYPE_PLANS.events(), FORESTS.events()];
    [pack_abi, datatypes, forests].into_iter().zip(uses).filter(|(_, uses)| *uses > 0).map(|(line, _)| line)
}

extern "C" fn print() {
    let level = Level::current().map_or("no".into(), |level| level.name().to_string_lossy());
    let mut text = format!("sfpack {} in process {}, {level} kernels\n", env!("CARGO_PKG_VERSION"), std::process::id());
    sections().chain(ADAPTER_SECTION.get().map(|section| section())).for_each(|line| text.extend(["  ", &line, "\n"]));
    // One write keeps the lines of several ranks apart. There is nobody to tell if it fails.
    let _ = std::io::stderr().write_all(text.as_bytes());
}
