//! Each kernel against the host's, in every byte of both arrays, gaps included.
//!
//! Sizes and layouts never depend on the seed, so that every run needs the same kernels.

use std::ptr::null;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use sfpack::cuda::{Action, DeviceUnit, Direction, List};
use sfpack::kernel::{Level, Op, Scalar};
use sfpack::layout::{Index, Layout, Run};
use sfpack::plan::{IndexPlan, Sides, Unit};

use crate::gpu::Gpu;
use crate::values::Element;

const ENTRIES: usize = 1500;
/// Bytes around each array that must stay as they are.
const MARGIN: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    /// Shuffled, with no index twice and no plan.
    Distinct,
    /// With repeats and a plan.
    Grouped,
    /// With repeats and no plan.
    Atomic,
    /// The rows of a box, with a plan.
    Regular,
    Consecutive,
}

impl Way {
    fn indices(self, rng: &mut Rng) -> Vec<Index> {
        let entry = |i: usize| match self {
            Self::Distinct => 2 * i + 1,
            Self::Grouped | Self::Atomic => i * i % 1009,
            Self::Regular => 3 + i % 6 + i / 6 % 10 * 8 + i / 60 * 100,
            Self::Consecutive => i,
        };
        let mut indices: Vec<_> = (0..ENTRIES).map(|i| entry(i) as Index).collect();
        if !matches!(self, Self::Regular | Self::Consecutive) {
            rng.shuffle(&mut indices);
        }
        indices
    }
}

/// A unit of `length` elements, `step` extents apart, in arrays that start `shift` bytes off their alignment.
#[derive(Clone, Copy, Debug)]
struct Form {
    length: usize,
    step: usize,
    shift: usize,
}

const FORMS: [Form; 5] = [
    Form { length: 1, step: 1, shift: 0 },
    Form { length: 16, step: 1, shift: 0 },
    Form { length: 3, step: 2, shift: 0 },
    Form { length: 3, step: 1, shift: 0 },
    Form { length: 2, step: 1, shift: 1 },
];

struct Checker<'a> {
    gpu: &'a Gpu,
    rng: Rng,
    judges: bool,
    calls: usize,
}

/// Gives the number of calls.
pub fn run(gpu: &Gpu, seed: u64, is_quick: bool, judges: bool) -> Result<usize> {
    let mut checker = Checker { gpu, rng: Rng::with_seed(seed), judges, calls: 0 };
    // Stepping through lists of coprime lengths meets their combinations in turn.
    let (mut turn, mut taken) = (0, 0);
    for element in Element::all() {
        let probe = DeviceUnit::new(unit_of(element, FORMS[0]));
        for op in Op::ALL.into_iter().filter(|&op| probe.has(op)) {
            let directions = [Direction::Unpack, Direction::Fetch, Direction::Pack];
            let ways = [Way::Distinct, Way::Grouped, Way::Atomic, Way::Regular, Way::Consecutive];
            let (directions, ways) =
                if op == Op::Insert { (&directions[..], &ways[..]) } else { (&directions[..2], &ways[..3]) };
            let calls: Vec<_> =
                directions.iter().flat_map(|&direction| ways.iter().map(move |&way| (direction, way))).collect();
            turn += 1;
            for (at, &(direction, way)) in
                calls.iter().enumerate().filter(|(at, _)| !is_quick || *at == turn % calls.len())
            {
                let (action, form) = (Action { direction, op }, FORMS[(at + taken) % FORMS.len()]);
                let name = || format!("{action:?} on {:?}, {form:?}, {way:?}", element.scalar);
                checker.list(element, form, action, way).with_context(name)?;
            }
            taken += 1 + turn / calls.len() % 2;
        }
    }
    for (at, (layout, extent)) in layouts().into_iter().enumerate() {
        for (way, (count, shift, is_huge)) in
            [(1, 0, false), (7, 0, false), (3, 1, false), (5, 0, true)].into_iter().enumerate()
        {
            let name = || format!("{count} x {}, shifted by {shift}", layout.describe("byte"));
            if !is_quick || way == at % 4 {
                checker.stream(&layout, extent, count, shift, is_huge).with_context(name)?;
            }
        }
    }
    Ok(checker.calls)
}

