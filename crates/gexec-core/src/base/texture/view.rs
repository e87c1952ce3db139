//! The part of one texture that a handle stands for.

use std::ops::Range;

use super::{TextureDesc, TextureShape, TextureType};

/// Some levels and layers of a texture. It has at least one of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ViewDesc {
    pub(crate) ty: TextureType,
    pub(crate) first_level: u32,
    pub(crate) levels: u32,
    pub(crate) first_layer: u32,
    pub(crate) layers: u32,
}

impl ViewDesc {
    /// These `layers` of `texture`, with the plainest type that a program can load and store.
    pub(crate) fn of_layers(layers: Layers, texture: &TextureDesc) -> Self {
        let Layers { level, first, end } = layers;
        let ty = TextureType::plain(texture, end - first);
        Self { ty, first_level: level, levels: 1, first_layer: first, layers: end - first }
    }

    /// All of `texture`, with the type `ty`.
    pub(crate) fn whole(ty: TextureType, texture: &TextureDesc) -> Self {
        Self { ty, first_level: 0, levels: texture.levels, first_layer: 0, layers: texture.layers }
    }

    /// Whether it shares a layer of a level with another view of its texture.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.by_level().any(|own| other.by_level().any(|other| own.overlaps(other)))
    }

    /// Its layers in each of its levels.
    pub(crate) fn by_level(self) -> impl Iterator<Item = Layers> + Clone {
        let (first, end) = (self.first_layer, self.first_layer + self.layers);
        (self.first_level..self.first_level + self.levels).map(move |level| Layers {
            level,
            first,
            end,
        })
    }

    /// The texels of its first level along each axis. Layers lie along the third.
    pub(crate) fn grid(self, texture: &TextureDesc) -> [u32; 3] {
        let [width, height, depth] = texture.size_of_level(self.first_level);
        [width, height, depth * self.layers]
    }

    pub(crate) fn shape<const D: usize>(self, texture: &TextureDesc) -> TextureShape<D> {
        let size = texture.size_of_level(self.first_level);
        let shape = TextureShape::new(std::array::from_fn(|axis| size[axis]));
        shape.with_levels(self.levels).with_layers(self.layers).with_samples(texture.samples)
    }

    /// A texture that holds just this view of `texture`.
    pub(crate) fn alone(self, texture: &TextureDesc) -> TextureDesc {
        let size = texture.size_of_level(self.first_level);
        TextureDesc { size, levels: self.levels, layers: self.layers, ..*texture }
    }

    /// Where its first level starts in `texture`, for a copy.
    pub(crate) fn copy_info(self, texture: &wgpu::Texture) -> wgpu::TexelCopyTextureInfo<'_> {
        let origin = wgpu::Origin3d { z: self.first_layer, ..wgpu::Origin3d::ZERO };
        let (mip_level, aspect) = (self.first_level, self.ty.aspect());
        wgpu::TexelCopyTextureInfo { texture, mip_level, origin, aspect }
    }

    /// The size of its first level in a copy, which takes whole blocks of a compressed format.
    pub(crate) fn copy_extent(self, texture: &TextureDesc) -> wgpu::Extent3d {
        let [width, height, depth_or_array_layers] = self.grid(texture);
        wgpu::Extent3d { width, height, depth_or_array_layers }.physical_size(texture.format)
    }

    /// The wgpu view of `texture` that a shader binds.
    pub(crate) fn create(self, texture: &wgpu::Texture) -> wgpu::TextureView {
        self.create_with(texture, self.ty.aspect())
    }

    /// The wgpu view of `texture` that a render pass draws to. It has both depth and stencil.
    pub(crate) fn create_attachment(self, texture: &wgpu::Texture) -> wgpu::TextureView {
        self.create_with(texture, wgpu::TextureAspect::All)
    }

    fn create_with(
        self,
        texture: &wgpu::Texture,
        aspect: wgpu::TextureAspect,
    ) -> wgpu::TextureView {
        texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(self.ty.view),
            aspect,
            base_mip_level: self.first_level,
            mip_level_count: Some(self.levels),
            base_array_layer: self.first_layer,
            array_layer_count: Some(self.layers),
            ..Default::default()
        })
    }
}

/// The layers `first..end` of one level. A texture that is not layered has one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layers {
    pub(crate) level: u32,
    pub(crate) first: u32,
    pub(crate) end: u32,
}

impl Layers {
    /// What stands for all layers of all levels where taint counts bytes.
    pub(crate) const ALL_UNITS: Range<u64> = 0..u64::MAX;

    /// What stands for these layers where taint counts bytes.
    pub(crate) fn units(self) -> Range<u64> {
        let start = u64::from(self.level) << 32;
        start + u64::from(self.first)..start + u64::from(self.end)
    }

    pub(crate) fn one_by_one(self) -> impl Iterator<Item = Self> {
        (self.first..self.end).map(move |layer| Self { first: layer, end: layer + 1, ..self })
    }

    pub(crate) fn are_all_of(self, texture: &TextureDesc) -> bool {
        texture.levels == 1 && self.end - self.first == texture.layers
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.level == other.level && self.first < other.end && other.first < self.end
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.level == other.level && self.first <= other.first && other.end <= self.end
    }
}
