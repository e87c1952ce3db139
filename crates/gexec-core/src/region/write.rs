//! From the host into buffers.

use wgpu::BufferUsages;

use super::taint::Spans;
use super::{BufferKind, GBufferRegion};
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, HandleId};
use crate::device::{Backing, CHUNK_BYTES, Signal};

impl GBufferRegion {
    /// Replaces the contents and the length of `buffer`, and raises its capacity if it must.
    ///
    /// The capacity then at least doubles, as far as the device allows, so data that grows steadily
    /// seldom moves. For an exact capacity, [`reserve`](Self::reserve) first.
    pub fn write<T: GStruct>(&mut self, buffer: GBuffer<T>, data: &[T]) -> Result<()> {
        self.writable(buffer.id)?;
        let mut fresh = self.submit_length(buffer, data.len())?;
        self.submit_items(buffer, 0, data)?;
        self.add_replaced(&mut fresh, buffer.id, bytemuck::cast_slice(data))?;
        fresh.clean(&self.gpu, None)
    }

    /// Like [`write`](Self::write), recorded into `encoder`. `data` must fit the capacity. A
    /// host-known length changes at once, and changes back if `encoder` is dropped.
    pub fn encode_write<T: GStruct>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
        data: &[T],
    ) -> Result<()> {
        let items = self.own_items(buffer, data.len())?;
        let counter = self.counter_place(buffer.id, BufferUsages::COPY_DST)?;
        let place = self.place_of(buffer, 0, data.len())?;
        self.gpu.staging().upload(&self.gpu, encoder, bytemuck::cast_slice(data), &place)?;
        if let Some(counter) = counter {
            self.encode_count(encoder, &counter, items)?;
        }
        let slot = self.buffer_slot_mut(buffer.id)?;
        slot.length.set(items, Some(&Signal::after(encoder)));
        slot.note_asked(items);
        let mut fresh = self.after_new_length(buffer.id, items)?;
        self.add_replaced(&mut fresh, buffer.id, bytemuck::cast_slice(data))?;
        fresh.clean(&self.gpu, Some(encoder))
    }

    /// Sets the length, and raises the capacity if it must, as [`write`](Self::write) does. No item is
    /// changed: those that come into the length hold what they last held, or zero.
    pub fn set_len<T: GStruct>(&mut self, buffer: GBuffer<T>, len: usize) -> Result<()> {
        self.submit_length(buffer, len)?.clean(&self.gpu, None)
    }

    /// Replaces the items from `start` on, within the capacity. The length stays.
    pub fn write_at<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        start: usize,
        data: &[T],
    ) -> Result<()> {
        self.submit_items(buffer, start, data)?;
        let mut fresh = Spans::default();
        self.add_written(
            &mut fresh,
            buffer.id,
            (start * size_of::<T>()) as u64,
            bytemuck::cast_slice(data),
        )?;
        fresh.clean(&self.gpu, None)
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
        let mut fresh = Spans::default();
        self.add_written(
            &mut fresh,
            buffer.id,
            (start * size_of::<T>()) as u64,
            bytemuck::cast_slice(data),
        )?;
        fresh.clean(&self.gpu, Some(encoder))
    }

    fn submit_items<T: GStruct>(&self, buffer: GBuffer<T>, start: usize, data: &[T]) -> Result<()> {
        let mut place = self.place_of(buffer, start, data.len())?;
        // A submit for each chunk lets the GPU copy one while the host fills the next.
        for chunk in bytemuck::cast_slice::<T, u8>(data).chunks(CHUNK_BYTES) {
            let mut encoder = self.gpu.encoder("gexec write");
            self.gpu.staging().upload(&self.gpu, &mut encoder, chunk, &place)?;
            self.gpu.submit("writing a buffer", encoder)?;
            place.offset += chunk.len() as u64;
        }
        Ok(())
    }

    /// Sets the length, and gives the spans whose taint that ends.
    fn submit_length<T: GStruct>(&mut self, buffer: GBuffer<T>, len: usize) -> Result<Spans> {
        let items = self.own_items(buffer, len)?;
        let counter = self.counter_place(buffer.id, BufferUsages::COPY_DST)?;
        self.make_room_for(buffer.id, (len as u64).saturating_mul(stride_of::<T>().into()))?;
        if let Some(counter) = counter {
            let mut encoder = self.gpu.encoder("gexec set_len");
            self.encode_count(&mut encoder, &counter, items)?;
            self.gpu.submit("setting a length", encoder)?;
        }
        self.buffer_slot_mut(buffer.id)?.length.set(items, None);
        self.after_new_length(buffer.id, items)
    }

    fn encode_count(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        counter: &Backing,
        items: u64,
    ) -> Result<()> {
        let count = u32::try_from(items).unwrap_or(u32::MAX);
        self.gpu.staging().upload(&self.gpu, encoder, &count.to_le_bytes(), counter)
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

    /// The spans whose taint ends when the host sets the length of `id`: its counter, and the items
    /// of each buffer that this empties.
    fn after_new_length(&self, id: HandleId, items: u64) -> Result<Spans> {
        let mut spans = Spans::default();
        if let Some((counter, word)) = self.buffer_slot(id)?.shape.counter {
            let count = u32::try_from(items).unwrap_or(u32::MAX);
            self.add_written(&mut spans, counter, 4 * u64::from(word), &count.to_le_bytes())?;
        }
        if items == 0 {
            spans.add_all(self, id)?;
        }
        Ok(spans)
    }

    /// Adds the spans whose taint ends when `data` becomes all the items of `id`.
    fn add_replaced(&self, spans: &mut Spans, id: HandleId, data: &[u8]) -> Result<()> {
        // The host does not learn a length on the GPU, so a counted buffer is clean only as a whole.
        if self.buffer_slot(id)?.shape.counter.is_some() {
            spans.add_all(self, id)?;
        }
        spans.add_all_after_growth(self, id)?;
        self.add_written(spans, id, 0, data)
    }

    /// Adds the bytes of `id` from `start` on that `data` replaces, and each buffer whose counter it
    /// sets to zero.
    fn add_written(&self, spans: &mut Spans, id: HandleId, start: u64, data: &[u8]) -> Result<()> {
        let written = start..start + data.len() as u64;
        for &counted in &self.buffer_slot(id)?.shape.counts {
            let at =
                self.buffer_slot(counted)?.shape.counter.map_or(0, |(_, word)| 4 * u64::from(word));
            if written.contains(&at) && data[(at - start) as usize..].starts_with(&[0; 4]) {
                spans.add_all(self, counted)?;
            }
        }
        spans.add(self, id, written)
    }
}
