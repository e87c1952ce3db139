//! The description of an element type.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::GStruct;

/// The WGSL twin of a Rust type, with Rust's sizes and offsets. It displays as its WGSL name.
#[derive(Clone, Debug)]
pub struct WgslType {
    shape: Arc<Shape>,
    size: usize,
    /// Comparisons ignore it, because a 64-bit number and `[u32; 2]` have the same twin.
    wide_number: Option<WideNumber>,
}

impl PartialEq for WgslType {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.size == other.size
    }
}

impl Eq for WgslType {}

impl Hash for WgslType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.shape, self.size).hash(state);
    }
}

/// A 64-bit number of Rust, which WGSL sees as a `vec2<u32>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum WideNumber {
    Unsigned,
    Signed,
    Float,
}

impl WideNumber {
    pub(crate) const ALL: [Self; 3] = [Self::Unsigned, Self::Signed, Self::Float];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unsigned => "u64",
            Self::Signed => "i64",
            Self::Float => "f64",
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Scalar(&'static str),
    Atomic(&'static str),
    Vector(&'static str, usize),
    Matrix { columns: usize, rows: usize },
    Array(WgslType, usize),
    Struct { name: String, members: Vec<Member> },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) offset: usize,
    pub(crate) ty: WgslType,
}

impl WgslType {
    pub(crate) fn new(shape: Shape, size: usize) -> Self {
        Self { shape: Arc::new(shape), size, wide_number: None }
    }

    pub(super) fn of_wide_number(number: WideNumber) -> Self {
        Self { wide_number: Some(number), ..Self::new(Shape::Vector("u32", 2), 8) }
    }

    /// The twin of `T`.
    pub fn of<T: GStruct>() -> Self {
        T::wgsl_type()
    }

    /// Starts the twin of the struct `T`. `#[derive(GStruct)]` calls this.
    pub fn structure<T>(name: &str) -> StructType {
        StructType { name: name.to_owned(), members: Vec::new(), size: size_of::<T>() }
    }

    /// Whether there is an `f16`, `f32` or `f64` anywhere in it, whose sums depend on their order.
    pub fn has_floats(&self) -> bool {
        let is_float = |part: &&Self| {
            matches!(
                part.shape(),
                Shape::Scalar("f32") | Shape::Vector("f32", _) | Shape::Matrix { .. }
            ) || part.wide_number == Some(WideNumber::Float)
        };
        self.parts().iter().any(is_float) || self.has_f16()
    }

    pub(crate) fn has_f16(&self) -> bool {
        let is_f16 =
            |part: &&Self| matches!(part.shape(), Shape::Scalar("f16") | Shape::Vector("f16", _));
        self.parts().iter().any(is_f16)
    }

    /// The scalar that WGSL calls `name`.
    pub(crate) fn scalar(name: &'static str) -> Self {
        Self::new(Shape::Scalar(name), if name == "f16" { 2 } else { 4 })
    }

    /// A column of a matrix, which WGSL pads from three rows to four.
    pub(crate) fn column(rows: usize) -> Self {
        Self::new(Shape::Vector("f32", rows), 4 * rows.next_power_of_two())
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn wide_number(&self) -> Option<WideNumber> {
        self.wide_number
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// This type and all within it, innermost first.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let mut parts = match self.shape() {
            Shape::Array(item, _) => item.parts(),
            Shape::Struct { members, .. } => members.iter().flat_map(|m| m.ty.parts()).collect(),
            _ => Vec::new(),
        };
        parts.push(self);
        parts
    }

    pub(crate) fn has_atomics(&self) -> bool {
        self.parts().iter().any(|part| matches!(part.shape(), Shape::Atomic(_)))
    }
}

impl fmt::Display for WgslType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape() {
            Shape::Scalar(scalar) => f.write_str(scalar),
            Shape::Atomic(scalar) => write!(f, "atomic<{scalar}>"),
            Shape::Vector(scalar, size) => write!(f, "vec{size}<{scalar}>"),
            Shape::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}<f32>"),
            Shape::Array(item, count) => write!(f, "array<{item}, {count}>"),
            Shape::Struct { name, .. } => f.write_str(name),
        }
    }
}

/// Builds the [`WgslType`] of a struct. Bytes that no field covers are padding.
#[derive(Debug)]
#[must_use]
pub struct StructType {
    name: String,
    members: Vec<Member>,
    size: usize,
}

impl StructType {
    /// Adds a field at `offset` bytes.
    pub fn field<T: GStruct>(mut self, name: &str, offset: usize) -> Self {
        self.members.push(Member { name: name.to_owned(), offset, ty: T::wgsl_type() });
        self
    }

    /// Appends a type argument to the name, so that `Pair<u32>` becomes `Pair_u32`.
    pub fn argument(mut self, argument: impl fmt::Display) -> Self {
        self.name.push('_');
        self.name.extend(argument.to_string().chars().filter(|c| c.is_alphanumeric() || *c == '_'));
        self
    }

    /// The finished type.
    pub fn finish(mut self) -> WgslType {
        self.members.sort_by_key(|member| member.offset);
        WgslType::new(Shape::Struct { name: self.name, members: self.members }, self.size)
    }
}
