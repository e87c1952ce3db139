//! Writing and reading the texels of a texture on the host.

use wgpu::{TextureFormat, TextureUsages};

use super::GBufferRegion;
use super::taint::Spans;
use crate::base::error::{Error, Result};
use crate::base::handle::texel::Format;
use crate::base::handle::{GTexture, TextureHandle};
use crate::device::Readback;
use crate::device::taint::Recording;

impl GBufferRegion {
    /// Replaces all texels of the first level of `texture`, given with x fastest and layers slowest.
    /// For another level, pass that [`level`](GTexture::level).
    pub fn write_texture<F: Format, const D: usize>(
        &mut self,
        texture: GTexture<F, D>,
        texels: &[F::Texel],
    ) -> Result<()> {
        let (level, mut encoder) = (texture.level(0).untyped(), self.gpu.encoder("gexec write"));
        self.encode_texels(&mut encoder, level, texels)?;
        self.gpu.submit("writing a texture", encoder)?;
        self.all_texels(level)?.clean(&self.gpu, None)
    }

    /// Like [`write_texture`](Self::write_texture), recorded into `encoder`.
    pub fn encode_write_texture<F: Format, const D: usize>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        texture: GTexture<F, D>,
        texels: &[F::Texel],
    ) -> Result<()> {
        let level = texture.level(0).untyped();
        self.encode_texels(encoder, level, texels)?;
        self.all_texels(level)?.clean(&self.gpu, Some(encoder))
    }

    fn encode_texels<T: bytemuck::Pod>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        level: TextureHandle,
        texels: &[T],
    ) -> Result<()> {
        let (place, rows) = self.rows_of::<T>(level, TextureUsages::COPY_DST)?;
        if texels.len() != rows.texels() {
            let unit = if level.ty.format.is_compressed() { "blocks" } else { "texels" };
            let problem =
                format!("it has {} {unit}, but {} were given", rows.texels(), texels.len());
            return Err(Error::invalid(self.describe(level.id), problem));
        }
        let mut padded = vec![0; rows.padded_bytes()];
        let given = bytemuck::cast_slice::<_, u8>(texels).chunks(rows.width * size_of::<T>());
        for (target, row) in padded.chunks_mut(rows.pitch).zip(given) {
            target[..row.len()].copy_from_slice(row);
        }
        self.gpu.staging().upload_with(&self.gpu, encoder, &padded, |encoder, buffer| {
            encoder.copy_buffer_to_texture(rows.within(buffer), place, rows.extent);
        })
    }

    /// All texels of the first level of `texture`, with x fastest and layers slowest, after all work
    /// submitted so far. For another level, pass that [`level`](GTexture::level).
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
        let level = texture.level(0).untyped();
        let (place, rows) = self.rows_of::<F::Texel>(level, TextureUsages::COPY_SRC)?;
        let padded = self.gpu.staging().download_with(
            &self.gpu,
            recording.encoder,
            rows.padded_bytes() as u64,
            |encoder, buffer| {
                encoder.copy_texture_to_buffer(place, rows.within(buffer), rows.extent);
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
        Ok(readback.subject_to(self.all_texels(level)?.verdict(&self.gpu, recording)?))
    }

    fn all_texels(&self, handle: TextureHandle) -> Result<Spans> {
        let mut spans = Spans::default();
        spans.add_texture(self, handle).map(|()| spans)
    }

    /// Where `level` starts in its texture, and its rows of `T`, for a copy that needs `usage`.
    fn rows_of<T>(
        &self,
        level: TextureHandle,
        usage: TextureUsages,
    ) -> Result<(wgpu::TexelCopyTextureInfo<'_>, Rows)> {
        let (slot, view) = self.texture_view(level)?;
        if let Some(problem) = why_not_copied(level, slot.texture.usage(), usage) {
            return Err(Error::invalid(self.describe(level.id), problem));
        }
        let place = view.copy_info(&slot.texture);
        Ok((place, Rows::new::<T>(view.copy_extent(&slot.desc()), level.ty.format)))
    }
}

/// Why `handle` cannot be copied to or from a buffer, for which it has `usages` and needs `needed`.
fn why_not_copied(
    handle: TextureHandle,
    usages: TextureUsages,
    needed: TextureUsages,
) -> Option<String> {
    let format = handle.ty.format;
    let is_opaque_depth = match format {
        TextureFormat::Depth24Plus | TextureFormat::Depth24PlusStencil8 => true,
        TextureFormat::Depth32Float | TextureFormat::Depth32FloatStencil8 => {
            needed == TextureUsages::COPY_DST
        }
        _ => false,
    };
    let cure = match needed {
        TextureUsages::COPY_DST => "draw to it instead",
        _ => "load its texels in a program instead",
    };
    if is_opaque_depth {
        Some(format!("wgpu cannot copy {format:?} in this direction; {cure}"))
    } else if handle.ty.is_multisampled {
        Some(format!("wgpu cannot copy several samples to or from the host; {cure}"))
    } else if !usages.contains(needed) {
        Some(format!("it is imported without {needed:?}; create it with that usage"))
    } else {
        None
    }
}

/// One level as rows in a buffer, where wgpu wants each to start at a multiple of 256 bytes. The rows
/// of a compressed format are rows of blocks.
#[derive(Clone, Copy)]
struct Rows {
    extent: wgpu::Extent3d,
    /// The texels or blocks in a row.
    width: usize,
    /// The rows in a layer.
    height: u32,
    /// The bytes from one row to the next.
    pitch: usize,
}

impl Rows {
    fn new<T>(extent: wgpu::Extent3d, format: TextureFormat) -> Self {
        let (block_width, block_height) = format.block_dimensions();
        let (width, height) = ((extent.width / block_width) as usize, extent.height / block_height);
        let alignment = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize;
        Self { extent, width, height, pitch: (width * size_of::<T>()).next_multiple_of(alignment) }
    }

    fn count(self) -> usize {
        self.height as usize * self.extent.depth_or_array_layers as usize
    }

    fn texels(self) -> usize {
        self.width * self.count()
    }

    fn padded_bytes(self) -> usize {
        self.pitch * self.count()
    }

    fn within(self, buffer: &wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'_> {
        let (bytes_per_row, rows_per_image) = (Some(self.pitch as u32), Some(self.height));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }
}
