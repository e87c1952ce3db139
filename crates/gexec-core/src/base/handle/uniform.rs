use std::marker::PhantomData;

use super::HandleId;

/// A value that the host sets and programs see as `var<uniform> name: T`.
///
/// Each run takes its own copy when it is encoded.
pub struct GUniform<T> {
    pub(crate) id: HandleId,
    value: PhantomData<fn() -> T>,
}

handle_traits!(GUniform<T>, [T]);

impl<T> GUniform<T> {
    pub(crate) fn new(id: HandleId) -> Self {
        Self { id, value: PhantomData }
    }
}
