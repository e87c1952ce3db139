//! The results of plans, which live in the region for as long as their plan does.

use std::sync::{Arc, Mutex, Weak};

use super::{BufferKind, BufferShape, BufferSlot, GBufferRegion, Slot, SlotContents, Storage};
use crate::base::error::Result;
use crate::base::handle::HandleId;
use crate::base::sync::lock;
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
    /// In `bytes` of its own. A larger buffer that it has already is kept if `keeps_room`.
    Own { bytes: u64, keeps_room: bool },
    /// In the storage of another handle.
    Of(HandleId),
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
    ) -> Result<()> {
        let (id, shape) = (lease.id, BufferShape::new(BufferKind::Exported, capacity, stride));
        self.export(lease, || SlotContents::Buffer(BufferSlot::new(shape, Storage::Absent)));
        self.leave_owner(id);
        match storage {
            ResultStorage::Own { bytes, keeps_room } => self.make_room(id, bytes, keeps_room)?,
            ResultStorage::Of(owner) => {
                self.buffer_slot_mut(owner)?.views.insert(id);
                self.buffer_slot_mut(id)?.storage = Storage::Of { owner, capacity };
            }
        }
        let can_be_copied = self.backing(id)?.buffer.usage().contains(wgpu::BufferUsages::COPY_SRC);
        let shape = &mut self.buffer_slot_mut(id)?.shape;
        shape.set_capacity(capacity);
        (shape.stride, shape.can_be_copied) = (stride, can_be_copied);
        self.detach_counter(id);
        self.fit_views(id)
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
        self.make_room(id, self.buffer_slot(id)?.shape.bytes(), true)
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

    fn make_room(&mut self, id: HandleId, bytes: u64, keeps_room: bool) -> Result<()> {
        let slot = self.buffer_slot_mut(id)?;
        if let Storage::Own(own) = &mut slot.storage {
            let size = own.backing.buffer.size();
            if size == bytes.max(16) || (keeps_room && size >= bytes) {
                own.bytes = bytes;
                return Ok(());
            }
        }
        let usages = slot.extra_usages;
        self.reallocate(id, bytes, usages)
    }

    fn export(&mut self, lease: &Arc<Lease>, contents: impl FnOnce() -> SlotContents) -> &mut Slot {
        let new = || Slot { lease: Some(Arc::downgrade(lease)), ..Slot::new(contents()) };
        self.slots.entry(lease.id).or_insert_with(new)
    }
}
