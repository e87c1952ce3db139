//! A whole texture, and the checks of one that is made or imported.

use wgpu::{Features, TextureDimension, TextureFormat, TextureUsages, TextureViewDimension};

use super::{TextureShape, TextureType};
use crate::base::error::{Error, Limit, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureDesc {
    pub(crate) format: TextureFormat,
    pub(crate) dimension: TextureDimension,
    /// The texels of the first level. It is 1 along an axis that the texture lacks.
    pub(crate) size: [u32; 3],
    pub(crate) levels: u32,
    pub(crate) layers: u32,
    pub(crate) samples: u32,
    pub(crate) usages: TextureUsages,
}

impl TextureDesc {
    pub(crate) fn of(texture: &wgpu::Texture) -> Self {
        let wgpu::Extent3d { width, height, depth_or_array_layers: third } = texture.size();
        let is_volume = texture.dimension() == TextureDimension::D3;
        let (depth, layers) = if is_volume { (third, 1) } else { (1, third) };
        Self {
            format: texture.format(),
            dimension: texture.dimension(),
            size: [width, height, depth],
            levels: texture.mip_level_count(),
            layers,
            samples: texture.sample_count(),
            usages: texture.usage(),
        }
    }

    /// A new texture with all usages that it can have, if a device can make it.
    pub(crate) fn new<const D: usize>(
        ty: TextureType,
        shape: TextureShape<D>,
        limits: &wgpu::Limits,
        features: Features,
    ) -> Result<Self> {
        let mut size = [1; 3];
        size[..D].copy_from_slice(&shape.size());
        let this = Self {
            format: ty.format,
            dimension: ty.dimension(),
            size,
            levels: shape.levels(),
            layers: if ty.is_cube() && shape.layers() == 1 { 6 } else { shape.layers() },
            samples: if ty.is_multisampled && shape.samples() == 1 { 4 } else { shape.samples() },
            usages: TextureUsages::empty(),
        };
        let what = || format!("a texture of {:?}", shape.size());
        let most_levels = shape.with_all_levels().levels();
        if let Some(problem) = this.flaw(most_levels, features).or_else(|| this.mismatch(ty)) {
            return Err(Error::invalid(what(), problem));
        }
        let limit = match D {
            1 => Limit::device("max_texture_dimension_1d", limits.max_texture_dimension_1d),
            2 => Limit::device("max_texture_dimension_2d", limits.max_texture_dimension_2d),
            _ => Limit::device("max_texture_dimension_3d", limits.max_texture_dimension_3d),
        };
        size.iter().try_for_each(|&side| limit.check(side.into(), what))?;
        Limit::device("max_texture_array_layers", limits.max_texture_array_layers)
            .check(this.layers.into(), what)?;
        Ok(this.with_all_usages(features))
    }

    /// The same with every usage that its format and shape have on all devices with `features`.
    pub(crate) fn with_all_usages(self, features: Features) -> Self {
        let storing = TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC;
        let mut usages = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        usages |= TextureUsages::COPY_DST;
        usages.set(storing, self.samples == 1);
        usages.set(TextureUsages::RENDER_ATTACHMENT, self.dimension == TextureDimension::D2);
        let allowed = self.format.guaranteed_format_features(features).allowed_usages;
        Self { usages: usages & allowed, ..self }
    }

    /// Why a device with `features` cannot make it, whatever its limits.
    fn flaw(&self, most_levels: u32, features: Features) -> Option<String> {
        let Self { format, size, levels, samples, .. } = *self;
        let missing = format.required_features().difference(features);
        let (block_width, block_height) = format.block_dimensions();
        let flags = format.guaranteed_format_features(features).flags;
        let may_have_more = features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        Some(if size.contains(&0) || self.layers == 0 || samples == 0 {
            "every side must be at least 1, and so must the layers and the samples".to_owned()
        } else if let Some((feature, _)) = missing.iter_names().next() {
            format!("{format:?} needs `wgpu::Features::{feature}`; make the device with that")
        } else if !(1..=most_levels).contains(&levels) {
            format!("it can have from 1 to {most_levels} levels, not {levels}")
        } else if size[0] % block_width != 0 || size[1] % block_height != 0 {
            format!("{format:?} needs whole blocks of {block_width} × {block_height} texels")
        } else if format.is_depth_stencil_format() && self.dimension != TextureDimension::D2 {
            format!("a texture of {format:?} has 2 dimensions")
        } else if samples > 1 && levels > 1 {
            format!("a multisampled texture has one level, not {levels}")
        } else if !flags.sample_count_supported(samples) && !may_have_more {
            format!(
                "{format:?} can have {:?} samples, not {samples}",
                flags.supported_sample_counts()
            )
        } else {
            return None;
        })
    }

    /// Why a handle of type `ty` cannot stand for all of it, with the cure.
    pub(crate) fn mismatch(&self, ty: TextureType) -> Option<String> {
        let Self { size: [width, height, _], layers, samples, .. } = *self;
        let is_its_stencil =
            ty.format == TextureFormat::Stencil8 && self.format.has_stencil_aspect();
        let expected = (ty.format, ty.dimension());
        let found = (if is_its_stencil { ty.format } else { self.format }, self.dimension);
        Some(if found != expected {
            format!("expected {expected:?}, found {found:?}; use the handle type of that format")
        } else if !ty.has_layers() && layers != 1 {
            format!("expected one layer, found {layers}; wrap the format in `texel::Array`")
        } else if ty.view == TextureViewDimension::Cube && layers != 6 {
            format!("expected the six layers of a cube, found {layers}; use `texel::Array`")
        } else if ty.is_cube() && (layers % 6 != 0 || width != height) {
            format!(
                "expected six square layers for each cube, found {layers} of {width} × {height}"
            )
        } else if !ty.is_multisampled && samples != 1 {
            format!(
                "expected one sample, found {samples}; wrap the format in `texel::Multisampled`"
            )
        } else if ty.is_multisampled && samples == 1 {
            "expected several samples, found one; leave out `texel::Multisampled`".to_owned()
        } else {
            return None;
        })
    }

    /// Its size, levels, layers and samples in words, for an error.
    pub(crate) fn shape_in_words(&self) -> String {
        let [width, height, depth] = self.size;
        let mut words = match self.dimension {
            TextureDimension::D1 => format!("{width} texels"),
            TextureDimension::D2 => format!("{width} × {height} texels"),
            TextureDimension::D3 => format!("{width} × {height} × {depth} texels"),
        };
        for (count, unit) in
            [(self.levels, "levels"), (self.layers, "layers"), (self.samples, "samples")]
        {
            if count > 1 {
                words += &format!(", {count} {unit}");
            }
        }
        words
    }

    /// The same with another `size`. If it has several levels and all that it can have, it still has all.
    pub(crate) fn resized(self, size: [u32; 3]) -> Self {
        let all_levels = |size| TextureShape::new(size).with_all_levels().levels();
        let has_all = self.levels > 1 && self.levels == all_levels(self.size);
        let levels = if has_all { all_levels(size) } else { self.levels.min(all_levels(size)) };
        Self { size, levels, ..self }
    }

    pub(crate) fn size_of_level(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The bytes of all its texels, without whatever a driver adds.
    pub(crate) fn bytes(&self) -> u64 {
        let of_level = |level| {
            let [width, height, depth] = self.size_of_level(level);
            let size = wgpu::Extent3d { width, height, depth_or_array_layers: depth * self.layers };
            self.format.theoretical_memory_footprint(size)
        };
        (0..self.levels).map(of_level).sum::<u64>() * u64::from(self.samples)
    }

    pub(crate) fn descriptor<'a>(&self, label: &'a str) -> wgpu::TextureDescriptor<'a> {
        let [width, height, depth] = self.size;
        wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth * self.layers },
            mip_level_count: self.levels,
            sample_count: self.samples,
            dimension: self.dimension,
            format: self.format,
            usage: self.usages,
            view_formats: &[],
            #[cfg(not(feature = "wgpu-30"))]
            texture_binding_view_dimension: None,
        }
    }
}
