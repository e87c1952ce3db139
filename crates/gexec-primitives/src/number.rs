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

    /// How WGSL sees a number: as arrays or a matrix round a *leaf*, which is a scalar, a vector or a
    /// 64-bit number. One expression can combine two leaves.
    #[derive(Debug)]
    pub struct Nesting {
        /// The length of each array, outermost first. It is empty for a leaf.
        pub lengths: Vec<usize>,
        /// How many numbers a leaf holds.
        pub lanes: usize,
    }

    impl Nesting {
        /// The WGSL type of a leaf, if its numbers were of the type `scalar`.
        pub fn leaf_of(&self, scalar: &str) -> String {
            match self.lanes {
                1 => scalar.to_owned(),
                lanes => format!("vec{lanes}<{scalar}>"),
            }
        }
    }

    pub trait Sealed: Sized {
        /// The number itself, or what its innermost arrays hold.
        type Element: super::Number;

        const KIND: Kind;
        const LEAST: Self;
        const GREATEST: Self;
        /// It consists of 64-bit numbers, each of which WGSL sees as two words.
        const IS_WIDE: bool;

        fn nesting() -> Nesting {
            Nesting { lengths: Vec::new(), lanes: 1 }
        }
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
use sealed::{Nesting, Sealed};

/// What has a sum, a minimum and a maximum: `u32`, `i32`, `f32`, `u64`, `i64`, `f64`, and arrays of
/// any of these, element by element. Integer sums wrap, and a sum of `f64` needs the device feature
/// `SHADER_F64`.
pub trait Number: GStruct + Sealed {}

/// `u32`, `i32` or `f32`.
pub trait Scalar: Number + PartialOrd + std::fmt::Debug + sealed::Exact {}

macro_rules! sealed {
    ($($number:ident: $kind:ident, $least:ident, $greatest:ident;)*) => {$(
        impl Sealed for $number {
            type Element = Self;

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
impl Number for f64 {}

impl Scalar for u32 {}
impl Scalar for i32 {}
impl Scalar for f32 {}

impl<T: Number, const N: usize> Sealed for [T; N] {
    type Element = T::Element;

    const KIND: Kind = T::KIND;
    const LEAST: Self = [T::LEAST; N];
    const GREATEST: Self = [T::GREATEST; N];
    const IS_WIDE: bool = T::IS_WIDE;

    fn nesting() -> Nesting {
        let mut nesting = T::nesting();
        let is_of_scalars = size_of::<T>() == 4 && nesting.lengths.is_empty();
        if is_of_scalars && (2..=4).contains(&N) {
            nesting.lanes = N;
        } else {
            nesting.lengths.insert(0, N);
        }
        nesting
    }
}

impl<T: Number, const N: usize> Number for [T; N] {}
