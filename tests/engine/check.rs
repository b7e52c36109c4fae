//! The plain loop, and its comparison with a call of the engine.

use std::ops::Range;

use sfpack::kernel::{Kernels, Op, Operations, Scalar};
use sfpack::plan::Sides;

use crate::arithmetic::Kind;
use crate::guarded::Guarded;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Pack,
    Unpack(Op),
    Fetch(Op),
}

impl Action {
    /// Pack, and unpack and fetch with each of `ops`.
    pub fn all(ops: impl IntoIterator<Item = Op>) -> Vec<Self> {
        ops.into_iter().flat_map(|op| [Self::Unpack(op), Self::Fetch(op)]).chain([Self::Pack]).collect()
    }

    pub fn op(self) -> Op {
        match self {
            Self::Pack => Op::Insert,
            Self::Unpack(op) | Self::Fetch(op) => op,
        }
    }

    pub fn kernels(self, operations: &Operations) -> &Kernels {
        match self {
            Self::Pack => &operations.pack,
            _ => operations.get(self.op(), matches!(self, Self::Fetch(_))).unwrap(),
        }
    }
}

/// Consecutive scalars at an offset on each side.
#[derive(Clone, Copy)]
pub struct Block {
    pub data: isize,
    pub packed: isize,
    pub len: usize,
}

pub struct Check {
    kind: Kind,
    action: Action,
    /// The data and then the packed side, or one array for both.
    arrays: Vec<Guarded>,
}

impl Check {
    /// Arrays that hold `blocks`, with values that suit the action.
    pub fn new(random: &mut Random, kind: Kind, action: Action, blocks: &[Block], one_array: bool) -> Self {
        let side = |offset: fn(&Block) -> isize| -> Vec<Range<isize>> {
            blocks.iter().map(|block| offset(block)..offset(block) + block.len as isize).collect()
        };
        let (data, packed) = (side(|block| block.data), side(|block| block.packed));
        let sides = if one_array { vec![[data, packed].concat()] } else { vec![data, packed] };
        let array = |elements: &Vec<Range<isize>>| {
            let mut array = Guarded::new(random, elements);
            if action.op() != Op::Insert {
                for offset in elements.iter().flat_map(|element| element.clone().step_by(kind.size())) {
                    kind.write(array.expected(offset), kind.value(random, action.op()));
                }
            }
            array.load();
            array
        };
        Self { kind, action, arrays: sides.iter().map(array).collect() }
    }

    pub fn sides(&self) -> Sides {
        Sides { data: self.arrays[0].base(), packed: self.arrays[self.arrays.len() - 1].base() }
    }

    /// Runs the plain loop over `blocks`, and compares every byte of the arrays with its result.
    pub fn expect(&mut self, blocks: &[Block], case: std::fmt::Arguments) {
        let (kind, action, last) = (self.kind, self.action, self.arrays.len() - 1);
        let (writes_data, writes_packed) = (action != Action::Pack, !matches!(action, Action::Unpack(_)));
        for &Block { data, packed, len } in blocks {
            if action.op() == Op::Insert && kind.scalar != Scalar::ShortInt {
                let u = self.arrays[0].expected(data)[..len].to_vec();
                let p = self.arrays[last].expected(packed)[..len].to_vec();
                self.arrays[0].expected(data)[..len].copy_from_slice(if writes_data { &p } else { &u });
                self.arrays[last].expected(packed)[..len].copy_from_slice(if writes_packed { &u } else { &p });
                continue;
            }
            for at in (0..len as isize).step_by(kind.size()) {
                let u = kind.read(self.arrays[0].expected(data + at));
                let p = kind.read(self.arrays[last].expected(packed + at));
                if writes_data {
                    kind.write(self.arrays[0].expected(data + at), kind.combine(action.op(), u, p));
                }
                if writes_packed {
                    kind.write(self.arrays[last].expected(packed + at), u);
                }
            }
        }
        for (array, side) in self.arrays.iter().zip(["data", "packed"]) {
            if let Some(offset) = array.first_difference() {
                panic!("{side} byte {offset} is wrong after {action:?} of {:?}: {case}", kind.scalar);
            }
        }
    }
}
