use std::marker::PhantomData;

use super::{GLength, HandleId};
use crate::base::element::{Atomic, GStruct, stride_of};

/// A buffer of `T`, which programs see as `array<T>`.
///
/// A buffer has a capacity and a length. The length is either known to the host or lives in a
/// counter on the GPU; programs take both kinds.
pub struct GBuffer<T> {
    pub(crate) id: HandleId,
    item: PhantomData<fn() -> T>,
}

handle_traits!(GBuffer<T>, [T]);

impl<T: GStruct> GBuffer<T> {
    pub(crate) fn new(id: HandleId) -> Self {
        Self { id, item: PhantomData }
    }

    /// The same bytes as items of `U`. Its length is the number of whole `U` within this
    /// buffer's length.
    #[must_use]
    pub fn cast<U: GStruct>(self) -> GBuffer<U> {
        GBuffer::new(self.id)
    }

    /// This buffer's length, as it is when a node uses it.
    #[must_use]
    pub fn length(self) -> GLength {
        GLength { id: self.id, stride: stride_of::<T>() }
    }

    /// The same buffer as `array<atomic<T>>`, for one binding.
    #[must_use]
    pub fn atomic(self) -> GBuffer<Atomic<T>>
    where
        Atomic<T>: GStruct,
    {
        self.cast()
    }
}

impl<T: GStruct> From<GBuffer<T>> for GLength {
    fn from(buffer: GBuffer<T>) -> Self {
        buffer.length()
    }
}
