//! Rust types that have a WGSL twin.

mod wgsl_type;

use bytemuck::{Pod, Zeroable};

pub(crate) use wgsl_type::{Member, Shape, WideNumber};
pub use wgsl_type::{StructType, WgslType};

/// An element of a buffer or a uniform: plain data with a WGSL twin.
///
/// | Rust | WGSL |
/// | --- | --- |
/// | `u32`, `i32`, `f32` | the same |
/// | `[T; 2]` to `[T; 4]` of those | `vec2<T>` to `vec4<T>` |
/// | two to four `[f32; 2]` or `[f32; 4]` | a matrix of these columns |
/// | any other `[T; N]` | `array<T, N>` |
/// | `u64`, `i64`, `f64` | `vec2<u32>`: the bits, low word first |
/// | [`Atomic<T>`] | `atomic<T>` |
/// | `half::f16`, with the feature `half` | `f16` |
/// | glam's vectors, `Quat` and matrices, with the feature `glam` or `glam-033` | the same vector or matrix |
/// | a struct with `#[gexec::element]` or `#[derive(GStruct)]` | a struct of the same name |
///
/// Offsets, types and the stride are checked against WGSL's when a program is made.
///
/// `a + b` on a 64-bit number adds each of its words on its own, which is wrong, and a plan
/// [warns](crate::GPlan::warnings) of it. Use [`u64_add`, `to_f64` and the like](crate::ProgramBuilder#64-bit-and-random-numbers).
///
/// An item of a buffer is a whole number of 32-bit words, so a buffer holds `f16` in pairs, fours or
/// structs. A whole shader may declare a buffer of pairs as `array<f16>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an element of a GPU buffer or uniform",
    note = "use `u32`, `i32`, `f32`, an array of them, or a struct with `#[gexec::element]`"
)]
pub trait GStruct: Pod + Send + Sync {
    /// The WGSL twin.
    fn wgsl_type() -> WgslType;
}

/// The size of `T`, which GPU buffers need to be whole words.
pub(crate) const fn stride_of<T>() -> u32 {
    const {
        let size = size_of::<T>();
        assert!(size != 2, "an element's size must be a multiple of 4; hold `f16` as `[f16; 2]`");
        assert!(size > 0 && size.is_multiple_of(4), "an element's size must be a multiple of 4");
        assert!(size <= 1 << 30, "an element's size must be at most 1 GiB");
        size as u32
    }
}

/// A `u32` or `i32` that programs see as `atomic<T>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Atomic<T>(pub T);

macro_rules! elements {
    ($($rust:ty => $shape:expr,)*) => {$(
        impl GStruct for $rust {
            fn wgsl_type() -> WgslType {
                WgslType::new($shape, size_of::<Self>())
            }
        }
    )*};
}

#[cfg(any(feature = "glam", feature = "glam-033"))]
mod glam_types;

elements! {
    u32 => Shape::Scalar("u32"),
    i32 => Shape::Scalar("i32"),
    f32 => Shape::Scalar("f32"),
    Atomic<u32> => Shape::Atomic("u32"),
    Atomic<i32> => Shape::Atomic("i32"),
}

macro_rules! wide_numbers {
    ($($rust:ty => $number:ident,)*) => {$(
        impl GStruct for $rust {
            fn wgsl_type() -> WgslType {
                WgslType::of_wide_number(WideNumber::$number)
            }
        }
    )*};
}

wide_numbers! {
    u64 => Unsigned,
    i64 => Signed,
    f64 => Float,
}

#[cfg(feature = "half")]
elements! {
    half::f16 => Shape::Scalar("f16"),
}

impl<T: GStruct, const N: usize> GStruct for [T; N] {
    fn wgsl_type() -> WgslType {
        let item = T::wgsl_type();
        let shape = match (item.shape(), N) {
            (&Shape::Scalar(scalar), 2..=4) => Shape::Vector(scalar, N),
            (&Shape::Vector("f32", rows @ (2 | 4)), 2..=4) => Shape::Matrix { columns: N, rows },
            _ => Shape::Array(item, N),
        };
        WgslType::new(shape, size_of::<Self>())
    }
}
