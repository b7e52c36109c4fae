//! What happens to a value `u` of the scattered data and its partner `p` in the packed stream.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor};

use num_complex::Complex;

use super::number::{ComplexPart, Number};

pub trait Action {
    /// The smallest thing acted on. Every bit pattern is a value.
    type Lane: Copy;
    const WRITES_DATA: bool;
    const WRITES_PACKED: bool;
    /// Whether the action only copies one side to the other.
    const COPIES: bool = false;

    /// The new `(u, p)` for a chunk of whole lanes.
    fn apply<Chunk: Copy>(u: Chunk, p: Chunk) -> (Chunk, Chunk);
}

/// Copies the other side to each side that it writes.
pub struct Move<const TO_DATA: bool, const TO_PACKED: bool>;
pub type Gather = Move<false, true>;
pub type Scatter = Move<true, false>;
pub type Swap = Move<true, true>;

impl<const TO_DATA: bool, const TO_PACKED: bool> Action for Move<TO_DATA, TO_PACKED> {
    type Lane = u8;
    const WRITES_DATA: bool = TO_DATA;
    const WRITES_PACKED: bool = TO_PACKED;
    const COPIES: bool = TO_DATA != TO_PACKED;

    #[inline(always)]
    fn apply<Chunk: Copy>(u: Chunk, p: Chunk) -> (Chunk, Chunk) {
        (p, u)
    }
}

/// Sets `u = combine(u, p)`, and with `FETCH` leaves the old `u` in `p`.
pub struct Reduce<C, const FETCH: bool>(PhantomData<C>);

impl<C: Combine, const FETCH: bool> Action for Reduce<C, FETCH> {
    type Lane = C::Lane;
    const WRITES_DATA: bool = true;
    const WRITES_PACKED: bool = FETCH;

    #[inline(always)]
    fn apply<Chunk: Copy>(u: Chunk, p: Chunk) -> (Chunk, Chunk) {
        #[cfg(target_arch = "x86_64")]
        if const { size_of::<Chunk>() == 8 && size_of::<C::Lane>() < 8 } {
            use std::mem::transmute_copy as cast;
            // SAFETY: both types have eight bytes, and any bits are a value of either.
            return (unsafe { cast(&super::chunk::in_vector(cast(&u), cast(&p), |u, p| Self::apply(u, p).0)) }, u);
        }
        let mut result = u;
        let (results, partners) = ((&raw mut result).cast::<C::Lane>(), (&raw const p).cast::<C::Lane>());
        let mut lane = 0;
        while lane < size_of::<Chunk>() / size_of::<C::Lane>() {
            // SAFETY: the lane lies inside both chunks, and any bits are a value of either type.
            unsafe {
                let (u, p) = (results.add(lane), partners.add(lane));
                u.write_unaligned(C::combine(u.read_unaligned(), p.read_unaligned()));
            }
            lane += 1;
        }
        (result, u)
    }
}

pub trait Combine {
    type Lane: Copy;
    fn combine(u: Self::Lane, p: Self::Lane) -> Self::Lane;
}

/// An unsigned integer.
pub trait Bits:
    Number + From<bool> + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    #[inline(always)]
    fn is_true(self) -> bool {
        self != false.into()
    }
}
impl Bits for u8 {}
impl Bits for u16 {}
impl Bits for u32 {}
impl Bits for u64 {}
impl Bits for u128 {}

macro_rules! combiners {
    ($($name:ident<T: $bound:ident>($u:ident, $p:ident) -> $lane:ty = $result:expr;)*) => {$(
        pub struct $name<T>(PhantomData<T>);

        impl<T: $bound> Combine for $name<T> {
            type Lane = $lane;
            #[inline(always)]
            fn combine($u: $lane, $p: $lane) -> $lane {
                $result
            }
        }
    )*};
}

combiners! {
    Add<T: Number>(u, p) -> T = u.plus(p);
    Mult<T: Number>(u, p) -> T = u.times(p);
    ComplexMult<T: ComplexPart>(u, p) -> Complex<T> = T::complex_product(u, p);
    Max<T: Number>(u, p) -> T = if u.less(p) { u.assigned(p) } else { u };
    Min<T: Number>(u, p) -> T = if u.less(p) { u } else { u.assigned(p) };
    LogicalAnd<T: Bits>(u, p) -> T = (u.is_true() & p.is_true()).into();
    LogicalOr<T: Bits>(u, p) -> T = (u.is_true() | p.is_true()).into();
    LogicalXor<T: Bits>(u, p) -> T = (u.is_true() ^ p.is_true()).into();
    // Fortran compilers disagree on the value of true, so these pass on an operand's.
    FortranAnd<T: Bits>(u, p) -> T = if p.is_true() { u } else { p };
    FortranOr<T: Bits>(u, p) -> T = if u.is_true() { u } else { p };
    FortranXor<T: Bits>(u, p) -> T = if u.is_true() & p.is_true() { false.into() } else { u | p };
    BitwiseAnd<T: Bits>(u, p) -> T = u & p;
    BitwiseOr<T: Bits>(u, p) -> T = u | p;
    BitwiseXor<T: Bits>(u, p) -> T = u ^ p;
}

/// A value and its index, without the padding that C adds.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Pair<V, I> {
    pub value: V,
    pub index: I,
}

/// Maxloc or Minloc.
pub struct Locate<V, I, const MAX: bool>(PhantomData<(V, I)>);

impl<V: Number, I: Number, const MAX: bool> Combine for Locate<V, I, MAX> {
    type Lane = Pair<V, I>;

    #[inline(always)]
    fn combine(u: Pair<V, I>, p: Pair<V, I>) -> Pair<V, I> {
        use std::hint::select_unpredictable as select;
        let better = if MAX { { u.value }.less(p.value) } else { { p.value }.less(u.value) };
        let wins_tie = { u.value }.equals(p.value) & { p.index }.less(u.index);
        Pair {
            value: select(better, { u.value }.assigned(p.value), u.value),
            index: select(better | wins_tie, p.index, u.index),
        }
    }
}

/// [`Locate`] on two `i32`, the common pair, as one comparison that vectors can do.
pub struct LocateInts<const MAX: bool>;

impl<const MAX: bool> Combine for LocateInts<MAX> {
    type Lane = u64;

    #[inline(always)]
    fn combine(u: u64, p: u64) -> u64 {
        // The value goes on top, and below it the index, mapped so that the smaller one wins.
        let value_on_top = |pair: u64| if cfg!(target_endian = "little") { pair.rotate_left(32) } else { pair };
        let rank = |pair| (value_on_top(pair) ^ if MAX { 0x7fff_ffff } else { 0x8000_0000 }) as i64;
        std::hint::select_unpredictable((rank(u) < rank(p)) == MAX, p, u)
    }
}
