//! The results of plans, which live in the region for as long as their plan does.

use std::sync::{Arc, Mutex, Weak};

use super::{BufferKind, BufferShape, BufferSlot, GBufferRegion, Slot, SlotContents, Storage};
use super::{TextureSlot, allocate_texture, with_margin};
use crate::base::error::Result;
use crate::base::handle::HandleId;
use crate::base::sync::lock;
use crate::base::texture::{TextureDesc, TextureType};
use crate::device::Signal;

/// A plan's hold on one handle of its result. The region frees the handle once this is dropped.
#[derive(Debug)]
pub(crate) struct Lease {
    pub(crate) id: HandleId,
    /// The region's list of the results that it has yet to free.
    ended: Weak<Mutex<Vec<HandleId>>>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(ended) = self.ended.upgrade() {
            lock(&ended).push(self.id);
        }
    }
}

/// Where the items of a result are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ResultStorage {
    /// In this many bytes of its own.
    Own(u64),
    /// In the storage of another handle.
    Of(HandleId),
}

/// What becomes of a result that has more room than its plan now needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shrinking {
    /// A run is sure to replace its items. Otherwise its capacity stays large enough for them.
    pub(crate) drops_items: bool,
    /// It moves to a smaller wgpu buffer. Otherwise it stays where it is.
    pub(crate) frees_room: bool,
}

impl GBufferRegion {
    pub(crate) fn lease(&self, id: HandleId) -> Arc<Lease> {
        Arc::new(Lease { id, ended: Arc::downgrade(&self.ended_results) })
    }

    /// Makes or updates a buffer of a result, and leaves it without a counter. Its contents stay.
    pub(crate) fn export_buffer(
        &mut self,
        lease: &Arc<Lease>,
        capacity: u64,
        stride: u32,
        storage: ResultStorage,
        shrinking: Shrinking,
    ) -> Result<()> {
        let (id, shape) = (lease.id, BufferShape::new(BufferKind::Exported, capacity, stride));
        self.export(lease, || SlotContents::Buffer(BufferSlot::new(shape, Storage::Absent)));
        let slot = self.buffer_slot(id)?;
        let (had, is_counted) = (slot.shape.capacity, slot.shape.counter.is_some());
        // Only the GPU knows whether a counted result fits less room. If not, it has overflowed.
        let may_overflow = is_counted && shrinking.frees_room && capacity < had;
        let counter = if may_overflow { self.lasting_counter(id)? } else { None };
        let capacity = capacity.max(match is_counted {
            _ if shrinking.drops_items || may_overflow || slot.shape.stride != stride => 0,
            true => had,
            false => slot.length.most().min(had),
        });
        self.leave_owner(id);
        let owner = match storage {
            ResultStorage::Own(bytes) => {
                self.make_room(
                    id,
                    bytes.max(capacity.saturating_mul(stride.into())),
                    shrinking.frees_room,
                )?;
                id
            }
            ResultStorage::Of(owner) => {
                self.buffer_slot_mut(owner)?.views.insert(id);
                self.buffer_slot_mut(id)?.storage = Storage::Of { owner, capacity };
                owner
            }
        };
        let shape = &mut self.buffer_slot_mut(id)?.shape;
        shape.set_capacity(capacity);
        shape.stride = stride;
        self.fit_views(owner)?;
        counter.map_or(Ok(()), |counter| self.taint_if_overflowed(id, &counter))?;
        self.detach_counter(id);
        Ok(())
    }

    /// Makes or updates a texture of a result. Its texels stay unless its shape changes.
    pub(crate) fn export_texture(
        &mut self,
        lease: &Arc<Lease>,
        ty: TextureType,
        desc: &TextureDesc,
    ) -> Result<()> {
        if self.texture_slot(lease.id).is_ok_and(|slot| slot.desc() == *desc) {
            return Ok(());
        }
        let what = format!("the result {}", self.describe(lease.id));
        let texture = allocate_texture(&self.gpu, desc, &what)?;
        let contents = SlotContents::Texture(TextureSlot::new(&self.gpu, texture, ty, true));
        self.export(lease, || SlotContents::Uniform(Vec::new())).contents = contents;
        self.epoch += 1;
        Ok(())
    }

    pub(crate) fn export_uniform(&mut self, lease: &Arc<Lease>, bytes: &[u8]) {
        let slot = self.export(lease, || SlotContents::Uniform(Vec::new()));
        slot.contents = SlotContents::Uniform(bytes.to_vec());
    }

    /// Sets the host-known length of a result, unless `run` is given and then fails.
    pub(crate) fn set_result_length(
        &mut self,
        id: HandleId,
        length: u64,
        run: Option<&Arc<Signal>>,
    ) -> Result<()> {
        self.buffer_slot_mut(id).map(|slot| slot.length.set(length, run))
    }

    /// Gives storage to a transient that a result reaches.
    pub(crate) fn keep_transient(&mut self, id: HandleId) -> Result<()> {
        self.make_room(id, self.buffer_slot(id)?.shape.bytes(), false)
    }

    /// Frees the results of dropped plans.
    pub(crate) fn sweep(&mut self) {
        let ended = std::mem::take(&mut *lock(&self.ended_results));
        for id in ended {
            if self.slots.get(&id).is_some_and(Slot::has_ended) {
                self.remove(id);
            }
        }
    }

    fn make_room(&mut self, id: HandleId, bytes: u64, frees_room: bool) -> Result<()> {
        let slot = self.buffer_slot(id)?;
        let new_size = match &slot.storage {
            Storage::Own(own) => match own.backing.buffer.size() {
                size if frees_room => (size != bytes.max(16)).then_some(bytes),
                size => (size < bytes).then(|| with_margin(&self.gpu, &own.backing.buffer, bytes)),
            },
            _ => Some(bytes),
        };
        if let Some(size) = new_size {
            self.reallocate(id, size, slot.extra_usages)?;
        }
        if let Storage::Own(own) = &mut self.buffer_slot_mut(id)?.storage {
            if bytes > own.bytes {
                own.memory.taint().growth().note_growth();
            }
            own.bytes = bytes;
        }
        Ok(())
    }

    fn export(&mut self, lease: &Arc<Lease>, contents: impl FnOnce() -> SlotContents) -> &mut Slot {
        let new = || Slot { lease: Some(Arc::downgrade(lease)), ..Slot::new(contents()) };
        self.slots.entry(lease.id).or_insert_with(new)
    }
}
