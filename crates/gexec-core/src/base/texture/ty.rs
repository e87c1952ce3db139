//! The type of a texture handle, and its spelling in WGSL.

use wgpu::{Features, TextureAspect, TextureFormat, TextureSampleType, TextureViewDimension};

use super::TextureDesc;
use crate::base::handle::texel::Format;

/// A texture handle's type parameters as values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureType {
    pub(crate) format: TextureFormat,
    pub(crate) view: TextureViewDimension,
    pub(crate) is_multisampled: bool,
    /// A whole shader declares this depth texture as one of `f32`.
    pub(crate) is_depth_as_float: bool,
}

impl TextureType {
    pub(crate) fn of<F: Format, const D: usize>() -> Self {
        const {
            assert!(D >= 1 && D <= 3, "a GTexture has 1, 2 or 3 dimensions");
            assert!(
                D == 2 || (F::LAYERS.is_none() && !F::IS_MULTISAMPLED),
                "arrays, cubes and multisampled textures have 2 dimensions"
            );
        };
        let plain = [TextureViewDimension::D1, TextureViewDimension::D2, TextureViewDimension::D3];
        Self {
            format: F::FORMAT,
            view: F::LAYERS.unwrap_or(plain[D - 1]),
            is_multisampled: F::IS_MULTISAMPLED,
            is_depth_as_float: false,
        }
    }

    /// The type of a view of this many `layers` of `texture` that is no cube.
    pub(super) fn plain(texture: &TextureDesc, layers: u32) -> Self {
        let view = match texture.dimension {
            wgpu::TextureDimension::D1 => TextureViewDimension::D1,
            wgpu::TextureDimension::D2 if layers > 1 => TextureViewDimension::D2Array,
            wgpu::TextureDimension::D2 => TextureViewDimension::D2,
            wgpu::TextureDimension::D3 => TextureViewDimension::D3,
        };
        let (format, is_multisampled) = (texture.format, texture.samples > 1);
        Self { format, view, is_multisampled, is_depth_as_float: false }
    }

    /// The axes of a grid over its texels. Layers lie along the third.
    pub(crate) fn rank(self) -> usize {
        match self.view {
            TextureViewDimension::D1 => 1,
            TextureViewDimension::D2 => 2,
            _ => 3,
        }
    }

    pub(crate) fn dimension(self) -> wgpu::TextureDimension {
        self.view.compatible_texture_dimension()
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self.view, TextureViewDimension::Cube | TextureViewDimension::CubeArray)
    }

    pub(crate) fn has_layers(self) -> bool {
        self.is_cube() || self.view == TextureViewDimension::D2Array
    }

    /// The part of a texture with both depth and stencil that shaders and the host see.
    pub(crate) fn aspect(self) -> TextureAspect {
        match self.format {
            TextureFormat::Stencil8 => TextureAspect::StencilOnly,
            format if format.has_depth_aspect() => TextureAspect::DepthOnly,
            _ => TextureAspect::All,
        }
    }

    pub(crate) fn sample_type(self, features: Features) -> TextureSampleType {
        let unfilterable = TextureSampleType::Float { filterable: false };
        match self.format.sample_type(Some(self.aspect()), Some(features)) {
            Some(TextureSampleType::Float { .. }) if self.is_multisampled => unfilterable,
            Some(own) if !self.is_depth_as_float => own,
            _ => unfilterable,
        }
    }

    pub(crate) fn is_filterable(self, features: Features) -> bool {
        self.sample_type(features) == TextureSampleType::Float { filterable: true }
    }

    /// The WGSL type of one channel.
    pub(crate) fn scalar(self) -> &'static str {
        match self.sample_type(Features::empty()) {
            _ if self.format == TextureFormat::R64Uint => "u64",
            TextureSampleType::Uint => "u32",
            TextureSampleType::Sint => "i32",
            TextureSampleType::Float { .. } | TextureSampleType::Depth => "f32",
        }
    }

    pub(crate) fn sampled_wgsl(self) -> String {
        let samples = if self.is_multisampled { "multisampled_" } else { "" };
        match self.format.has_depth_aspect() {
            true => format!("texture_depth_{samples}{}", self.suffix()),
            false => format!("texture_{samples}{}<{}>", self.suffix(), self.scalar()),
        }
    }

    pub(crate) fn storage_wgsl(self, access: &str) -> String {
        let format = format!("{:?}", self.format).to_lowercase();
        format!("texture_storage_{}<{format},{access}>", self.suffix())
    }

    /// Why no device can bind it as a storage texture, with the cure, if none can.
    pub(crate) fn why_not_storable(self) -> Option<String> {
        let format = self.format;
        let has_no_storage_format = format.is_compressed()
            || format.is_depth_stencil_format()
            || format.remove_srgb_suffix() != format
            || format == TextureFormat::Rgb9e5Ufloat;
        if has_no_storage_format {
            Some(format!("WGSL cannot store to {format:?}; store to a texture of another format"))
        } else if self.is_cube() {
            Some("WGSL cannot store to a cube; store to its `layers(..)`".to_owned())
        } else if self.is_multisampled {
            Some("WGSL cannot store to a multisampled texture; draw to it instead".to_owned())
        } else {
            None
        }
    }

    fn suffix(self) -> &'static str {
        match self.view {
            TextureViewDimension::D1 => "1d",
            TextureViewDimension::D2 => "2d",
            TextureViewDimension::D2Array => "2d_array",
            TextureViewDimension::Cube => "cube",
            TextureViewDimension::CubeArray => "cube_array",
            TextureViewDimension::D3 => "3d",
        }
    }
}
