//! Sizes that an execution is traced for in place of the real ones.

use super::ResourceShape;
use crate::base::FastMap;
use crate::base::handle::HandleId;

/// They show what a plan would be like if some of its buffers and textures had other sizes. Such a plan
/// is never run.
#[derive(Clone, Debug, Default)]
pub(crate) struct AssumedSizes {
    /// In the items that each buffer was made with.
    capacities: FastMap<HandleId, u64>,
    textures: FastMap<HandleId, [u32; 3]>,
}

impl AssumedSizes {
    pub(crate) fn is_empty(&self) -> bool {
        self.capacities.is_empty() && self.textures.is_empty()
    }

    pub(crate) fn has_buffer(&self, id: HandleId) -> bool {
        self.capacities.contains_key(&id)
    }

    pub(crate) fn set_capacity(&mut self, id: HandleId, capacity: u64) {
        self.capacities.insert(id, capacity);
    }

    pub(crate) fn set_texture_size(&mut self, id: HandleId, size: [u32; 3]) {
        self.textures.insert(id, size);
    }

    /// The shape to take for the handle `id`, which really has this `shape`.
    pub(crate) fn apply(&self, id: HandleId, mut shape: ResourceShape) -> ResourceShape {
        match &mut shape {
            ResourceShape::Buffer(buffer) => {
                buffer.capacity = self.capacities.get(&id).copied().unwrap_or(buffer.capacity);
            }
            ResourceShape::Texture(texture) => {
                *texture = self.textures.get(&id).map_or(*texture, |&size| texture.resized(size));
            }
            _ => {}
        }
        shape
    }
}
