//! The results of plans, which live in the region for as long as their plan does.

use std::sync::{Arc, Weak};

use super::{
    Backing, BufferKind, BufferShape, BufferSlot, GBufferRegion, Resource, Slot, Storage, allocate,
};
use crate::error::Result;
use crate::handle::HandleId;

impl GBufferRegion {
    /// Makes or updates `id`, without a counter. It has `bytes` of its own storage, unless it is a
    /// view `of` another handle.
    pub(crate) fn export_buffer(
        &mut self,
        owner: &Arc<()>,
        id: HandleId,
        shape: &BufferShape,
        of: Option<HandleId>,
        bytes: u64,
    ) -> Result<()> {
        let bare = BufferShape::new(BufferKind::Exported, shape.capacity, shape.stride);
        self.export(owner, id, || Resource::Buffer(BufferSlot::new(bare, Storage::Absent)));
        let slot = self.buffer_slot(id)?;
        let storage = match of {
            Some(other) => Storage::Of(other),
            None => Storage::Own(self.storage_for(id, slot, bytes)?),
        };
        let slot = self.buffer_slot_mut(id)?;
        (slot.shape.capacity, slot.shape.stride, slot.storage) =
            (shape.capacity, shape.stride, storage);
        slot.length = slot.length.min(shape.capacity);
        self.detach_counter(id);
        self.epoch += 1;
        Ok(())
    }

    pub(crate) fn export_uniform(&mut self, owner: &Arc<()>, id: HandleId, bytes: &[u8]) {
        self.export(owner, id, || Resource::Uniform(bytes.to_vec()));
    }

    /// Gives storage to a transient that a result reaches.
    pub(crate) fn keep_transient(&mut self, id: HandleId) -> Result<()> {
        let slot = self.buffer_slot(id)?;
        if let Storage::Absent = slot.storage {
            let storage = Storage::Own(self.storage_for(id, slot, slot.shape.bytes())?);
            self.buffer_slot_mut(id)?.storage = storage;
        }
        Ok(())
    }

    fn storage_for(&self, id: HandleId, slot: &BufferSlot, bytes: u64) -> Result<Backing> {
        match &slot.storage {
            Storage::Own(backing) if backing.buffer.size() >= bytes => Ok(backing.clone()),
            _ => {
                let what = || format!("the result {}", self.describe(id));
                Ok(Backing {
                    buffer: allocate(&self.gpu, bytes, slot.extra_usages, what)?,
                    offset: 0,
                })
            }
        }
    }

    fn export(&mut self, owner: &Arc<()>, id: HandleId, resource: impl FnOnce() -> Resource) {
        if self.slots.contains_key(&id) {
            return;
        }
        self.slots.insert(id, Slot { name: None, resource: resource(), suspects: Vec::new() });
        let owner = Arc::downgrade(owner);
        match self.exports.iter_mut().find(|(known, _)| Weak::ptr_eq(known, &owner)) {
            Some((_, ids)) => ids.push(id),
            None => self.exports.push((owner, vec![id])),
        }
    }

    /// Whether `id` is the result of a plan that has been dropped since the last sweep.
    pub(super) fn has_ended(&self, id: HandleId) -> bool {
        self.exports.iter().any(|(owner, ids)| owner.strong_count() == 0 && ids.contains(&id))
    }

    /// Frees the results of dropped plans.
    pub(crate) fn sweep(&mut self) {
        let ended: Vec<_> =
            self.exports.extract_if(.., |(owner, _)| owner.strong_count() == 0).collect();
        ended.into_iter().flat_map(|(_, ids)| ids).for_each(|id| self.remove(id));
    }
}
