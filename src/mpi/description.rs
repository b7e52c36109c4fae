//! A datatype as the tree of constructors that made it.

use std::collections::HashMap;
use std::sync::Arc;

use super::contents::{Combiner, Envelope};
use super::{Basic, Datatype, MPI_Datatype, call, key_of};
use crate::error::{Result, ensure};
use crate::kernel::Scalar;
use crate::layout::MAX_BYTES;
use crate::memory;

/// The limits on a description. A type that occurs several times in it counts each time.
const DEEPEST_NESTING: usize = 256;
const MOST_CONSTRUCTORS: usize = 1 << 22;
const MOST_ARGUMENTS: usize = 1 << 30;

/// The predefined types in a type map.
#[derive(Clone, Debug)]
pub enum Element {
    None,
    One(Arc<Basic>),
    /// One integer type, always as a contiguous two.
    Couples(Arc<Basic>),
    Mixed,
}

#[derive(Debug)]
pub struct Description {
    pub(super) combiner: Combiner,
    pub(super) arguments: Vec<i64>,
    pub(super) children: Vec<Arc<Description>>,
    pub element: Element,
    pub alignment: usize,
    /// The sizes of the narrowest and the widest scalar. A pair counts as its members.
    pub widths: (usize, usize),
    /// These three are MPI's own figures.
    pub size: usize,
    pub lower_bound: isize,
    pub extent: isize,
    weight: Weight,
}

#[derive(Clone, Copy, Debug, Default)]
struct Weight {
    depth: usize,
    constructors: usize,
    arguments: usize,
}

impl Weight {
    /// Counts `part`, which starts `depth` levels down.
    fn add(&mut self, part: Self, depth: usize) -> Result {
        self.depth = self.depth.max(depth + part.depth);
        self.constructors += part.constructors;
        self.arguments += part.arguments;
        ensure!(self.depth <= DEEPEST_NESTING, Unsupported, "the datatype is nested more than {DEEPEST_NESTING} deep");
        ensure!(
            self.constructors <= MOST_CONSTRUCTORS && self.arguments <= MOST_ARGUMENTS,
            Unsupported,
            "the datatype has more than {MOST_CONSTRUCTORS} constructors or {MOST_ARGUMENTS} arguments"
        );
        Ok(())
    }
}

impl Element {
    pub fn basic(&self) -> Option<&Arc<Basic>> {
        match self {
            Self::One(basic) | Self::Couples(basic) => Some(basic),
            Self::None | Self::Mixed => None,
        }
    }

    pub fn scalar(&self) -> Scalar {
        match (self, self.basic().map(|basic| basic.scalar)) {
            (Self::Couples(_), Some(Scalar::Integer(integer))) => Scalar::IntegerCouple(integer),
            (_, scalar) => scalar.unwrap_or(Scalar::Opaque),
        }
    }

    fn and(self, other: &Self) -> Self {
        match (self, other) {
            (Self::None, _) => other.clone(),
            (Self::Couples(a), Self::Couples(b)) if a.handle == b.handle => Self::Couples(a),
            (Self::One(a) | Self::Couples(a), Self::One(b) | Self::Couples(b)) if a.handle == b.handle => Self::One(a),
            _ => Self::Mixed,
        }
    }
}

impl Description {
    pub(super) fn decode(envelope: &Envelope, handle: MPI_Datatype) -> Result<Arc<Self>> {
        Self::decode_within(envelope, handle, &mut Weight::default(), 0)
    }

    /// Decodes a type that lies `depth` levels down, and adds it to the `total` of the whole tree.
    fn decode_within(envelope: &Envelope, handle: MPI_Datatype, total: &mut Weight, depth: usize) -> Result<Arc<Self>> {
        let combiner = envelope.combiner;
        let level = usize::from(!combiner.is_predefined());
        let mut weight = Weight { depth: level, constructors: level, arguments: envelope.arguments() };
        total.add(weight, depth)?;

        let mut contents = envelope.contents()?;
        let mut children = memory::with_capacity(contents.children.len());
        let mut decoded: HashMap<usize, Arc<Self>> = HashMap::new();
        for &child in &contents.children {
            let description = if let Some(known) = decoded.get(&key_of(child)) {
                total.add(known.weight, depth + 1)?;
                known.clone()
            } else {
                let envelope = Envelope::of(child)?;
                match envelope.combiner.is_predefined() {
                    true => Datatype::with(child, |child| Ok(child.description().clone()))?,
                    false => Self::decode_within(&envelope, child, total, depth + 1)?,
                }
            };
            if contents.children.len() > 1 {
                memory::reserve_entry(&mut decoded);
                decoded.insert(key_of(child), description.clone());
            }
            weight.add(description.weight, 1)?;
            children.push(description);
        }

        let (size, lower_bound, extent) = measure(handle)?;
        let arguments = std::mem::take(&mut contents.arguments);
        let (element, alignment) = (Element::None, 1);
        let widths = children
            .iter()
            .fold((usize::MAX, 0), |(low, high), child| (low.min(child.widths.0), high.max(child.widths.1)));
        let mut new =
            Self { combiner, arguments, children, element, alignment, widths, size, lower_bound, extent, weight };
        (new.element, new.alignment) = new.summarise(handle)?;
        if let Some(basic) = new.basic() {
            let [a, b] = basic
                .members
                .as_deref()
                .map_or([basic.size; 2], |members| members.each_ref().map(|member| member.1.size));
            new.widths = (a.min(b), a.max(b));
        }
        Ok(memory::shared(new))
    }

