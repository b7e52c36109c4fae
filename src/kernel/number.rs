//! Arithmetic on each scalar type, exactly as a plain C loop does it.

use num_complex::Complex;

/// Every bit pattern of an implementor is a value.
pub trait Number: Copy {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn less(self, other: Self) -> bool;
    fn equals(self, other: Self) -> bool;
    /// What C's `self = other` leaves in `self`, whose padding an assignment does not touch.
    #[inline(always)]
    fn assigned(self, other: Self) -> Self {
        other
    }
}

macro_rules! native_numbers {
    ($plus:path, $times:path: $($type:ty),*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }
            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn equals(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}
native_numbers!(Self::wrapping_add, Self::wrapping_mul: i8, i16, i32, i64, i128, u8, u16, u32, u64, u128);
native_numbers!(std::ops::Add::add, std::ops::Mul::mul: f32, f64);

/// A real type whose complex numbers can be multiplied.
pub trait ComplexPart: Number {
    fn complex_product(a: Complex<Self>, b: Complex<Self>) -> Complex<Self>;
}

/// Calls a function of `wide.c` that updates its first argument from its second.
macro_rules! updated_in_c {
    ($function:ident($first:expr, $second:expr): $type:ty) => {{
        unsafe extern "C" {
            safe fn $function(first: &mut $type, second: &$type);
        }
        let mut result = $first;
        $function(&mut result, &$second);
        result
    }};
}

macro_rules! native_complex_parts {
    ($($type:ty: $in_c:ident),*) => {$(
        impl ComplexPart for $type {
            #[inline(always)]
            fn complex_product(a: Complex<Self>, b: Complex<Self>) -> Complex<Self> {
                #[cold]
                fn recover_infinities(a: Complex<$type>, b: Complex<$type>) -> Complex<$type> {
                    updated_in_c!($in_c(a, b): Complex<$type>)
                }
                let product = a * b;
                if product.re.is_nan() { recover_infinities(a, b) } else { product }
            }
        }
    )*};
}
native_complex_parts!(f32: sfpack_float_complex_times, f64: sfpack_double_complex_times);

macro_rules! wide_real {
    ($(#[$doc:meta])* $name:ident: $plus:ident, $times:ident, $assign:ident, $less:ident, $equals:ident, $complex:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(u128);

        unsafe extern "C" {
            safe fn $less(first: &$name, second: &$name) -> bool;
            safe fn $equals(first: &$name, second: &$name) -> bool;
        }

        impl Number for $name {
            fn plus(self, other: Self) -> Self {
                updated_in_c!($plus(self, other): $name)
            }
            fn times(self, other: Self) -> Self {
                updated_in_c!($times(self, other): $name)
            }
            fn assigned(self, other: Self) -> Self {
                updated_in_c!($assign(self, other): $name)
            }
            fn less(self, other: Self) -> bool {
                $less(&self, &other)
            }
            fn equals(self, other: Self) -> bool {
                $equals(&self, &other)
            }
        }

        impl ComplexPart for $name {
            fn complex_product(a: Complex<Self>, b: Complex<Self>) -> Complex<Self> {
                updated_in_c!($complex(a, b): Complex<$name>)
            }
        }
    };
}
wide_real!(
    /// C's `long double`.
    Extended: sfpack_extended_plus, sfpack_extended_times, sfpack_extended_assign,
    sfpack_extended_less, sfpack_extended_equals, sfpack_extended_complex_times
);
wide_real!(
    /// IEEE binary128: Fortran's `REAL*16`.
    Quad: sfpack_quad_plus, sfpack_quad_times, sfpack_quad_assign,
    sfpack_quad_less, sfpack_quad_equals, sfpack_quad_complex_times
);
