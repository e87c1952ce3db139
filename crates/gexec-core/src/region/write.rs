//! From the host into buffers.

use std::ops::Range;

use wgpu::BufferUsages;

use super::{Backing, BufferKind, GBufferRegion};
use crate::element::{GStruct, stride_of};
use crate::error::{Error, Result};
use crate::handle::{GBuffer, HandleId};
use crate::runtime::{CHUNK_BYTES, Suspect};

impl GBufferRegion {
    /// Replaces the contents and the length of `buffer`, and raises its capacity if it must.
    pub fn write<T: GStruct>(&mut self, buffer: GBuffer<T>, data: &[T]) -> Result<()> {
        self.writable(buffer.id)?;
        self.set_len(buffer, data.len())?;
        self.write_at(buffer, 0, data)?;
        self.forget_faults(buffer.id, None)
    }

    /// Like [`write`](Self::write), recorded into `encoder`. `data` must fit the capacity. A
    /// host-known length changes at once.
    pub fn encode_write<T: GStruct>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
        data: &[T],
    ) -> Result<()> {
        let items = self.own_items(buffer, data.len())?;
        let counter = self.counter_place(buffer.id, BufferUsages::COPY_DST)?;
        self.encode_write_at(encoder, buffer, 0, data)?;
        if let Some(counter) = counter {
            self.encode_count(encoder, &counter, items)?;
        }
        self.note_length(buffer.id, items, Some(encoder))?;
        self.forget_faults(buffer.id, Some(encoder))
    }

    /// Replaces the items from `start` on, within the capacity. The length stays.
    pub fn write_at<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        start: usize,
        data: &[T],
    ) -> Result<()> {
        let mut place = self.place_of(buffer, start, data.len())?;
        // A submit for each chunk lets the GPU copy one while the host fills the next.
        for chunk in bytemuck::cast_slice::<T, u8>(data).chunks(CHUNK_BYTES) {
            let mut encoder = self.gpu.encoder("gexec write");
            self.gpu.staging().upload(&self.gpu, &mut encoder, chunk, &place)?;
            self.gpu.submit("writing a buffer", encoder)?;
            place.offset += chunk.len() as u64;
        }
        self.note_write(buffer, start..start + data.len(), None)
    }

    /// Like [`write_at`](Self::write_at), recorded into `encoder`.
    pub fn encode_write_at<T: GStruct>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
        start: usize,
        data: &[T],
    ) -> Result<()> {
        let place = self.place_of(buffer, start, data.len())?;
        self.gpu.staging().upload(&self.gpu, encoder, bytemuck::cast_slice(data), &place)?;
        self.note_write(buffer, start..start + data.len(), Some(encoder))
    }

    fn writable(&self, id: HandleId) -> Result<&Backing> {
        if let BufferKind::Transient { .. } = self.buffer_slot(id)?.shape.kind {
            let problem = "a transient starts afresh in every run; write to a `buffer` instead";
            return Err(Error::invalid(self.describe(id), problem));
        }
        self.backing_with(id, BufferUsages::COPY_DST)
    }

    fn place_of<T: GStruct>(
        &self,
        buffer: GBuffer<T>,
        start: usize,
        len: usize,
    ) -> Result<Backing> {
        let (mut place, capacity) = (self.writable(buffer.id)?.clone(), self.capacity(buffer)?);
        if start.saturating_add(len) > capacity {
            let problem = format!(
                "{len} items from {start} on pass its capacity of {capacity}; `reserve` first"
            );
            return Err(Error::invalid(self.describe(buffer.id), problem));
        }
        place.offset += start as u64 * u64::from(stride_of::<T>());
        Ok(place)
    }

    /// Writing all items, or resetting a counter among other words, starts afresh.
    fn note_write<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        items: Range<usize>,
        encoder: Option<&wgpu::CommandEncoder>,
    ) -> Result<()> {
        let holds_counters = !self.buffer_slot(buffer.id)?.shape.counts.is_empty();
        let all = self.len(buffer)?.unwrap_or(self.capacity(buffer)?);
        if holds_counters || (items.start == 0 && items.end >= all) {
            self.forget_faults(buffer.id, encoder)?;
        }
        Ok(())
    }

    /// New contents owe nothing to an earlier overflow, once their `encoder`, if any, has run.
    pub(super) fn forget_faults(
        &mut self,
        id: HandleId,
        encoder: Option<&wgpu::CommandEncoder>,
    ) -> Result<()> {
        let suspects = &mut self.slot_mut(id)?.suspects;
        match encoder {
            Some(encoder) => Suspect::replace_in(encoder, suspects),
            None => suspects.clear(),
        }
        Ok(())
    }
}
