//! Geometric growth: a buffer that has to grow gets more room than it needs, so that it seldom does.
//!
//! A plan may be unable to use that spare room, because a transient of wider items that follows the
//! buffer's capacity would pass a limit of the device. The buffer then gives the room up again.

use super::{AssumedSizes, BufferKind, GBufferRegion, SlotContents, Storage};
use crate::base::error::{Error, Result};
use crate::base::handle::HandleId;
use crate::device::Gpu;

/// The bytes to give a buffer of items of `stride` that `had` too few for the bytes `needed`. That is
/// twice what it had, within the device's limits, and at least what is needed.
pub(crate) fn doubled(gpu: &Gpu, had: u64, needed: u64, stride: u32) -> u64 {
    if needed <= had {
        return needed;
    }
    let bytes = had.saturating_mul(2).min(most_room(gpu, needed));
    needed.max(bytes - bytes % u64::from(stride))
}

/// The size of a wgpu buffer that replaces a smaller one, and must hold the bytes `needed`. The
/// margin lets scratch and results follow an import that grows a little in each frame. It is less than
/// [`doubled`] gives, so the two never add up.
pub(crate) fn with_margin(gpu: &Gpu, replaced: &wgpu::Buffer, needed: u64) -> u64 {
    let bytes = (replaced.size() + replaced.size() / 2).min(most_room(gpu, needed));
    needed.max(bytes - bytes % wgpu::COPY_BUFFER_ALIGNMENT)
}

/// Spare room never takes a buffer past the size of a binding, which only some nodes can do without.
fn most_room(gpu: &Gpu, needed: u64) -> u64 {
    let binding = gpu.largest_binding();
    if needed <= binding { binding } else { gpu.limits().max_buffer_size }
}

impl GBufferRegion {
    /// The bytes to which `id` should grow if it has fewer than those `needed`.
    pub(crate) fn bytes_to_grow_to(&self, id: HandleId, needed: u64) -> Result<u64> {
        let slot = self.buffer_slot(id)?;
        Ok(match slot.shape.kind {
            BufferKind::Imported | BufferKind::Exported => needed,
            _ if slot.grows_exactly => needed,
            _ => doubled(&self.gpu, slot.shape.bytes(), needed, slot.shape.stride),
        })
    }

    /// Raises the capacity of `id` geometrically if it has fewer bytes than those `needed`.
    pub(super) fn make_room_for(&mut self, id: HandleId, needed: u64) -> Result<()> {
        let wanted = self.bytes_to_grow_to(id, needed)?;
        match self.reserve_bytes(id, needed, wanted) {
            // The device may still have memory for less.
            Err(Error::Device { .. }) if wanted > needed => self.reserve_bytes(id, needed, needed),
            outcome => outcome,
        }
    }

    /// The capacities that the buffers with spare room would have without it.
    pub(crate) fn sizes_without_spare_room(&self) -> AssumedSizes {
        let mut sizes = AssumedSizes::default();
        for (&id, slot) in &self.slots {
            if let SlotContents::Buffer(buffer) = &slot.contents
                && matches!(buffer.shape.kind, BufferKind::Owned | BufferKind::Transient { .. })
                && buffer.asked_capacity < buffer.shape.capacity
            {
                sizes.set_capacity(id, buffer.asked_capacity);
            }
        }
        sizes
    }

    /// Takes `id` back to the capacity that was asked for, and lets it grow exactly from now on. It
    /// stays in its wgpu buffer, because an encoder that writes it may be open.
    pub(crate) fn give_up_spare_room(&mut self, id: HandleId) -> Result<()> {
        let counter = self.lasting_counter(id)?;
        let slot = self.buffer_slot_mut(id)?;
        slot.grows_exactly = true;
        slot.shape.set_capacity(slot.asked_capacity);
        if let Storage::Own(own) = &mut slot.storage {
            own.bytes = slot.shape.bytes();
        }
        self.fit_views(id)?;
        counter.map_or(Ok(()), |counter| self.taint_if_overflowed(id, &counter))
    }
}
