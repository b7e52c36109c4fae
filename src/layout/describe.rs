//! A layout in words.

use std::fmt::{self, Display, Formatter};

use super::{Layout, Shape};

/// A description names this many parts of a sequence, and this many levels.
const SHOWN: usize = 6;

/// Displays a layout with lengths counted in `noun`, such as "byte".
struct Words<'a> {
    layout: &'a Layout,
    noun: &'a str,
    depth: usize,
}

impl Layout {
    /// For example, "10 x (3 bytes) every 8 at 16".
    pub fn describe<'a>(&'a self, noun: &'a str) -> impl Display {
        Words { layout: self, noun, depth: 0 }
    }
}

impl Display for Words<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { layout, noun, depth } = *self;
        let inner = |layout| Words { layout, noun, depth: depth + 1 };
        let (size, runs) = (layout.size, layout.runs);
        match &layout.shape {
            Shape::Run if size == 1 => write!(out, "1 {noun}")?,
            Shape::Run => write!(out, "{size} {noun}s")?,
            Shape::Repeat { count, stride, item } if depth < SHOWN => {
                write!(out, "{count} x ({}) every {stride}", inner(item))?;
            }
            Shape::Indexed { indices, item, .. } if depth < SHOWN => {
                let order = if indices.is_sorted() { "sorted" } else { "unsorted" };
                write!(out, "{} x ({}) {order} in {runs} runs", indices.len(), inner(item))?;
            }
            Shape::Sequence(parts) if depth < SHOWN => {
                for (i, part) in parts.iter().take(SHOWN).enumerate() {
                    write!(out, "{}{}", if i == 0 { "[" } else { "; " }, inner(part))?;
                }
                if parts.len() > SHOWN {
                    write!(out, "; {} more parts", parts.len() - SHOWN)?;
                }
                write!(out, "]")?;
            }
            _ => write!(out, "{size} {noun}s in {runs} runs")?,
        }
        match layout.origin {
            0 => Ok(()),
            origin => write!(out, " at {origin}"),
        }
    }
}
