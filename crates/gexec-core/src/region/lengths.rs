//! Lengths, on the host and in counters.

use super::{Backing, BufferKind, GBufferRegion};
use crate::element::{GStruct, stride_of};
use crate::error::{Error, Result};
use crate::handle::{GBuffer, HandleId};

impl GBufferRegion {
    /// The length of `buffer` if the host knows it, and `None` if it lives on the GPU: see
    /// [`read_len`](Self::read_len).
    pub fn len<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Option<usize>> {
        let slot = self.buffer_slot(buffer.id)?;
        let bytes = slot.length.saturating_mul(slot.shape.stride.into());
        Ok(slot.shape.counter.is_none().then_some((bytes / u64::from(stride_of::<T>())) as usize))
    }

    /// Sets the length, and raises the capacity if it must. No item is changed: those that come
    /// into the length hold what they last held, or zero.
    pub fn set_len<T: GStruct>(&mut self, buffer: GBuffer<T>, len: usize) -> Result<()> {
        let items = self.own_items(buffer, len)?;
        let counter = self.counter_place(buffer.id, wgpu::BufferUsages::COPY_DST)?;
        self.reserve(buffer, len)?;
        if let Some(counter) = counter {
            let mut encoder = self.gpu.encoder("gexec set_len");
            self.encode_count(&mut encoder, &counter, items)?;
            self.gpu.submit("setting a length", encoder)?;
        }
        self.note_length(buffer.id, items, None)
    }

    /// The host has set the length, so that is sound, and so is a buffer that it emptied.
    pub(super) fn note_length(
        &mut self,
        id: HandleId,
        items: u64,
        encoder: Option<&wgpu::CommandEncoder>,
    ) -> Result<()> {
        let slot = self.buffer_slot_mut(id)?;
        slot.length = items;
        let counter = slot.shape.counter.map(|(counter, _)| counter);
        let mut sound = counter.into_iter().chain((items == 0).then_some(id));
        sound.try_for_each(|id| self.forget_faults(id, encoder))
    }

    /// Makes `counter[word]` the length of `buffer` from now on. Programs change it with their
    /// own atomics, or with `buffer_push` and `buffer_set_len`. It can be part of draw arguments:
    /// a run leaves it no larger than the capacity.
    pub fn set_counter<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        counter: GBuffer<u32>,
        word: usize,
    ) -> Result<()> {
        let (shape, words) = (&self.buffer_slot(buffer.id)?.shape, self.capacity(counter)?);
        let is_exported =
            |id| Ok::<_, Error>(self.buffer_slot(id)?.shape.kind == BufferKind::Exported);
        let problem = if word >= words || u32::try_from(word).is_err() {
            format!("its counter has {words} words, so there is no word {word}")
        } else if buffer.id == counter.id {
            "a buffer cannot hold its own length; use a second buffer".to_owned()
        } else if is_exported(buffer.id)? {
            "it is a plan's result, and that plan sets its length".to_owned()
        } else if shape.stride != stride_of::<T>() {
            "a counter counts the items that the buffer was made with, not a cast".to_owned()
        } else {
            self.detach_counter(buffer.id);
            self.attach_counter(buffer.id, counter.id, word as u32)?;
            return Ok(());
        };
        Err(Error::invalid(self.describe(buffer.id), problem))
    }

    pub(crate) fn attach_counter(
        &mut self,
        id: HandleId,
        counter: HandleId,
        word: u32,
    ) -> Result<()> {
        // A result in this list would change the shape that its own plan was lowered for.
        if self.buffer_slot(id)?.shape.kind != BufferKind::Exported {
            self.buffer_slot_mut(counter)?.shape.counts.push(id);
        }
        self.buffer_slot_mut(id)?.shape.counter = Some((counter, word));
        self.epoch += 1;
        Ok(())
    }

    pub(super) fn detach_counter(&mut self, id: HandleId) {
        let Some(super::Resource::Buffer(slot)) =
            self.slots.get_mut(&id).map(|slot| &mut slot.resource)
        else {
            return;
        };
        if let Some((counter, _)) = slot.shape.counter.take()
            && let Ok(counter_slot) = self.buffer_slot_mut(counter)
        {
            counter_slot.shape.counts.retain(|&counted| counted != id);
            if counter_slot.shape.kind == BufferKind::Counter
                && counter_slot.shape.counts.is_empty()
            {
                self.remove(counter);
            }
        }
    }

    /// `len` items of a possibly cast handle, in the items that its buffer was made with.
    pub(super) fn own_items<T: GStruct>(&self, buffer: GBuffer<T>, len: usize) -> Result<u64> {
        let shape = &self.buffer_slot(buffer.id)?.shape;
        let bytes = u128::from(stride_of::<T>()) * len as u128;
        if !bytes.is_multiple_of(shape.stride.into()) {
            let problem = format!("{bytes} bytes are not whole items of {} bytes", shape.stride);
            return Err(Error::invalid(self.describe(buffer.id), problem));
        }
        Ok(u64::try_from(bytes / u128::from(shape.stride)).unwrap_or(u64::MAX))
    }

    /// Where the length of `id` lives, if that is on the GPU.
    pub(super) fn counter_place(
        &self,
        id: HandleId,
        usage: wgpu::BufferUsages,
    ) -> Result<Option<Backing>> {
        let Some((counter, word)) = self.buffer_slot(id)?.shape.counter else { return Ok(None) };
        self.find(counter, || format!("the counter of {}", self.describe(id)))?;
        if self.buffer_slot(counter)?.shape.bytes() / 4 <= word.into() {
            return Err(Error::invalid(
                self.describe(id),
                format!("its counter has no word {word}"),
            ));
        }
        let Backing { buffer, offset } = self.backing_with(counter, usage)?.clone();
        Ok(Some(Backing { buffer, offset: offset + 4 * u64::from(word) }))
    }

    pub(super) fn encode_count(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        counter: &Backing,
        items: u64,
    ) -> Result<()> {
        let count = u32::try_from(items).unwrap_or(u32::MAX);
        self.gpu.staging().upload(&self.gpu, encoder, &count.to_le_bytes(), counter)
    }
}
