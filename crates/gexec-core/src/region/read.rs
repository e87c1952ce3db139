//! From buffers to the host.

use std::ops::RangeBounds;

use wgpu::BufferUsages;

use super::imports::resolve_range;
use super::{Backing, GBufferRegion, Resource};
use crate::element::{GStruct, stride_of};
use crate::error::{Error, Result};
use crate::handle::{GBuffer, HandleId};
use crate::runtime::{Download, Readback};

/// A length that is known now, or is on its way from the GPU.
struct Length {
    counter: Option<Download>,
    known: u64,
    capacity: u64,
    stride: u64,
}

impl Length {
    /// As the counter has it, which may be more than the capacity.
    fn items(&self) -> Result<u64> {
        let Some(counter) = &self.counter else { return Ok(self.known) };
        Ok(counter.to_vec::<u32>(1)?[0].into())
    }

    fn of<T>(&self, items: u64) -> usize {
        (items.min(self.capacity) * self.stride / u64::from(stride_of::<T>())) as usize
    }
}

impl GBufferRegion {
    /// The items within the length of `buffer`, after all work submitted so far.
    ///
    /// The result is [`Error::Overflow`] if this buffer overflowed, or was computed from one that
    /// did. A length on the GPU is not known in time, so the whole capacity is copied: use
    /// [`read_len`](Self::read_len) and [`read_range`](Self::read_range) where that is too much.
    pub fn read<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Readback<Vec<T>>> {
        self.submitted(|encoder| self.encode_read(encoder, buffer))
    }

    /// Like [`read`](Self::read), recorded into `encoder`. It arrives after that is submitted.
    pub fn encode_read<T: GStruct>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
    ) -> Result<Readback<Vec<T>>> {
        let name = self.slot(buffer.id)?.name.as_deref().map(str::to_owned);
        let name = name.unwrap_or_else(|| format!("{buffer:?}"));
        let readback = self.encode_items(encoder, buffer, Some(name))?;
        self.unless_faulty(buffer.id, readback)
    }

    /// Like [`read`](Self::read), but gives what is there after an overflow too.
    pub fn read_truncated<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Readback<Vec<T>>> {
        self.submitted(|encoder| self.encode_items(encoder, buffer, None))
    }

    /// The items in `range`, whatever the length. An open end is the capacity.
    pub fn read_range<T: GStruct>(
        &self,
        buffer: GBuffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Readback<Vec<T>>> {
        self.submitted(|encoder| self.encode_read_range(encoder, buffer, range))
    }

    /// Like [`read_range`](Self::read_range), recorded into `encoder`.
    pub fn encode_read_range<T: GStruct>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Readback<Vec<T>>> {
        let capacity = self.capacity(buffer)? as u64;
        let (start, end) = resolve_range(&range, capacity, |&at| at as u64);
        if start > end || end > capacity {
            let problem = format!("items {start}..{end} are not within its capacity of {capacity}");
            return Err(Error::invalid(self.describe(buffer.id), problem));
        }
        let stride = u64::from(stride_of::<T>());
        let mut place = self.backing_with(buffer.id, BufferUsages::COPY_SRC)?.clone();
        place.offset += start * stride;
        let items = self.download(encoder, &place, (end - start) * stride)?;
        let len = (end - start) as usize;
        let readback = Readback::new(&self.gpu, items.signals(), move || items.to_vec(len));
        self.unless_faulty(buffer.id, readback)
    }

    /// The length of `buffer`, wherever it lives. After an overflow it is the capacity.
    pub fn read_len<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Readback<usize>> {
        self.submitted(|encoder| self.encode_read_len(encoder, buffer))
    }

    /// Like [`read_len`](Self::read_len), recorded into `encoder`.
    pub fn encode_read_len<T: GStruct>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
    ) -> Result<Readback<usize>> {
        let length = self.encode_length(encoder, buffer.id)?;
        let signals = length.counter.iter().flat_map(Download::signals).collect();
        Ok(Readback::new(&self.gpu, signals, move || Ok(length.of::<T>(length.items()?))))
    }

    /// A counter past the capacity is an error of the buffer called `strict`, if that is given.
    fn encode_items<T: GStruct>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
        strict: Option<String>,
    ) -> Result<Readback<Vec<T>>> {
        let place = self.backing_with(buffer.id, BufferUsages::COPY_SRC)?;
        let length = self.encode_length(encoder, buffer.id)?;
        let most = if length.counter.is_some() { length.capacity } else { length.known };
        let items = self.download(encoder, place, most * length.stride)?;
        let signals = length.counter.iter().chain([&items]).flat_map(Download::signals).collect();
        Ok(Readback::new(&self.gpu, signals, move || {
            let count = length.items()?;
            if let Some(buffer) = strict.filter(|_| count > length.capacity) {
                let (needed, capacity) = (count as usize, length.capacity as usize);
                return Err(Error::Overflow { buffer, needed, capacity });
            }
            items.to_vec(length.of::<T>(count))
        }))
    }

    fn encode_length(&self, encoder: &mut wgpu::CommandEncoder, id: HandleId) -> Result<Length> {
        let slot = self.buffer_slot(id)?;
        let place = self.counter_place(id, BufferUsages::COPY_SRC)?;
        Ok(Length {
            counter: place.map(|place| self.download(encoder, &place, 4)).transpose()?,
            known: slot.length,
            capacity: slot.shape.capacity,
            stride: slot.shape.stride.into(),
        })
    }

    fn download(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        from: &Backing,
        bytes: u64,
    ) -> Result<Download> {
        self.gpu.staging().download(&self.gpu, encoder, from, bytes)
    }

    pub(super) fn unless_faulty<T: 'static>(
        &self,
        id: HandleId,
        readback: Readback<T>,
    ) -> Result<Readback<T>> {
        let slot = self.slot(id)?;
        // A length can be spoiled while no item is written.
        let counter = match &slot.resource {
            Resource::Buffer(buffer) => buffer.shape.counter,
            _ => None,
        };
        let counter = counter.and_then(|(counter, _)| self.slots.get(&counter));
        let suspects = [slot].into_iter().chain(counter).flat_map(|slot| &slot.suspects);
        Ok(readback.unless_faulty(suspects.cloned().collect()))
    }

    pub(super) fn submitted<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<Readback<T>>,
    ) -> Result<Readback<T>> {
        let mut encoder = self.gpu.encoder("gexec read");
        let readback = record(&mut encoder)?;
        Ok(readback.submitted(self.gpu.submit("reading back", encoder)?))
    }
}
