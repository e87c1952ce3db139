//! The sizes of transients.

use crate::base::element::GStruct;
use crate::base::handle::{GBuffer, GLength};

/// The size of a graph's [transient](crate::Graph::transient).
///
/// | From | Length | Capacity |
/// | --- | --- | --- |
/// | a `usize` | that number | the same |
/// | a [`GBuffer`] or [`GLength`] | as that has now, on the host or on the GPU | as that has |
/// | [`Size::counted`] | 0, until a program changes it | as given |
#[derive(Clone, Copy, Debug)]
pub struct Size(pub(super) SizeKind);

#[derive(Clone, Copy, Debug)]
pub(super) enum SizeKind {
    Fixed(usize),
    Like(GLength),
    Counted(usize),
}

impl Size {
    /// Empty, with room for `capacity` items and a length on the GPU that programs change.
    /// [`GPlan::grow`](crate::GPlan::grow) raises the capacity after an overflow, and
    /// [`GPlan::reserve`](crate::GPlan::reserve) before one.
    pub fn counted(capacity: usize) -> Self {
        Self(SizeKind::Counted(capacity))
    }
}

impl From<usize> for Size {
    fn from(len: usize) -> Self {
        Self(SizeKind::Fixed(len))
    }
}

impl From<GLength> for Size {
    fn from(length: GLength) -> Self {
        Self(SizeKind::Like(length))
    }
}

impl<T: GStruct> From<GBuffer<T>> for Size {
    fn from(buffer: GBuffer<T>) -> Self {
        buffer.length().into()
    }
}
