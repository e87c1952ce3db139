use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::HandleId;
use super::texel::{Array, Cube, Format, Layered};
use crate::base::texture::{Selection, TextureType};

/// A texture of [format](crate::texel) `F` with `D` dimensions, from 1 to 3.
///
/// A program that calls `textureStore` or a texture atomic on it sees a storage texture, and any
/// other program sees a sampled one.
///
/// # Views
///
/// [`level`](Self::level), [`layer`](Self::layer) and their like give a handle to a part of the
/// texture. Nodes that use different parts do not depend on each other, and one node can read one
/// part and write another. A view costs nothing, follows its texture through a resize, and is
/// checked against the texture where it is used. To free, rename or reimport a view is to do that to
/// its whole texture.
pub struct GTexture<F, const D: usize> {
    pub(crate) id: HandleId,
    selection: Selection,
    format: PhantomData<fn() -> F>,
}

handle_traits!(GTexture<F, D>, [F, const D: usize], selection);

/// A texture handle without its Rust type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureHandle {
    pub(crate) id: HandleId,
    pub(crate) ty: TextureType,
    pub(crate) selection: Selection,
}

impl<F, const D: usize> GTexture<F, D> {
    pub(crate) fn new(id: HandleId) -> Self {
        Self { id, selection: Selection::ALL, format: PhantomData }
    }

    /// A view of one of its mip levels, counted from this handle's first.
    #[must_use]
    pub fn level(self, level: u32) -> Self {
        self.levels(level..=level)
    }

    /// A view of some of its mip levels, counted from this handle's first.
    #[must_use]
    pub fn levels(self, levels: impl RangeBounds<u32>) -> Self {
        self.view(self.selection.with_levels(levels))
    }

    fn view<G>(self, selection: Selection) -> GTexture<G, D> {
        GTexture { id: self.id, selection, format: PhantomData }
    }
}

impl<F: Format, const D: usize> GTexture<F, D> {
    pub(crate) fn untyped(self) -> TextureHandle {
        TextureHandle { id: self.id, ty: TextureType::of::<F, D>(), selection: self.selection }
    }
}

impl<F: Layered> GTexture<F, 2> {
    /// A view of one of its layers as a plain texture.
    #[must_use]
    pub fn layer(self, layer: u32) -> GTexture<F::Layer, 2> {
        self.view(self.selection.with_layers(layer..=layer))
    }

    /// A view of some of its layers as an array.
    #[must_use]
    pub fn layers(self, layers: impl RangeBounds<u32>) -> GTexture<Array<F::Layer>, 2> {
        self.view(self.selection.with_layers(layers))
    }

    /// A view of the six layers from `6 * index` on as a cube.
    #[must_use]
    pub fn cube(self, index: u32) -> GTexture<Cube<F::Layer>, 2> {
        let first = index.saturating_mul(6);
        self.view(self.selection.with_layers(first..first.saturating_add(6)))
    }
}
