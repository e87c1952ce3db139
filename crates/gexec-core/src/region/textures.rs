//! Textures and samplers.

use wgpu::TextureUsages;

use super::taint::Spans;
use super::{GBufferRegion, REMEMBERED_IMPORTS, SlotContents, TextureSlot};
use crate::base::error::{Error, Limit, Result};
use crate::base::handle::texel::{Format, TextureType};
use crate::base::handle::{GSampler, GTexture, HandleId};
use crate::device::Readback;
use crate::device::taint::Recording;

impl GBufferRegion {
    /// A zeroed texture that programs can sample and store to, and applications can sample.
    pub fn texture<F: Format, const D: usize>(&mut self, size: [u32; D]) -> Result<GTexture<F, D>> {
        let (ty, limits) = (TextureType::of::<F, D>(), self.gpu.limits());
        let what = || format!("a texture of {size:?}");
        if size.contains(&0) {
            return Err(Error::invalid(what(), "every side must be at least 1"));
        }
        let limit = match D {
            2 => Limit::device("max_texture_dimension_2d", limits.max_texture_dimension_2d),
            _ => Limit::device("max_texture_dimension_3d", limits.max_texture_dimension_3d),
        };
        size.iter().try_for_each(|&side| limit.check(side.into(), what))?;
        let depth_or_array_layers = size.get(2).copied().unwrap_or(1);
        let bindable = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
        let descriptor = wgpu::TextureDescriptor {
            label: Some("gexec texture"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: ty.dimension(),
            format: ty.format,
            usage: bindable | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            view_formats: &[],
            #[cfg(not(feature = "wgpu-30"))]
            texture_binding_view_dimension: None,
        };
        self.import_texture(
            &self.gpu.scoped(what, || self.gpu.device().create_texture(&descriptor))?,
        )
    }

    /// Uses the first mip level of the application's `texture`. Sampling it needs the usage
    /// `TEXTURE_BINDING`, and storing to it `STORAGE_BINDING`.
    pub fn import_texture<F: Format, const D: usize>(
        &mut self,
        texture: &wgpu::Texture,
    ) -> Result<GTexture<F, D>> {
        let view = self.view_of(TextureType::of::<F, D>(), texture)?;
        let slot = TextureSlot::new(&self.gpu, Vec::new(), view);
        Ok(GTexture::new(self.insert(SlotContents::Texture(slot))))
    }

    /// Points `handle` at another texture, of any size.
    pub fn reimport_texture<F: Format, const D: usize>(
        &mut self,
        handle: GTexture<F, D>,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        let mut views = self.texture_slot(handle.id)?.views.clone();
        let view = match views.iter().position(|view| view.texture() == texture) {
            Some(seen) => views.remove(seen),
            None => self.view_of(TextureType::of::<F, D>(), texture)?,
        };
        // A new size means that the window was resized, and the old textures will not come back.
        views.retain(|earlier| earlier.texture().size() == texture.size());
        views.drain(..views.len().saturating_sub(REMEMBERED_IMPORTS));
        let imported = TextureSlot::new(&self.gpu, views, view);
        self.remember_import(handle.id, self.texture_slot(handle.id)?.memory.clone())?;
        self.slot_mut(handle.id)?.contents = SlotContents::Texture(imported);
        self.epoch += 1;
        Ok(())
    }

    /// The wgpu texture behind `texture`.
    pub fn raw_texture<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<&wgpu::Texture> {
        Ok(self.texture_slot(texture.id)?.view().texture())
    }

    /// A sampler. A comparison sampler is an error.
    pub fn sampler(&mut self, descriptor: &wgpu::SamplerDescriptor<'_>) -> Result<GSampler> {
        if descriptor.compare.is_some() {
            return Err(Error::invalid("a sampler", "programs cannot bind one that compares"));
        }
        let sampler = self
            .gpu
            .scoped(|| "a sampler".to_owned(), || self.gpu.device().create_sampler(descriptor))?;
        let filters = [descriptor.mag_filter, descriptor.min_filter]
            .contains(&wgpu::FilterMode::Linear)
            || descriptor.mipmap_filter == wgpu::MipmapFilterMode::Linear;
        Ok(GSampler { id: self.insert(SlotContents::Sampler { sampler, filters }) })
    }

    /// Replaces all texels, given with x fastest.
    pub fn write_texture<F: Format, const D: usize>(
        &mut self,
        texture: GTexture<F, D>,
        texels: &[F::Texel],
    ) -> Result<()> {
        let mut encoder = self.gpu.encoder("gexec write");
        self.encode_texels(&mut encoder, texture, texels)?;
        self.gpu.submit("writing a texture", encoder)?;
        self.all_texels(texture.id)?.clean(&self.gpu, None)
    }

    /// Like [`write_texture`](Self::write_texture), recorded into `encoder`.
    pub fn encode_write_texture<F: Format, const D: usize>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        texture: GTexture<F, D>,
        texels: &[F::Texel],
    ) -> Result<()> {
        self.encode_texels(encoder, texture, texels)?;
        self.all_texels(texture.id)?.clean(&self.gpu, Some(encoder))
    }