fn unit_of(element: Element, Form { length, step, .. }: Form) -> Arc<Unit> {
    let (stride, level) = ((step * element.extent) as isize, Level::Portable);
    let lanes = (element.scalar == Scalar::ShortInt)
        .then(|| Layout::repeat(length, stride, Layout::run(element.layout().size())));
    Unit::new(Layout::repeat(length, stride, element.layout()), lanes, length as isize * stride, element.scalar, level)
        .into()
}

/// Every shape of layout, each with an extent.
fn layouts() -> Vec<(Layout, isize)> {
    let rows = |count, stride, len| Layout::repeat(count, stride, Layout::run(len));
    let scattered: Vec<_> = (0..700).map(|i| i * i % 1409 * 48).collect();
    let ragged = |scale: usize| {
        Layout::from_runs((0..600).map(|i| Run { offset: (i * 40 * scale) as isize, len: (1 + i * i % 31) * scale }))
    };
    let deep = (0..9).fold(Layout::run(4), |item, depth| {
        Layout::repeat(2 + depth % 2, item.span() as isize + 4 + 8 * depth as isize, item)
    });
    let layouts = [
        Layout::run(4000).at(16),
        rows(500, 24, 8),
        // Long enough for each thread to take several words.
        rows(40_000, 96, 64),
        rows(300, -7, 3),
        Layout::repeat(20, 4096, rows(30, 128, 32)).at(-64),
        Layout::from_offsets(&scattered, &Layout::run(24)),
        Layout::from_offsets(&scattered, &rows(3, 16, 4)),
        ragged(1),
        Layout::repeat(3, 1 << 19, ragged(16)),
        Layout::sequence(vec![rows(400, 16, 8), Layout::run(9000).at(8000), rows(300, 40, 12).at(-20000)]),
        deep,
    ];
    let extent =
        |at: usize, layout: &Layout| layout.span().next_multiple_of(64) as isize * if at % 3 == 2 { -1 } else { 1 };
    layouts.into_iter().enumerate().map(|(at, layout)| (layout.clone(), extent(at, &layout))).collect()
}

