//! The kinds of value that operations tell apart.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
}

impl Integer {
    pub fn new(size: usize, signed: bool) -> Option<Self> {
        use Integer::*;
        let sizes = if signed { [I8, I16, I32, I64, I128] } else { [U8, U16, U32, U64, U128] };
        size.is_power_of_two().then(|| sizes.get(size.ilog2() as usize).copied()).flatten()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Real {
    Single,
    Double,
    /// C's `long double`.
    Extended,
    /// IEEE binary128.
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// Bytes that can only be moved: a mix of types, or packed data.
    Opaque,
    Byte,
    /// C's `bool`.
    Bool,
    /// A Fortran logical as wide as this integer.
    Logical(Integer),
    Integer(Integer),
    Real(Real),
    Complex(Real),
    /// Two integers that count both as a pair and as two elements.
    IntegerCouple(Integer),
    /// A value and an index of the same type.
    IntegerPair(Integer),
    RealPair(Real),
    /// A value and a C `int` index.
    RealInt(Real),
    LongInt,
    ShortInt,
}
