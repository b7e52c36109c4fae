//! The datatypes that are timed.

use std::rc::Rc;

use fastrand::Rng;

use super::shape::Basic::{self, *};
use super::shape::{Field, Message, Shape};
use super::sizes::Step;
use super::walk::Walk;

/// Strides shrink so that the data of a case stays within about this many bytes.
const DATA_LIMIT: usize = 160 << 20;

type Recipe = dyn Fn(usize, &mut Rng) -> Option<Message>;

pub struct Case {
    pub name: String,
    /// Makes a message of about so many packed bytes, unless one element is larger.
    recipe: Box<Recipe>,
}

impl Case {
    /// It depends on nothing but the seed, the name and the step, so a filtered run repeats part of a full one.
    pub fn message(&self, seed: u64, step: Step) -> Option<Message> {
        let mix = |state: u64, value: u64| Rng::with_seed(state ^ value).u64(..);
        let seed = mix(mix(seed, 0), step.bytes() as u64);
        // Every case gets the same size, so that two spellings of one layout can be compared.
        let bytes = step.draw(&mut Rng::with_seed(seed));
        (self.recipe)(bytes, &mut Rng::with_seed(self.name.bytes().map(u64::from).fold(seed, mix)))
    }
}

pub fn all() -> Vec<Case> {
    let mut cases: Vec<_> = (1..8).rev().map(|first| array(format!("split-{first}"), split(first))).collect();
    cases.extend([
        array("nested-struct", nested_struct()),
        array("nested-bytes", nested_bytes()),
        array("blocks-struct", Shape::Struct((0..80).map(|i| field(100, 808 * i, Double)).collect()).resized(64632)),
        array("blocks-vector", Shape::Vector { count: 80, block: 100, stride: 101, of: Double.into() }),
        array("mixed-struct", record([field(1, 0, Double), field(1, 8, Long), field(1, 16, Char)], 24)),
        array("two-of-three", Shape::Contiguous { count: 2, of: Double.into() }.resized(24)),
        array("pair-short-int", ShortInt.into()),
        array("pair-long-int", LongInt.into()),
        array("pair-double-int", DoubleInt.into()),
        array("pair-long-double-int", LongDoubleInt.into()),
    ]);
    for (name, axis) in [('x', 2), ('y', 1), ('z', 0)] {
        for depth in 1..=3 {
            cases.push(single(format!("face-{name}{depth}"), move |bytes, rng| face(axis, depth, bytes, rng)));
        }
    }
    cases.extend([
        single("cell-column", cell_column),
        single("field-slabs", field_slabs),
        single("nested-vectors", nested_vectors),
        Case { name: "particles".into(), recipe: Box::new(|bytes, rng| Some(particles(bytes, rng))) },
        single("floats-sorted", |bytes, rng| indexed(ascending(bytes / 4, rng).into(), Float)),
        single("floats-shuffled", shuffled_floats),
        single("transpose", transpose),
    ]);
    cases
}

/// A fixed element, whose count grows.
fn array(name: impl Into<String>, shape: Shape) -> Case {
    let element = Walk::of_message(&Message { shape: shape.clone(), count: 1, absolute: false }).packed_bytes();
    let recipe = move |bytes: usize, _: &mut Rng| {
        (bytes >= element).then(|| Message { shape: shape.clone(), count: bytes / element, absolute: false })
    };
    Case { name: name.into(), recipe: Box::new(recipe) }
}

/// One copy of a datatype that grows.
fn single(name: impl Into<String>, shape: impl Fn(usize, &mut Rng) -> Shape + 'static) -> Case {
    let recipe = move |bytes, rng: &mut Rng| Some(Message { shape: shape(bytes, rng), count: 1, absolute: false });
    Case { name: name.into(), recipe: Box::new(recipe) }
}

fn field(count: usize, offset: usize, of: impl Into<Shape>) -> Field {
    Field { count, offset, of: of.into() }
}

fn record(fields: impl Into<Vec<Field>>, extent: usize) -> Shape {
    Shape::Struct(fields.into()).resized(extent)
}

fn indexed(indices: Rc<[i32]>, of: impl Into<Box<Shape>>) -> Shape {
    Shape::IndexedBlock { indices, of: of.into() }
}

/// Two sides of a rectangle of about this area, neither far from its square root.
fn sides(area: usize, rng: &mut Rng) -> (usize, usize) {
    let first = (area.isqrt() * rng.usize(70..=140) / 100).max(1);
    (first, (area / first).max(1))
}

/// How many times larger than its `bytes` a case's data is.
fn sparsity(bytes: usize, rng: &mut Rng) -> usize {
    rng.usize(8..=64).min(DATA_LIMIT / bytes).max(3)
}

/// Distinct indices, one to seven apart.
fn ascending(count: usize, rng: &mut Rng) -> Vec<i32> {
    std::iter::successors(Some(0), |last| Some(last + rng.i32(1..8))).take(count.max(1)).collect()
}