    fn encode_texels<F: Format, const D: usize>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        texture: GTexture<F, D>,
        texels: &[F::Texel],
    ) -> Result<()> {
        let raw = self.texture_with(texture.id, TextureUsages::COPY_DST)?;
        let rows = Rows::of::<F>(raw);
        if texels.len() != rows.texels() {
            let problem =
                format!("it has {} texels, but {} were given", rows.texels(), texels.len());
            return Err(Error::invalid(self.describe(texture.id), problem));
        }
        let mut padded = vec![0; rows.padded_bytes()];
        let given = bytemuck::cast_slice::<_, u8>(texels).chunks(rows.bytes);
        for (target, row) in padded.chunks_mut(rows.pitch).zip(given) {
            target[..row.len()].copy_from_slice(row);
        }
        self.gpu.staging().upload_with(&self.gpu, encoder, &padded, |encoder, buffer| {
            encoder.copy_buffer_to_texture(rows.within(buffer), raw.as_image_copy(), raw.size());
        })
    }

    /// All texels, with x fastest, after all work submitted so far.
    pub fn read_texture<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<Readback<Vec<F::Texel>>> {
        self.submitted(|recording| self.record_read_texture(recording, texture))
    }

    /// Like [`read_texture`](Self::read_texture), recorded into `encoder`.
    pub fn encode_read_texture<F: Format, const D: usize>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        texture: GTexture<F, D>,
    ) -> Result<Readback<Vec<F::Texel>>> {
        self.record_read_texture(&mut Recording::of_application(encoder), texture)
    }

    fn record_read_texture<F: Format, const D: usize>(
        &self,
        recording: &mut Recording<'_>,
        texture: GTexture<F, D>,
    ) -> Result<Readback<Vec<F::Texel>>> {
        let raw = self.texture_with(texture.id, TextureUsages::COPY_SRC)?;
        let rows = Rows::of::<F>(raw);
        let bytes = rows.padded_bytes() as u64;
        let padded = self.gpu.staging().download_with(
            &self.gpu,
            recording.encoder,
            bytes,
            |encoder, buffer| {
                encoder.copy_texture_to_buffer(
                    raw.as_image_copy(),
                    rows.within(buffer),
                    raw.size(),
                );
            },
        )?;
        let readback = Readback::new(&self.gpu, padded.signals(), move || {
            let texel = size_of::<F::Texel>();
            let padded = padded.to_vec::<F::Texel>(rows.padded_bytes() / texel)?;
            Ok(padded
                .chunks(rows.pitch / texel)
                .flat_map(|row| &row[..rows.width])
                .copied()
                .collect())
        });
        Ok(readback.subject_to(self.all_texels(texture.id)?.verdict(&self.gpu, recording)?))
    }

    fn all_texels(&self, id: HandleId) -> Result<Spans> {
        let mut spans = Spans::default();
        spans.add_all(self, id).map(|()| spans)
    }

    fn view_of(&self, ty: TextureType, texture: &wgpu::Texture) -> Result<wgpu::TextureView> {
        let is_layered = ty.rank == 2 && texture.depth_or_array_layers() != 1;
        let (expected, found) =
            ((ty.format, ty.dimension()), (texture.format(), texture.dimension()));
        let problem = if found != expected {
            Some(format!(
                "expected {expected:?}, found {found:?}; use the handle type of that format"
            ))
        } else if is_layered {
            let layers = texture.depth_or_array_layers();
            Some(format!(
                "expected one layer, found {layers}; copy a layer to a texture of its own"
            ))
        } else if texture.sample_count() != 1 {
            Some(format!("expected one sample, found {}; resolve it first", texture.sample_count()))
        } else {
            None
        };
        if let Some(problem) = problem {
            return Err(Error::invalid("importing a texture", problem));
        }
        let descriptor =
            wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        self.gpu.scoped(|| "importing a texture".to_owned(), || texture.create_view(&descriptor))
    }

    fn texture_with(&self, id: HandleId, usage: TextureUsages) -> Result<&wgpu::Texture> {
        let texture = self.texture_slot(id)?.view().texture();
        if !texture.usage().contains(usage) {
            let problem = format!("it is imported without {usage:?}; create it with that usage");
            return Err(Error::invalid(self.describe(id), problem));
        }
        Ok(texture)
    }

    pub(crate) fn texture_slot(&self, id: HandleId) -> Result<&TextureSlot> {
        match &self.slot(id)?.contents {
            SlotContents::Texture(texture) => Ok(texture),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }
}

/// A texture as rows in a buffer, where wgpu wants each to start at a multiple of 256 bytes.
#[derive(Clone, Copy)]
struct Rows {
    width: usize,
    height: u32,
    count: usize,
    bytes: usize,
    pitch: usize,
}

impl Rows {
    fn of<F: Format>(texture: &wgpu::Texture) -> Self {
        let (width, height) = (texture.width() as usize, texture.height());
        let bytes = width * size_of::<F::Texel>();
        let pitch = bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        Self {
            width,
            height,
            count: height as usize * texture.depth_or_array_layers() as usize,
            bytes,
            pitch,
        }
    }

    fn texels(self) -> usize {
        self.width * self.count
    }

    fn padded_bytes(self) -> usize {
        self.pitch * self.count
    }

    fn within(self, buffer: &wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'_> {
        let (bytes_per_row, rows_per_image) = (Some(self.pitch as u32), Some(self.height));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }
}
