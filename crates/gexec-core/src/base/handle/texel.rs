//! The formats of a [`GTexture`](crate::GTexture): ones that every device can both sample and
//! store to.

use bytemuck::Pod;

mod sealed {
    pub trait Sealed {}
}

/// A texture format. It is implemented by the types of this module alone.
pub trait Format: sealed::Sealed + 'static {
    /// One texel as the host reads and writes it.
    type Texel: Pod + Send + Sync;
    /// wgpu's name for the format.
    const FORMAT: wgpu::TextureFormat;
}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident: $texel:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}

        impl sealed::Sealed for $name {}

        impl Format for $name {
            type Texel = $texel;
            const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::$name;
        }
    )*};
}

formats! {
    /// One `f32`. Filtering it needs the feature `FLOAT32_FILTERABLE`.
    R32Float: f32;
    /// One `i32`.
    R32Sint: i32;
    /// One `u32`.
    R32Uint: u32;
    /// Two `f32`. Filtering them needs the feature `FLOAT32_FILTERABLE`.
    Rg32Float: [f32; 2];
    /// Four bytes that shaders see as −1 to 1.
    Rgba8Snorm: [i8; 4];
    /// Four bytes that shaders see as integers.
    Rgba8Uint: [u8; 4];
    /// Four bytes that shaders see as 0 to 1.
    Rgba8Unorm: [u8; 4];
    /// Four half-precision floats, which the host sees as their bits.
    Rgba16Float: [u16; 4];
    /// Four `f32`. Filtering them needs the feature `FLOAT32_FILTERABLE`.
    Rgba32Float: [f32; 4];
    /// Four `u32`.
    Rgba32Uint: [u32; 4];
}

/// A texture handle's type parameters as values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureType {
    pub(crate) format: wgpu::TextureFormat,
    pub(crate) rank: usize,
}

impl TextureType {
    pub(crate) fn of<F: Format, const D: usize>() -> Self {
        const { assert!(D == 2 || D == 3, "a GTexture has 2 or 3 dimensions") };
        Self { format: F::FORMAT, rank: D }
    }

    pub(crate) fn dimension(self) -> wgpu::TextureDimension {
        if self.rank == 2 { wgpu::TextureDimension::D2 } else { wgpu::TextureDimension::D3 }
    }

    pub(crate) fn view_dimension(self) -> wgpu::TextureViewDimension {
        if self.rank == 2 { wgpu::TextureViewDimension::D2 } else { wgpu::TextureViewDimension::D3 }
    }

    pub(crate) fn sample_type(self, features: wgpu::Features) -> wgpu::TextureSampleType {
        let unfilterable = wgpu::TextureSampleType::Float { filterable: false };
        self.format.sample_type(None, Some(features)).unwrap_or(unfilterable)
    }

    pub(crate) fn is_filterable(self, features: wgpu::Features) -> bool {
        self.sample_type(features) == wgpu::TextureSampleType::Float { filterable: true }
    }

    pub(crate) fn sampled_wgsl(self) -> String {
        let scalar = match self.sample_type(wgpu::Features::empty()) {
            wgpu::TextureSampleType::Uint => "u32",
            wgpu::TextureSampleType::Sint => "i32",
            _ => "f32",
        };
        format!("texture_{}d<{scalar}>", self.rank)
    }

    pub(crate) fn storage_wgsl(self, access: &str) -> String {
        let format = format!("{:?}", self.format).to_lowercase();
        format!("texture_storage_{}d<{format},{access}>", self.rank)
    }
}