/// Eight doubles in eight cache lines: `first` of them together, then one at the start of each last line.
fn split(first: usize) -> Shape {
    let blocks = [(first, 0)].into_iter().chain((first..8).map(|line| (1, 8 * line))).collect();
    Shape::Indexed { blocks, of: Double.into() }.resized(512)
}

/// Ten of struct {int, gap, 3 × struct {2 int, float}}.
fn nested_struct() -> Shape {
    let inner = record([field(2, 0, Int), field(1, 8, Float)], 12);
    Shape::Contiguous { count: 10, of: record([field(1, 0, Int), field(3, 8, inner)], 44).into() }
}

/// The same bytes as runs: the end of each struct touches the start of the next.
fn nested_bytes() -> Shape {
    let joined = (0..9).map(|i| (40, 8 + 44 * i));
    let blocks = [(4, 0)].into_iter().chain(joined).chain([(36, 404)]).collect();
    Shape::Indexed { blocks, of: Byte.into() }.resized(440)
}

/// The layers next to the ghost cells on one side of a grid of doubles. Axis 2 is the fastest.
fn face(axis: usize, depth: usize, bytes: usize, rng: &mut Rng) -> Shape {
    let (rows, columns) = sides(bytes / (8 * depth), rng);
    let mut subsizes = vec![rows, columns];
    let mut sizes = vec![rows + 2 * depth, columns + 2 * depth];
    subsizes.insert(axis, depth);
    sizes.insert(axis, depth * sparsity(bytes, rng) - rng.usize(..depth));
    Shape::Subarray { sizes, subsizes, starts: vec![depth; 3], of: Double.into() }
}

fn cell_column(bytes: usize, rng: &mut Rng) -> Shape {
    let cell = Shape::Contiguous { count: 5, of: Double.into() };
    Shape::Vector { count: (bytes / 40).max(1), block: 1, stride: sparsity(bytes, rng), of: cell.into() }
}

/// A halo of several 3-D fields of floats, each in rows of 12 to 92 bytes.
fn field_slabs(bytes: usize, rng: &mut Rng) -> Shape {
    let mut widths = vec![3, 23];
    widths.extend((0..rng.usize(2..=4)).map(|_| rng.usize(3..=23)));
    rng.shuffle(&mut widths);
    let (planes, rows) = sides(bytes / (4 * widths.iter().sum::<usize>()), rng);
    let sizes = vec![planes, rows + rng.usize(1..=4), rng.usize(28..=48)];
    let field_bytes = 4 * sizes.iter().product::<usize>();
    let slab = |(at, &width)| {
        let (subsizes, starts) = (vec![planes, rows, width], vec![0, 1, 3]);
        field(1, at * field_bytes, Shape::Subarray { sizes: sizes.clone(), subsizes, starts, of: Float.into() })
    };
    Shape::Struct(widths.iter().enumerate().map(slab).collect())
}

/// A face of a lattice whose sites hold three complex floats.
fn nested_vectors(bytes: usize, rng: &mut Rng) -> Shape {
    let block = rng.usize(1..=8);
    let stride = block * rng.usize(2..=6);
    let (planes, count) = sides(bytes / (24 * block), rng);
    let site = Shape::Contiguous { count: 6, of: Float.into() };
    let plane = Shape::Vector { count, block, stride, of: site.into() };
    Shape::Hvector { count: planes, stride_bytes: 24 * stride * (count + rng.usize(1..=2)), of: plane.into() }
}

/// Some particles' positions and scalar properties, each from an array of its own.
fn particles(bytes: usize, rng: &mut Rng) -> Message {
    let scalars: Vec<Basic> = (0..rng.usize(3..=5)).map(|_| if rng.bool() { Double } else { Int }).collect();
    let mut arrays = vec![Shape::Contiguous { count: 3, of: Double.into() }];
    arrays.extend(scalars.into_iter().map(Shape::from));
    let indices: Rc<[i32]> = ascending(bytes / arrays.iter().map(Shape::extent).sum::<usize>(), rng).into();
    let population = indices[indices.len() - 1] as usize + 1;
    let (mut fields, mut offset) = (Vec::new(), 0);
    for element in arrays {
        let array_bytes = (population * element.extent()).next_multiple_of(16);
        fields.push(field(1, offset, indexed(indices.clone(), element)));
        offset += array_bytes + 16 * rng.usize(1..16);
    }
    Message { shape: Shape::Struct(fields), count: 1, absolute: true }
}

fn shuffled_floats(bytes: usize, rng: &mut Rng) -> Shape {
    let mut indices = ascending(bytes / 4, rng);
    rng.shuffle(&mut indices);
    indexed(indices.into(), Float)
}

/// A matrix of complex doubles, column by column.
fn transpose(bytes: usize, rng: &mut Rng) -> Shape {
    let (rows, columns) = sides(bytes / 16, rng);
    let column = Shape::Vector { count: rows, block: 1, stride: columns, of: Complex.into() };
    Shape::Contiguous { count: columns, of: column.resized(16).into() }
}
