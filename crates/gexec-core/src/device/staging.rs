//! Mappable buffers that carry data to and from the GPU, kept for reuse.
//!
//! A fresh mapping costs a page fault for every 4 KiB, which is several times the copy itself.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use bytemuck::Pod;
use wgpu::{BufferUsages, MapMode};

use super::memcpy;
use super::signal::Signal;
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::device::Gpu;

/// The most that one staging buffer carries between buffers.
pub(crate) const CHUNK_BYTES: usize = 32 << 20;
/// The idle bytes kept for each direction.
const RETAINED_BYTES: u64 = 512 << 20;

/// A place in a wgpu buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Backing {
    pub(crate) buffer: wgpu::Buffer,
    pub(crate) offset: u64,
}

#[derive(Debug, Default)]
struct Idle {
    by_size: HashMap<u64, Vec<wgpu::Buffer>>,
    bytes: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Staging {
    /// Mapped, and ready to be written.
    uploads: Arc<Mutex<Idle>>,
    /// Unmapped.
    downloads: Arc<Mutex<Idle>>,
}

/// A download buffer, which goes back to its pool when the callback and the reader are both done.
struct DownloadBuffer {
    buffer: wgpu::Buffer,
    bytes: u64,
    signal: Arc<Signal>,
    pool: Weak<Mutex<Idle>>,
}

/// Bytes on their way to the host.
pub(crate) struct Download(Vec<Arc<DownloadBuffer>>);

impl Staging {
    pub(crate) fn clear(&self) {
        for pool in [&self.uploads, &self.downloads] {
            *lock(pool) = Idle::default();
        }
    }

    pub(crate) fn upload(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bytes: &[u8],
        to: &Backing,
    ) -> Result<()> {
        for (index, chunk) in bytes.chunks(CHUNK_BYTES).enumerate() {
            let offset = to.offset + (index * CHUNK_BYTES) as u64;
            self.upload_with(gpu, encoder, chunk, |encoder, staging| {
                encoder.copy_buffer_to_buffer(staging, 0, &to.buffer, offset, chunk.len() as u64);
            })?;
        }
        Ok(())
    }

    /// Puts `bytes` in one staging buffer, and lets `copy` record the copy out of it.
    pub(crate) fn upload_with<T>(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bytes: &[u8],
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer) -> T,
    ) -> Result<T> {
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let buffer = take(&self.uploads, gpu, bytes.len() as u64, usage)?;
        let mut view = buffer.get_mapped_range_mut(..bytes.len() as u64).map_err(mapping_failed)?;
        memcpy::to_mapped(bytes, &mut view);
        drop(view);
        buffer.unmap();
        let copied = copy(encoder, &buffer);
        let (pool, returning) = (Arc::downgrade(&self.uploads), buffer.clone());
        encoder.map_buffer_on_submit(&buffer, MapMode::Write, .., move |mapped| {
            if mapped.is_ok() {
                give_back(&pool, returning);
            }
        });
        Ok(copied)
    }

    pub(crate) fn download(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        from: &Backing,
        bytes: u64,
    ) -> Result<Download> {
        let mut leases = Vec::new();
        for start in (0..bytes).step_by(CHUNK_BYTES) {
            let size = (bytes - start).min(CHUNK_BYTES as u64);
            let chunk = self.download_with(gpu, encoder, size, |encoder, staging| {
                encoder.copy_buffer_to_buffer(&from.buffer, from.offset + start, staging, 0, size);
            });
            leases.extend(chunk?.0);
        }
        Ok(Download(leases))
    }