    /// The elements, and the strictest alignment among them.
    fn summarise(&self, handle: MPI_Datatype) -> Result<(Element, usize)> {
        if self.size == 0 {
            return Ok((Element::None, 1));
        }
        if self.combiner.is_predefined() {
            let basic = Basic::new(handle, self.size, self.combiner, &self.arguments)?;
            let alignment = basic.alignment;
            return Ok((Element::One(basic.into()), alignment));
        }
        if let (Combiner::Contiguous, [2]) = (self.combiner, self.arguments.as_slice())
            && let Some(basic) = self.children[0].unwrapped().element.basic()
            && self.children[0].unwrapped().combiner.is_predefined()
            && matches!(basic.scalar, Scalar::Integer(_))
        {
            return Ok((Element::Couples(basic.clone()), basic.alignment));
        }
        let is_used = |i: usize| self.combiner != Combiner::Struct || self.arguments[1 + i] > 0;
        let used = self.children.iter().enumerate().filter(|(i, child)| is_used(*i) && child.size > 0);
        Ok(used.fold((Element::None, 1), |(element, alignment), (_, child)| {
            (element.and(&child.element), child.alignment.max(alignment))
        }))
    }

    /// The predefined type that this is.
    pub fn basic(&self) -> Option<&Basic> {
        self.element.basic().filter(|_| self.combiner.is_predefined()).map(Arc::as_ref)
    }

    fn unwrapped(&self) -> &Self {
        if self.combiner.only_wraps(&self.arguments) { self.children[0].unwrapped() } else { self }
    }

    /// Whether both have the same constructors and arguments at every level, after unwrapping.
    pub fn matches(&self, other: &Self) -> bool {
        let (a, b) = (self.unwrapped(), other.unwrapped());
        std::ptr::eq(a, b)
            || (a.combiner == b.combiner
                && a.basic().map(|basic| basic.handle).filter(|_| a.combiner == Combiner::Named)
                    == b.basic().map(|basic| basic.handle).filter(|_| b.combiner == Combiner::Named)
                && a.arguments == b.arguments
                && a.children.iter().zip(&b.children).all(|(a, b)| a.matches(b)))
    }

    /// After unwrapping: 1 if this matches `part`, `k` if it is `k` contiguous ones, and otherwise 0.
    pub fn contiguous_copies_of(&self, part: &Self) -> usize {
        let whole = self.unwrapped();
        match whole.combiner {
            _ if whole.matches(part) => 1,
            Combiner::Contiguous if whole.children[0].matches(part) => whole.arguments[0] as usize,
            _ => 0,
        }
    }
}

/// What MPI says of a valid type without being asked for its contents.
pub struct Sketch {
    pub size: usize,
    /// Of its outermost constructor.
    pub arguments: usize,
    /// Whether it is predefined, and fills its extent.
    pub is_plain: bool,
}

pub fn sketch(handle: MPI_Datatype) -> Result<Sketch> {
    let (envelope, (size, _, extent)) = (Envelope::of(handle)?, measure(handle)?);
    let is_plain = envelope.combiner.is_predefined() && size as isize == extent;
    Ok(Sketch { size, arguments: envelope.arguments(), is_plain })
}

/// The size, lower bound and extent that MPI reports.
fn measure(handle: MPI_Datatype) -> Result<(usize, isize, isize)> {
    let (mut size, mut lower_bound, mut extent) = (0, 0, 0);
    // SAFETY: MPI checks the handle.
    unsafe {
        call!(MPI_Type_size_x(handle, &mut size))?;
        call!(MPI_Type_get_extent_x(handle, &mut lower_bound, &mut extent))?;
    }
    let fits = size >= 0 && [size, lower_bound, extent].iter().all(|bytes| bytes.unsigned_abs() <= MAX_BYTES as u64);
    ensure!(fits, Overflow, "the datatype's size or bounds exceed 2^60 bytes");
    Ok((size as usize, lower_bound as isize, extent as isize))
}
