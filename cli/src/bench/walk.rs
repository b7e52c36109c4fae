//! A message as the loops that a programmer would write for it. Neither MPI nor sfpack has a part in this.

use std::rc::Rc;

use super::shape::{Message, Shape};

pub enum Walk {
    Copy(usize),
    Repeat {
        count: usize,
        stride: usize,
        body: Box<Walk>,
    },
    Gather {
        indices: Rc<[i32]>,
        stride: usize,
        body: Box<Walk>,
    },
    /// Each part has its offset.
    Sequence(Vec<(usize, Walk)>),
}

impl Walk {
    pub fn of_message(message: &Message) -> Self {
        Self::copies(message.count, &message.shape)
    }

    fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Basic(basic) => match basic.parts() {
                (value, false) => Self::Copy(value),
                (value, true) => Self::sequence([(0, Self::Copy(value)), (value.max(4), Self::Copy(4))]),
            },
            Shape::Contiguous { count, of } => Self::copies(*count, of),
            Shape::Vector { count, block, stride, of } => Self::copies(*block, of).repeat(*count, stride * of.extent()),
            Shape::Hvector { count, stride_bytes, of } => Self::of(of).repeat(*count, *stride_bytes),
            Shape::Indexed { blocks, of } => {
                Self::sequence(blocks.iter().map(|&(length, at)| (at * of.extent(), Self::copies(length, of))))
            }
            Shape::IndexedBlock { indices, of } => {
                Self::Gather { indices: indices.clone(), stride: of.extent(), body: Self::of(of).into() }
            }
            Shape::Subarray { sizes, subsizes, starts, of } => {
                let (mut walk, mut stride, mut offset) = (Self::of(of), of.extent(), 0);
                for axis in (0..sizes.len()).rev() {
                    walk = walk.repeat(subsizes[axis], stride);
                    offset += starts[axis] * stride;
                    stride *= sizes[axis];
                }
                Self::sequence([(offset, walk)])
            }
            Shape::Struct(fields) => {
                Self::sequence(fields.iter().map(|field| (field.offset, Self::copies(field.count, &field.of))))
            }
            Shape::Resized { of, .. } => Self::of(of),
        }
    }

    fn copies(count: usize, shape: &Shape) -> Self {
        if count == 1 { Self::of(shape) } else { Self::of(shape).repeat(count, shape.extent()) }
    }

    fn repeat(self, count: usize, stride: usize) -> Self {
        match self {
            _ if count == 1 => self,
            Self::Copy(bytes) if bytes == stride => Self::Copy(count * bytes),
            _ => Self::Repeat { count, stride, body: self.into() },
        }
    }

    /// Joins the copies that touch.
    fn sequence(parts: impl IntoIterator<Item = (usize, Self)>) -> Self {
        let mut joined: Vec<(usize, Self)> = Vec::new();
        for (offset, part) in parts {
            match (joined.last_mut(), &part) {
                (Some((start, Self::Copy(bytes))), Self::Copy(more)) if *start + *bytes == offset => *bytes += more,
                _ => joined.push((offset, part)),
            }
        }
        if let [(0, _)] = joined[..] { joined.remove(0).1 } else { Self::Sequence(joined) }
    }

    pub fn packed_bytes(&self) -> usize {
        match self {
            Self::Copy(bytes) => *bytes,
            Self::Repeat { count, body, .. } => count * body.packed_bytes(),
            Self::Gather { indices, body, .. } => indices.len() * body.packed_bytes(),
            Self::Sequence(parts) => parts.iter().map(|(_, part)| part.packed_bytes()).sum(),
        }
    }

    /// One past the highest offset in the data.
    pub fn span(&self) -> usize {
        match self {
            Self::Copy(bytes) => *bytes,
            Self::Repeat { count, stride, body } => (count - 1) * stride + body.span(),
            Self::Gather { indices, stride, body } => {
                indices.iter().max().map_or(0, |&last| last as usize * stride + body.span())
            }
            Self::Sequence(parts) => parts.iter().map(|(offset, part)| offset + part.span()).max().unwrap_or(0),
        }
    }

    pub fn indices(&self) -> Option<&[i32]> {
        match self {
            Self::Copy(_) => None,
            Self::Repeat { body, .. } => body.indices(),
            Self::Gather { indices, .. } => Some(indices),
            Self::Sequence(parts) => parts.iter().find_map(|(_, part)| part.indices()),
        }
    }
}
