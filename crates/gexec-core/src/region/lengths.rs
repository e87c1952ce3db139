//! Lengths, on the host and in counters.

use super::{BufferKind, GBufferRegion};
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, GLength, HandleId};
use crate::device::Backing;

impl GBufferRegion {
    /// The length of `buffer` if the host knows it, and `None` if it lives on the GPU: see
    /// [`read_len`](Self::read_len).
    pub fn len<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Option<usize>> {
        let slot = self.buffer_slot(buffer.id)?;
        let bytes = slot.len().saturating_mul(slot.shape.stride.into());
        Ok(slot.shape.counter.is_none().then_some((bytes / u64::from(stride_of::<T>())) as usize))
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
            let is_hidden = self.buffer_slot(counter.id)?.shape.kind == BufferKind::Counter;
            self.attach_counter(buffer.id, counter.id, word as u32, is_hidden)?;
            return Ok(());
        };
        Err(Error::invalid(self.describe(buffer.id), problem))
    }

    /// The length of `id`, if it is in a counter that may be past the capacity now.
    pub(crate) fn length_that_may_pass_capacity(&self, id: HandleId) -> Result<Option<GLength>> {
        let shape = &self.buffer_slot(id)?.shape;
        let has_lasting_counter =
            shape.counter.is_some_and(|(counter, _)| self.allocation(counter).is_ok());
        Ok((has_lasting_counter && shape.may_count_past_capacity)
            .then_some(GLength { id, stride: shape.stride }))
    }

    /// The application has no handle to a counter that `is_hidden`, so it cannot write it.
    pub(crate) fn attach_counter(
        &mut self,
        id: HandleId,
        counter: HandleId,
        word: u32,
        is_hidden: bool,
    ) -> Result<()> {
        // A result in this list would change the shape that its own plan was traced for.
        if self.buffer_slot(id)?.shape.kind != BufferKind::Exported {
            self.buffer_slot_mut(counter)?.shape.counts.push(id);
        }
        let shape = &mut self.buffer_slot_mut(id)?.shape;
        shape.counter = Some((counter, word));
        shape.may_count_past_capacity |= !is_hidden;
        self.epoch += 1;
        Ok(())
    }

    pub(super) fn detach_counter(&mut self, id: HandleId) {
        let Some(super::SlotContents::Buffer(slot)) =
            self.slots.get_mut(&id).map(|slot| &mut slot.contents)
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
}
