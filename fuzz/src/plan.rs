//! The plan of a datatype or of an index list does what the plain loop does, within its arrays.

#![no_main]

use arbitrary::Arbitrary;
use sfpack::kernel::{Integer, Level, Op, Scalar};
use sfpack::layout::{Index, Layout};
use sfpack::plan::{IndexPlan, Sides, Unit};
use sfpack_fuzz::{Distance, Spelling, copies};

const LONGEST_SPAN: isize = 1 << 20;

#[derive(Arbitrary, Debug)]
struct Case {
    level: u8,
    work: Work,
    /// Each byte of the spelling stands for one more than this many.
    widening: u8,
    form: Form,
    spelling: Spelling,
}

#[derive(Arbitrary, Debug, Clone, Copy)]
enum Work {
    Pack,
    Insert,
    Add,
    FetchAndAdd,
}

#[derive(Arbitrary, Debug)]
enum Form {
    /// Copies of a datatype, in two ranges.
    Stream { count: u8, extent: Distance, cut: u16 },
    /// The offsets are an index list.
    List { first_rank: u16 },
}

fn run(Case { level, work, widening, form, spelling }: Case) -> Option<()> {
    let ((layout, mut offsets), width) = (spelling.build()?, usize::from(widening) + 1);
    let (level, scalar) = (Level::ALL[usize::from(level) % Level::ALL.len()], Scalar::Integer(Integer::U8));
    let (count, extent) = match form {
        Form::Stream { count, extent, .. } => (isize::from(count), extent.for_item(&offsets)),
        Form::List { .. } => (1, 0),
    };
    offsets = copies(&offsets, &Vec::from_iter((0..count).map(|i| i * extent)))?;
    let (low, high) = (*offsets.iter().min()?, *offsets.iter().max()?);
    if (high - low).max(offsets.len() as isize) * width as isize > LONGEST_SPAN {
        return None;
    }

    let noise = |len: usize, seed: usize| Vec::from_iter((0..len * width).map(|i| (i * seed % 251) as u8));
    let (mut data, mut packed) = (noise((high - low + 1) as usize, 7), noise(offsets.len(), 13));
    let (mut expected_data, mut expected_packed) = (data.clone(), packed.clone());
    let places = offsets.iter().flat_map(|offset| (0..width).map(move |byte| (offset - low) as usize * width + byte));
    for (place, p) in places.zip(&mut expected_packed) {
        let u = &mut expected_data[place];
        (*u, *p) = match work {
            Work::Pack => (*u, *u),
            Work::Insert => (*p, *p),
            Work::Add => (u.wrapping_add(*p), *p),
            Work::FetchAndAdd => (u.wrapping_add(*p), *u),
        };
    }

    let unit = match form {
        Form::Stream { .. } => Unit::new(layout.scaled(width), None, extent * width as isize, scalar, level),
        Form::List { .. } => Unit::new(Layout::run(width), None, width as isize, scalar, level),
    };
    let kernels = match work {
        Work::Pack => &unit.operations.pack,
        Work::Insert => unit.operations.insert(),
        Work::Add | Work::FetchAndAdd => unit.operations.get(Op::Add, matches!(work, Work::FetchAndAdd))?,
    };
    let sides = Sides { data: data.as_mut_ptr(), packed: packed.as_mut_ptr() };
    match form {
        Form::Stream { cut, .. } => {
            let (cut, sides) = (usize::from(cut) % packed.len(), sides.offset(-low * width as isize, 0));
            for range in [0..cut, cut..packed.len()] {
                // SAFETY: the arrays hold the copies and their stream.
                unsafe { unit.stream().run_range(kernels, sides.offset(0, range.start), count as usize, range) };
            }
        }
        Form::List { first_rank } => {
            let indices = Vec::from_iter(offsets.iter().map(|offset| (offset - low) as Index));
            let first = usize::from(first_rank) % indices.len();
            let plan = IndexPlan::new(&indices, [first, indices.len() - first].into_iter()).expect("a valid list");
            // SAFETY: the arrays hold the list's units.
            unsafe { unit.run(kernels, sides, indices.as_ptr(), indices.len(), Some(&plan)) };
        }
    }
    assert!(data == expected_data && packed == expected_packed);
    Some(())
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    run(case);
});
