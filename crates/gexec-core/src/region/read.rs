//! From buffers to the host.

use std::ops::{Range, RangeBounds};

use wgpu::BufferUsages;

use super::GBufferRegion;
use super::imports::resolve_range;
use super::taint::Spans;
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, HandleId};
use crate::device::taint::Recording;
use crate::device::{Backing, Download, Readback};

/// A length that is known now, or is on its way from the GPU.
struct PendingLength {
    counter: Option<Download>,
    known: u64,
    capacity: u64,
    stride: u64,
}

impl PendingLength {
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
        self.submitted(|recording| self.record_read(recording, buffer))
    }

    /// Like [`read`](Self::read), recorded into `encoder`. It arrives after that is submitted.
    pub fn encode_read<T: GStruct>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
    ) -> Result<Readback<Vec<T>>> {
        self.record_read(&mut Recording::of_application(encoder), buffer)
    }

    /// Like [`read`](Self::read), but gives what is there after an overflow too.
    pub fn read_truncated<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Readback<Vec<T>>> {
        self.submitted(|recording| self.encode_items(recording.encoder, buffer, None))
    }

    /// The items in `range`, whatever the length. An open end is the capacity.
    pub fn read_range<T: GStruct>(
        &self,
        buffer: GBuffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Readback<Vec<T>>> {
        self.submitted(|recording| self.record_read_range(recording, buffer, range))
    }

    /// Like [`read_range`](Self::read_range), recorded into `encoder`.
    pub fn encode_read_range<T: GStruct>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: GBuffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Readback<Vec<T>>> {
        self.record_read_range(&mut Recording::of_application(encoder), buffer, range)
    }

    /// The length of `buffer`, wherever it lives. After an overflow it is the capacity.
    pub fn read_len<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<Readback<usize>> {
        self.submitted(|recording| self.encode_read_len(recording.encoder, buffer))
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

    fn record_read<T: GStruct>(
        &self,
        recording: &mut Recording<'_>,
        buffer: GBuffer<T>,
    ) -> Result<Readback<Vec<T>>> {
        let readback =
            self.encode_items(recording.encoder, buffer, Some(self.name_of(buffer.id)?))?;
        let items = self.len(buffer)?.unwrap_or(self.capacity(buffer)?);
        self.unless_tainted(
            readback,
            recording,
            buffer.id,
            0..items as u64 * u64::from(stride_of::<T>()),
        )
    }

    fn record_read_range<T: GStruct>(
        &self,
        recording: &mut Recording<'_>,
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
        let items = self.download(recording.encoder, &place, (end - start) * stride)?;
        let len = (end - start) as usize;
        let readback = Readback::new(&self.gpu, items.signals(), move || items.to_vec(len));
        self.unless_tainted(readback, recording, buffer.id, start * stride..end * stride)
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

    fn encode_length(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        id: HandleId,
    ) -> Result<PendingLength> {
        let slot = self.buffer_slot(id)?;
        let place = self.counter_place(id, BufferUsages::COPY_SRC)?;
        Ok(PendingLength {
            counter: place.map(|place| self.download(encoder, &place, 4)).transpose()?,
            known: slot.len(),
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

    /// Makes `readback` fail if these `bytes` of the buffer `id` are tainted, or its length is.
    fn unless_tainted<T>(
        &self,
        readback: Readback<T>,
        recording: &mut Recording<'_>,
        id: HandleId,
        bytes: Range<u64>,
    ) -> Result<Readback<T>> {
        let mut spans = Spans::default();
        spans.add(self, id, bytes)?;
        spans.add_counter(self, id)?;
        Ok(readback.subject_to(spans.verdict(&self.gpu, recording)?))
    }

    pub(super) fn submitted<T>(
        &self,
        record: impl FnOnce(&mut Recording<'_>) -> Result<Readback<T>>,
    ) -> Result<Readback<T>> {
        let mut encoder = self.gpu.encoder("gexec read");
        let readback = record(&mut Recording::own(&mut encoder))?;
        Ok(readback.submitted(self.gpu.submit("reading back", encoder)?))
    }
}
