//! The element types that have arithmetic.

use gexec::GStruct;

pub(crate) mod sealed {
    /// How the bits of a number compare.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Kind {
        Unsigned,
        Signed,
        Float,
    }

    pub trait Sealed: Sized {
        const KIND: Kind;
        const LEAST: Self;
        const GREATEST: Self;
        /// It is a 64-bit number, which WGSL sees as two words.
        const IS_WIDE: bool = false;
    }

    /// Not `Into<f64>`, which users could rely on and a wider scalar would lack.
    pub trait Exact {
        fn exactly(self) -> f64;
    }

    impl<T: Into<f64>> Exact for T {
        fn exactly(self) -> f64 {
            self.into()
        }
    }
}

pub(crate) use sealed::Kind;
use sealed::Sealed;

/// What has a sum, a minimum and a maximum: `u32`, `i32`, `f32`, vectors of them (component by
/// component), `u64` and `i64`. Integer sums wrap.
pub trait Number: GStruct + Sealed {}

/// `u32`, `i32` or `f32`.
pub trait Scalar: Number + PartialOrd + std::fmt::Debug + sealed::Exact {}

macro_rules! sealed {
    ($($number:ident: $kind:ident, $least:ident, $greatest:ident;)*) => {$(
        impl Sealed for $number {
            const KIND: Kind = Kind::$kind;
            const LEAST: Self = $number::$least;
            const GREATEST: Self = $number::$greatest;
            const IS_WIDE: bool = size_of::<Self>() == 8;
        }
    )*};
}

sealed! {
    u32: Unsigned, MIN, MAX;
    i32: Signed, MIN, MAX;
    f32: Float, NEG_INFINITY, INFINITY;
    u64: Unsigned, MIN, MAX;
    i64: Signed, MIN, MAX;
    f64: Float, NEG_INFINITY, INFINITY;
}

impl Number for u32 {}
impl Number for i32 {}
impl Number for f32 {}
impl Number for u64 {}
impl Number for i64 {}

impl Scalar for u32 {}
impl Scalar for i32 {}
impl Scalar for f32 {}

macro_rules! vectors {
    ($($size:literal)*) => {$(
        impl<T: Scalar> Sealed for [T; $size] {
            const KIND: Kind = T::KIND;
            const LEAST: Self = [T::LEAST; $size];
            const GREATEST: Self = [T::GREATEST; $size];
        }

        impl<T: Scalar> Number for [T; $size] {}
    )*};
}

vectors!(2 3 4);