impl Checker<'_> {
    fn noise(&mut self, bytes: usize) -> Vec<u8> {
        let mut noise = vec![0; bytes + 2 * MARGIN];
        self.rng.fill(&mut noise);
        noise
    }

    /// Runs `work` on device copies of both arrays, with the offsets `starts`, and gives what they then hold.
    fn on_device(
        &mut self,
        arrays: &[Vec<u8>; 2],
        starts: [isize; 2],
        work: impl FnOnce(Sides) -> sfpack::error::Result,
    ) -> Result<[Vec<u8>; 2]> {
        let [data, packed] = [self.gpu.upload(&arrays[0])?, self.gpu.upload(&arrays[1])?];
        work(Sides {
            data: data.address.wrapping_offset(starts[0]),
            packed: packed.address.wrapping_offset(starts[1]),
        })?;
        self.calls += 1;
        Ok([self.gpu.download(&data)?, self.gpu.download(&packed)?])
    }

    fn compare(&self, name: &str, ours: &[u8], hosts: &[u8]) -> Result<()> {
        let at = || ours.iter().zip(hosts).take_while(|(a, b)| a == b).count() as isize - MARGIN as isize;
        ensure!(!self.judges || ours == hosts, "{name} differs from the host's at byte {}", at());
        Ok(())
    }

    fn list(&mut self, element: Element, form: Form, action: Action, way: Way) -> Result<()> {
        let (unit, indices, start) = (unit_of(element, form), way.indices(&mut self.rng), MARGIN + form.shift);
        let (extent, is_unordered) =
            (unit.extent() as usize, way == Way::Atomic && action.direction != Direction::Pack);
        let mut arrays = [2 * ENTRIES, ENTRIES].map(|units| {
            let mut array = self.noise(units * extent);
            for place in (start..start + units * extent).step_by(form.step * element.extent) {
                element.draw(action.op, is_unordered, &mut self.rng, &mut array[place..]);
            }
            array
        });
        if is_unordered {
            // All entries of one index bring the same unit, so that any order fetches the same values.
            for (entry, index) in indices.iter().enumerate() {
                let first = start + indices.iter().position(|other| other == index).unwrap_or(entry) * extent;
                arrays[1].copy_within(first..first + extent, start + entry * extent);
            }
        }

        let plan = IndexPlan::new(&indices, std::iter::once(ENTRIES))?;
        let (there, device, stream) = (self.gpu.upload(&indices)?, DeviceUnit::new(unit.clone()), self.gpu.stream);
        let list = List {
            count: ENTRIES,
            indices: if way == Way::Consecutive { null() } else { there.address.cast() },
            plan: matches!(way, Way::Grouped | Way::Regular).then_some(&plan),
            may_repeat: way == Way::Atomic,
        };
        // SAFETY: the arrays hold these units.
        let ours = self
            .on_device(&arrays, [start as isize; 2], |sides| unsafe { device.run_list(action, sides, list, stream) })?;

        let kernels = match action.direction {
            Direction::Pack => &unit.operations.pack,
            direction => unit.kernels(action.op, direction == Direction::Fetch)?,
        };
        let [data, packed] = arrays.each_mut().map(|array| array[start..].as_mut_ptr());
        // SAFETY: as above.
        unsafe { unit.run(kernels, Sides { data, packed }, indices.as_ptr(), ENTRIES, None) };
        self.compare("data", &ours[0], &arrays[0])?;
        if !is_unordered {
            return self.compare("packed", &ours[1], &arrays[1]);
        }
        // Atomics order each scalar by itself.
        let sorted = |packed: &[u8]| {
            let bytes = packed[start..][..ENTRIES * extent].iter().enumerate();
            let mut keyed: Vec<_> = bytes.map(|(at, &byte)| (indices[at / extent], at % extent, byte)).collect();
            keyed.sort_unstable();
            [&packed[..start], &Vec::from_iter(keyed.into_iter().map(|key| key.2)), &packed[start + ENTRIES * extent..]]
                .concat()
        };
        self.compare("packed, sorted by index,", &sorted(&ours[1]), &sorted(&arrays[1]))
    }

    fn stream(&mut self, layout: &Layout, extent: isize, count: usize, shift: usize, is_huge: bool) -> Result<()> {
        let unit = Arc::new(Unit::new(layout.clone(), None, extent, Scalar::Opaque, Level::Portable));
        let (mut device, stream) = (DeviceUnit::new(unit.clone()), self.gpu.stream);
        if is_huge {
            device.huge_from = 0;
        }
        let reach = unit.reach(&(0..count as isize));
        let starts = [(MARGIN + shift) as isize - (reach.start as isize & -16), MARGIN as isize];
        for (direction, kernels) in
            [(Direction::Pack, &unit.operations.pack), (Direction::Unpack, unit.operations.insert())]
        {
            let mut arrays = [(reach.end - reach.start) as usize, count * unit.size()].map(|bytes| self.noise(bytes));
            // SAFETY: the arrays hold the copies and their stream.
            let ours =
                self.on_device(&arrays, starts, |sides| unsafe { device.run_stream(direction, sides, count, stream) })?;
            let [data, packed] = [0, 1].map(|side| arrays[side].as_mut_ptr().wrapping_offset(starts[side]));
            // SAFETY: as above.
            unsafe { unit.stream().run(kernels, Sides { data, packed }, count) };
            self.compare("data", &ours[0], &arrays[0])?;
            self.compare("packed", &ours[1], &arrays[1])?;
        }
        Ok(())
    }
}
