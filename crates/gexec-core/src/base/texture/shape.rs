/// The size of a texture with `D` dimensions, and its mip levels, layers and samples. A plain
/// `[u32; D]` converts to one.
///
/// ```
/// # use gexec_core::TextureShape;
/// let shape = TextureShape::new([640, 360]).with_all_levels().with_layers(4);
/// assert_eq!((shape.size(), shape.levels(), shape.layers()), ([640, 360], 10, 4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct TextureShape<const D: usize> {
    size: [u32; D],
    levels: u32,
    layers: u32,
    samples: u32,
}

impl<const D: usize> TextureShape<D> {
    /// One level, one layer and one sample. A cube that is made from it gets six layers, and a
    /// multisampled texture gets four samples.
    pub fn new(size: [u32; D]) -> Self {
        Self { size, levels: 1, layers: 1, samples: 1 }
    }

    /// The same with this many mip levels.
    pub fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// The same with every mip level down to one texel.
    pub fn with_all_levels(self) -> Self {
        let longest = self.size.into_iter().fold(1, u32::max);
        // wgpu gives a 1-D texture no further levels.
        self.with_levels(if D == 1 { 1 } else { longest.ilog2() + 1 })
    }

    /// The same with this many layers, for a [layered](crate::texel::Layered) format.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The same with this many samples, for a [multisampled](crate::texel::Multisampled) format.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// The texels along each axis of the first level.
    pub fn size(self) -> [u32; D] {
        self.size
    }

    /// The number of mip levels.
    pub fn levels(self) -> u32 {
        self.levels
    }

    /// The number of layers.
    pub fn layers(self) -> u32 {
        self.layers
    }

    /// The number of samples for each texel.
    pub fn samples(self) -> u32 {
        self.samples
    }
}

impl<const D: usize> From<[u32; D]> for TextureShape<D> {
    fn from(size: [u32; D]) -> Self {
        Self::new(size)
    }
}
