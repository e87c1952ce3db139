//! Making and importing textures.

use super::{GBufferRegion, SlotContents, TextureSlot};
use crate::base::error::{Error, Result};
use crate::base::handle::texel::Format;
use crate::base::handle::{GTexture, HandleId, TextureHandle};
use crate::base::texture::{TextureDesc, TextureShape, TextureType, ViewDesc};
use crate::device::Gpu;

/// A zeroed texture. An error calls it `what`.
pub(crate) fn allocate_texture(gpu: &Gpu, desc: &TextureDesc, what: &str) -> Result<wgpu::Texture> {
    gpu.scoped(|| what.to_owned(), || gpu.device().create_texture(&desc.descriptor(what)))
}

impl GBufferRegion {
    /// A zeroed texture with one mip level. Programs and applications can sample it, and where its
    /// [format](crate::texel) allows, programs can store to it and applications can draw to it.
    pub fn texture<F: Format, const D: usize>(&mut self, size: [u32; D]) -> Result<GTexture<F, D>> {
        self.texture_with(size.into())
    }

    /// Like [`texture`](Self::texture), with any number of levels, layers and samples.
    pub fn texture_with<F: Format, const D: usize>(
        &mut self,
        shape: TextureShape<D>,
    ) -> Result<GTexture<F, D>> {
        let (ty, gpu) = (TextureType::of::<F, D>(), &self.gpu);
        let desc = TextureDesc::new(ty, shape, gpu.limits(), gpu.features())?;
        let texture = allocate_texture(gpu, &desc, &format!("a texture of {:?}", shape.size()))?;
        // After `reimport_texture`, a handle that was made with one level still has only one.
        self.add_texture(&texture, shape.levels() > 1)
    }

    /// Uses the first mip level of the application's `texture`. Sampling it needs the usage
    /// `TEXTURE_BINDING`, and storing to it `STORAGE_BINDING`.
    pub fn import_texture<F: Format, const D: usize>(
        &mut self,
        texture: &wgpu::Texture,
    ) -> Result<GTexture<F, D>> {
        self.add_texture(texture, false)
    }

    /// Like [`import_texture`](Self::import_texture), with all mip levels.
    pub fn import_texture_levels<F: Format, const D: usize>(
        &mut self,
        texture: &wgpu::Texture,
    ) -> Result<GTexture<F, D>> {
        self.add_texture(texture, true)
    }

    /// Points `handle` and all views of it at another texture, of any size. It takes all levels if it
    /// was imported or made with them, and otherwise the first.
    pub fn reimport_texture<F: Format, const D: usize>(
        &mut self,
        handle: GTexture<F, D>,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        let earlier = self.texture_slot(handle.id)?;
        if self.slot(handle.id)?.lease.is_some() {
            let problem = "a plan owns it; import a texture, and let the plan write to that";
            return Err(Error::invalid(self.describe(handle.id), problem));
        }
        let imported = self.checked_texture(texture, earlier.ty, earlier.has_all_levels)?;
        self.remember_import(handle.id, earlier.memory.clone())?;
        self.slot_mut(handle.id)?.contents = SlotContents::Texture(imported);
        self.epoch += 1;
        Ok(())
    }

    /// The wgpu texture behind `texture`. For a view, that is still the whole texture.
    pub fn raw_texture<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<&wgpu::Texture> {
        Ok(&self.texture_slot(texture.id)?.texture)
    }

    /// The size of the first level of `texture`, and its levels, layers and samples.
    pub fn texture_shape<F: Format, const D: usize>(
        &self,
        texture: GTexture<F, D>,
    ) -> Result<TextureShape<D>> {
        let (slot, view) = self.texture_view(texture.untyped())?;
        Ok(view.shape(&slot.desc()))
    }

    fn add_texture<F: Format, const D: usize>(
        &mut self,
        texture: &wgpu::Texture,
        has_all_levels: bool,
    ) -> Result<GTexture<F, D>> {
        let slot = self.checked_texture(texture, TextureType::of::<F, D>(), has_all_levels)?;
        Ok(GTexture::new(self.insert(SlotContents::Texture(slot))))
    }

    fn checked_texture(
        &self,
        texture: &wgpu::Texture,
        ty: TextureType,
        has_all_levels: bool,
    ) -> Result<TextureSlot> {
        match TextureDesc::of(texture).mismatch(ty) {
            Some(problem) => Err(Error::invalid("importing a texture", problem)),
            None => Ok(TextureSlot::new(&self.gpu, texture.clone(), ty, has_all_levels)),
        }
    }

    /// The texture of `handle`, and the part of it that the handle stands for.
    pub(super) fn texture_view(&self, handle: TextureHandle) -> Result<(&TextureSlot, ViewDesc)> {
        let slot = self.texture_slot(handle.id)?;
        let invalid =
            |problem| Error::invalid(format!("a view of {}", self.describe(handle.id)), problem);
        Ok((slot, handle.selection.view(handle.ty, &slot.desc()).map_err(invalid)?))
    }

    pub(crate) fn texture_slot(&self, id: HandleId) -> Result<&TextureSlot> {
        match &self.slot(id)?.contents {
            SlotContents::Texture(texture) => Ok(texture),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }
}
