//! The textures that a plan's transients share.

use crate::base::arena::Arena;
use crate::base::error::Result;
use crate::base::texture::TextureDesc;
use crate::device::Gpu;
use crate::ir::Ir;
use crate::region::allocate_texture;
use crate::schedule::{Pool, ScratchTextureId};

pub(super) struct TexturePool {
    pub(super) textures: Arena<ScratchTextureId, wgpu::Texture>,
    /// How many of them are new.
    pub(super) created: u64,
}

impl TexturePool {
    /// The textures of `pool`. It shares those of an `earlier` form of the plan that fit.
    pub(super) fn new(gpu: &Gpu, ir: &Ir, pool: &Pool, earlier: Option<&Self>) -> Result<Self> {
        let mut unused = Vec::from_iter(earlier.iter().flat_map(|pool| pool.textures.values()));
        let mut this = Self { textures: Arena::default(), created: 0 };
        for (id, desc) in pool.textures.iter() {
            if let Some(index) = unused.iter().position(|&it| TextureDesc::of(it) == *desc) {
                this.textures.push(unused.remove(index).clone());
                continue;
            }
            let is_user = |&store: &_| pool.texture_of[ir.stores[store].resource] == Some(id);
            let name = ir.stores.ids().find(is_user).map(|store| ir.name_of(store));
            let what = format!("the transient `{}`", name.unwrap_or_default());
            this.textures.push(allocate_texture(gpu, desc, &what)?);
            this.created += 1;
        }
        Ok(this)
    }
}
