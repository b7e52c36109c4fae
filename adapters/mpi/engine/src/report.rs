//! The busiest datatypes, and who handled them, for `SFPACK_REPORT=1`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;

use mpi_sys::{MPI_Datatype, PMPI_Query_thread, RSMPI_THREAD_MULTIPLE};
use sfpack::mpi;
use sfpack::plan::Unit;
use sfpack::report::is_enabled;

use crate::choice::Data;
use crate::{attempt, lock};

const SHOWN_LAYOUTS: usize = 10;
/// Any further layouts share one row.
const MOST_LAYOUTS: usize = 4096;

/// Why the MPI handled a call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Young,
    Contiguous,
    NoGain,
    NoRoom,
    Device,
    UnknownGpu,
    Disputed,
    FragileReceiver,
    Unplannable,
    Invalid,
    UnseenCompletions,
    FreedReceives,
    Persistent,
    AllToAll,
}

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Self::Young => "used too little to repay a plan",
            Self::Contiguous => "contiguous",
            Self::NoGain => "no gain for this layout and size",
            Self::NoRoom => "no room to stage it",
            Self::Device => "may be device memory",
            Self::UnknownGpu => "a GPU runtime is loaded that cannot be asked about pointers",
            Self::Disputed => "the MPI's bounds differ from the type map's",
            Self::FragileReceiver => "this MPI can fail to receive these scalars from a packed send",
            Self::Unplannable => "cannot be planned",
            Self::Invalid => "doubtful arguments",
            Self::UnseenCompletions => "another library could complete the request unseen",
            Self::FreedReceives => "the program frees active receives",
            Self::Persistent => "persistent request, counted once",
            Self::AllToAll => "MPI_Alltoallw",
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    calls: u64,
    bytes: u64,
}

/// By layout, and then by the reason for passing the call on, if any.
type Rows = BTreeMap<String, BTreeMap<Option<Reason>, Tally>>;
static ROWS: Mutex<Rows> = Mutex::new(BTreeMap::new());

pub fn start() {
    sfpack::report::add_section(section);
}

/// Counts a call with `count` units: ours, or the MPI's for a `reason`.
#[inline(always)]
pub fn note(unit: &Unit, count: i64, reason: Option<Reason>) {
    #[cold]
    fn describe(unit: &Unit, count: i64, reason: Option<Reason>) {
        let layout = format!("{}, extent {}", unit.stream().layout().describe("byte"), unit.extent());
        add(layout, (unit.size() as u64).saturating_mul(count as u64), reason);
    }
    if is_enabled() {
        describe(unit, count, reason);
    }
}

/// The same for a valid type without a plan. One is made for the description, and dropped.
#[inline]
pub fn note_unplanned(data: Data, reason: Reason) {
    if is_enabled()
        && attempt(|| mpi::passing_unit(data.handle).map(|unit| note(&unit, data.count, Some(reason)))).is_none()
    {
        add("unknown".into(), 0, Some(reason));
    }
}

/// The same after a call that the MPI has accepted, unless the type is predefined and contiguous.
#[inline]
pub fn note_accepted(data: Data, reason: Reason) {
    if is_enabled() && data.count > 0 && attempt(|| mpi::sketch(data.handle)).is_some_and(|sketch| !sketch.is_plain) {
        note_unplanned(data, reason);
    }
}

/// Another thread may have freed the type while the call was waiting, so with threads this goes uncounted.
pub fn note_first_use(base: *mut u8, count: i64, handle: MPI_Datatype) {
    let mut level = 0;
    // SAFETY: MPI is running.
    if is_enabled() && unsafe { PMPI_Query_thread(&mut level) == 0 && level != RSMPI_THREAD_MULTIPLE } {
        note_accepted(Data { base, count, handle }, Reason::Young);
    }
}

fn add(layout: String, bytes: u64, reason: Option<Reason>) {
    let mut rows = lock(&ROWS);
    let layout = if rows.len() < MOST_LAYOUTS || rows.contains_key(&layout) { layout } else { "other layouts".into() };
    rows.entry(layout).or_default().entry(reason).or_default().add(Tally { calls: 1, bytes });
}

impl Tally {
    fn add(&mut self, other: Self) {
        (self.calls, self.bytes) = (self.calls + other.calls, self.bytes.saturating_add(other.bytes));
    }
}

fn total<'a>(tallies: impl Iterator<Item = (&'a Option<Reason>, &'a Tally)>) -> Tally {
    let mut sum = Tally::default();
    tallies.for_each(|(_, tally)| sum.add(*tally));
    sum
}

fn section() -> String {
    let rows = lock(&ROWS);
    let total_where =
        |keep: fn(Option<Reason>) -> bool| total(rows.values().flatten().filter(|(reason, _)| keep(**reason)));
    let (ours, theirs) = (total_where(|reason| reason.is_none()), total_where(|reason| reason.is_some()));
    let mut text = format!(
        "MPI datatypes: sfpack handled {} calls of {} bytes, and the MPI {} calls of {} bytes, \
         with {} in persistent requests and {} in MPI_Alltoallw",
        ours.calls,
        ours.bytes,
        theirs.calls,
        theirs.bytes,
        total_where(|reason| reason == Some(Reason::Persistent)).calls,
        total_where(|reason| reason == Some(Reason::AllToAll)).calls,
    );
    let mut busiest: Vec<_> = rows.iter().collect();
    busiest.sort_by_key(|(_, row)| std::cmp::Reverse(total(row.iter()).bytes));
    // Writing to a string cannot fail.
    for (layout, row) in busiest.iter().take(SHOWN_LAYOUTS) {
        let _ = write!(text, "\n    {layout}");
        for (reason, Tally { calls, bytes }) in *row {
            let who = reason.map_or("sfpack".into(), |reason| format!("the MPI: {}", reason.words()));
            let _ = write!(text, "\n      {calls} calls of {bytes} bytes by {who}");
        }
    }
    if busiest.len() > SHOWN_LAYOUTS {
        let _ = write!(text, "\n    and {} more layouts", busiest.len() - SHOWN_LAYOUTS);
    }
    text
}