    /// Lets `copy` record a copy of `bytes` into one staging buffer.
    pub(crate) fn download_with(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Download> {
        Ok(Download(vec![self.lease(gpu, encoder, bytes, copy, false)?]))
    }

    /// Like [`download_with`](Self::download_with), but delivers the words in the signal itself. So
    /// a run whose report nobody takes holds no buffer.
    pub(crate) fn download_words(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Arc<Signal>> {
        Ok(self.lease(gpu, encoder, bytes, copy, true)?.signal.clone())
    }

    /// Settles when the GPU has run `encoder`, and fails if the device is lost by then.
    pub(crate) fn download_receipt(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Arc<Signal>> {
        let bytes = wgpu::COPY_BUFFER_ALIGNMENT;
        let clear = |encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer| {
            encoder.clear_buffer(staging, 0, Some(bytes));
        };
        Ok(self.lease(gpu, encoder, bytes, clear, false)?.signal.clone())
    }

    fn lease(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        in_signal: bool,
    ) -> Result<Arc<DownloadBuffer>> {
        let buffer =
            take(&self.downloads, gpu, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        copy(encoder, &buffer);
        let (signal, trigger) = Signal::new();
        #[cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync))]
        let lease = Arc::new(DownloadBuffer {
            buffer,
            bytes,
            signal,
            pool: Arc::downgrade(&self.downloads),
        });
        let mapping = lease.clone();
        encoder.map_buffer_on_submit(&lease.buffer, MapMode::Read, ..bytes, move |mapped| {
            trigger.fire(mapped.map_err(mapping_failed).and_then(|()| match in_signal {
                true => Ok(bytemuck::pod_collect_to_vec(&mapping.view()?)),
                false => Ok(Vec::new()),
            }));
        });
        Ok(lease)
    }
}

fn take(pool: &Mutex<Idle>, gpu: &Gpu, bytes: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
    let chunk = CHUNK_BYTES as u64;
    let least = if bytes > chunk { bytes } else { bytes.max(256).next_power_of_two() };
    let most = (4 * least).min(chunk).min(gpu.limits().max_buffer_size).max(least);
    let mut idle = lock(pool);
    for size in [least, 2 * least, 4 * least].into_iter().filter(|&size| size <= most) {
        if let Some(buffer) = idle.by_size.get_mut(&size).and_then(Vec::pop) {
            idle.bytes -= size;
            return Ok(buffer);
        }
    }
    // Data that has outgrown the size below is likely to grow on, and each frame in flight would need
    // a new buffer at each doubling.
    let has_grown = idle.by_size.contains_key(&(least / 2)) && most.is_power_of_two();
    let size = if has_grown { most } else { least };
    drop(idle);
    let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
    let descriptor =
        wgpu::BufferDescriptor { label: Some("gexec staging"), size, usage, mapped_at_creation };
    gpu.create_buffer(&descriptor, || "a staging buffer".to_owned())
}

fn give_back(pool: &Weak<Mutex<Idle>>, buffer: wgpu::Buffer) {
    let Some(pool) = pool.upgrade() else { return };
    let mut idle = lock(&pool);
    if idle.bytes + buffer.size() <= RETAINED_BYTES {
        idle.bytes += buffer.size();
        idle.by_size.entry(buffer.size()).or_default().push(buffer);
    }
}

/// Staging buffers are gexec's alone, so only the loss of their device keeps them from mapping.
fn mapping_failed(_: impl std::error::Error) -> Error {
    Error::device_lost("a staging buffer could not be mapped")
}

impl DownloadBuffer {
    fn view(&self) -> Result<wgpu::BufferView> {
        self.buffer.get_mapped_range(..self.bytes).map_err(mapping_failed)
    }
}

impl Drop for DownloadBuffer {
    fn drop(&mut self) {
        // A destroyed device has unmapped it already, and unmapping again would be an error.
        if matches!(self.signal.outcome(), Some(Ok(_))) && self.view().is_ok() {
            self.buffer.unmap();
            give_back(&self.pool, self.buffer.clone());
        }
    }
}

impl Download {
    pub(crate) fn signals(&self) -> Vec<Arc<Signal>> {
        self.0.iter().map(|lease| lease.signal.clone()).collect()
    }

    /// The first `len` items, once the signals have settled.
    pub(crate) fn to_vec<T: Pod>(&self, len: usize) -> Result<Vec<T>> {
        let mut items = bytemuck::try_zeroed_vec::<T>(len)
            .map_err(|()| Error::device("reading back", "the host is out of memory"))?;
        let views = self.0.iter().map(|lease| lease.view()).collect::<Result<Vec<_>>>()?;
        memcpy::concatenate(
            views.iter().map(|view| &view[..]),
            bytemuck::cast_slice_mut(&mut items),
        );
        Ok(items)
    }
}
