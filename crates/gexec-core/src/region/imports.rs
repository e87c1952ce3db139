//! Buffers that the application owns.

use std::ops::{Bound, RangeBounds};

use super::{
    Allocation, BufferKind, BufferShape, BufferSlot, GBufferRegion, HostLength, REMEMBERED_IMPORTS,
    SlotContents, Storage,
};
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, HandleId};
use crate::device::Backing;
use crate::device::taint::Memory;

impl GBufferRegion {
    /// Uses a range of the application's `buffer`, in bytes: `..` for all of it. The length is
    /// the whole items in that range.
    ///
    /// It must be of this device and have the usage `STORAGE`; reading it needs `COPY_SRC`, and
    /// writing it `COPY_DST`. gexec cannot tell when it has been destroyed or is mapped: `run`
    /// then fails, and with `encode` wgpu reports it when the encoder is finished.
    pub fn import<T: GStruct>(
        &mut self,
        buffer: &wgpu::Buffer,
        bytes: impl RangeBounds<u64>,
    ) -> Result<GBuffer<T>> {
        let (imported, stride) = (self.checked_import(buffer, bytes)?, stride_of::<T>());
        let mut shape =
            BufferShape::new(BufferKind::Imported, imported.bytes / u64::from(stride), stride);
        shape.can_be_copied = buffer.usage().contains(wgpu::BufferUsages::COPY_SRC);
        let slot = BufferSlot::new(shape, Storage::Own(imported));
        Ok(GBuffer::new(self.insert(SlotContents::Buffer(slot))))
    }

    /// Points an imported handle at another buffer or range. Plans keep their bind groups for the
    /// last 16 changes, and what they planned for the last four sizes. So a ring of buffers allocates
    /// nothing after its first turn.
    pub fn reimport<T: GStruct>(
        &mut self,
        handle: GBuffer<T>,
        buffer: &wgpu::Buffer,
        bytes: impl RangeBounds<u64>,
    ) -> Result<()> {
        if self.buffer_slot(handle.id)?.shape.kind != BufferKind::Imported {
            let problem = "`reimport` needs a handle from `import`";
            return Err(Error::invalid(self.describe(handle.id), problem));
        }
        let imported = self.checked_import(buffer, bytes)?;
        self.remember_import(handle.id, self.allocation(handle.id)?.memory.clone())?;
        let slot = self.buffer_slot_mut(handle.id)?;
        slot.shape.set_capacity(imported.bytes / u64::from(slot.shape.stride));
        slot.shape.can_be_copied = buffer.usage().contains(wgpu::BufferUsages::COPY_SRC);
        slot.length = HostLength::new(slot.shape.capacity);
        slot.storage = Storage::Own(imported);
        self.fit_views(handle.id)
    }

    /// Keeps the taint of `memory`, which `id` is about to let go, in case it is imported again.
    pub(super) fn remember_import(&mut self, id: HandleId, memory: Memory) -> Result<()> {
        let earlier = &mut self.slot_mut(id)?.earlier_imports;
        earlier.retain(|other| other.resource() != memory.resource());
        earlier.push(memory);
        earlier.retain(|memory| memory.taint().may_have_marks());
        earlier.drain(..earlier.len().saturating_sub(REMEMBERED_IMPORTS));
        Ok(())
    }

    fn checked_import(
        &self,
        buffer: &wgpu::Buffer,
        bytes: impl RangeBounds<u64>,
    ) -> Result<Allocation> {
        let (start, end) = resolve_range(&bytes, buffer.size(), |&at| at);
        let alignment = self.gpu.limits().min_storage_buffer_offset_alignment;
        let problem = if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            format!("the buffer has the usages {:?}; create it with STORAGE", buffer.usage())
        } else if start > end || end > buffer.size() {
            format!("bytes {start}..{end} are not within the buffer's {}", buffer.size())
        } else if !start.is_multiple_of(alignment.into()) {
            format!("the range starts at byte {start}; this device needs a multiple of {alignment}")
        } else {
            let backing = Backing { buffer: buffer.clone(), offset: start };
            return Ok(Allocation::new(&self.gpu, backing, end - start));
        };
        Err(Error::invalid("import", problem))
    }
}

/// The start and end of `range`, where an open end is `len`.
pub(super) fn resolve_range<N>(
    range: &impl RangeBounds<N>,
    len: u64,
    widen: fn(&N) -> u64,
) -> (u64, u64) {
    let start = match range.start_bound().map(widen) {
        Bound::Included(at) => at,
        Bound::Excluded(at) => at.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound().map(widen) {
        Bound::Included(at) => at.saturating_add(1),
        Bound::Excluded(at) => at,
        Bound::Unbounded => len,
    };
    (start, end)
}
