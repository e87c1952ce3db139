use std::marker::PhantomData;

use super::HandleId;

/// A texture of format `F` with `D` dimensions, 2 or 3.
///
/// A program that calls `textureStore` on it sees a storage texture, and any other program sees
/// a sampled one.
pub struct GTexture<F, const D: usize> {
    pub(crate) id: HandleId,
    format: PhantomData<fn() -> F>,
}

handle_traits!(GTexture<F, D>, [F, const D: usize]);

impl<F, const D: usize> GTexture<F, D> {
    pub(crate) fn new(id: HandleId) -> Self {
        Self { id, format: PhantomData }
    }
}
