//! A signature, and the objects that have it.

use mpi_sys::MPI_Datatype;

use crate::error::{Result, ensure, error};
use crate::named::Layout;
use crate::{Basic, Object, mpi, random};

const MOST_MEMBERS: usize = 1024;
const MOST_ELEMENTS: i64 = 1 << 24;

/// `count` elements of one type.
#[derive(Clone, Copy)]
pub struct Member {
    pub basic: &'static Basic,
    pub count: i64,
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.basic, other.basic) && self.count == other.count
    }
}

pub struct Pool {
    members: Vec<Member>,
}

impl Pool {
    /// The signature is each basic type in turn, as often as its count says.
    pub fn new(signature: impl ExactSizeIterator<Item = (MPI_Datatype, i64)>) -> Result<Self> {
        let len = signature.len();
        ensure!(len > 0, Argument, "a pool needs at least one member");
        ensure!(len <= MOST_MEMBERS, Limit, "{len} members are more than the limit of {MOST_MEMBERS}");
        let (mut members, mut elements) = (Vec::new(), 0i64);
        for (index, (handle, count)) in signature.enumerate() {
            let basic = Basic::all().iter().find(|basic| basic.handle == handle && handle != mpi::null());
            let basic = basic.ok_or_else(|| error!(Argument, "member {index} is not one of the basic types"))?;
            ensure!(count >= 0, Argument, "the count of member {index} is negative: {count}");
            elements = elements.saturating_add(count);
            members.push(Member { basic, count });
        }
        ensure!(elements <= MOST_ELEMENTS, Limit, "{elements} elements are more than the limit of {MOST_ELEMENTS}");
        Ok(Self { members })
    }

    /// `name` is one of [`crate::layout_names`], or `random/SEED`.
    pub fn object(&self, name: &str) -> Result<Object> {
        mpi::ensure_running()?;
        let seed = name.strip_prefix("random/").and_then(|seed| seed.parse().ok());
        let (datatype, count) = match (Layout::named(name), seed) {
            (Some(layout), _) => layout.build(&self.members)?,
            (None, Some(seed)) => random::build(&self.members, seed)?,
            (None, None) => return Err(error!(Argument, "there is no layout called \"{name}\"")),
        };
        Object::new(name, self.members.clone(), datatype, count)
    }
}

/// In ascending order.
pub fn divisors(number: i64) -> Vec<i64> {
    let small = (1..=number.isqrt()).filter(|divisor| number % divisor == 0);
    let large = small.clone().rev().map(|divisor| number / divisor).filter(|divisor| divisor * divisor != number);
    small.chain(large).collect()
}
