//! Making buffers, and changing their capacity and usages.

use wgpu::BufferUsages;

use super::{Backing, BufferKind, BufferShape, BufferSlot, GBufferRegion, Resource, Storage};
use crate::element::{GStruct, stride_of};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::handle::{GBuffer, HandleId};

/// A zeroed buffer of at least `bytes` that any node can bind.
pub(crate) fn allocate(
    gpu: &Gpu,
    bytes: u64,
    extra: BufferUsages,
    what: impl Fn() -> String,
) -> Result<wgpu::Buffer> {
    let bindable = BufferUsages::STORAGE | BufferUsages::UNIFORM;
    let descriptor = wgpu::BufferDescriptor {
        label: Some(&what()),
        size: bytes.max(16),
        usage: bindable | BufferUsages::COPY_SRC | BufferUsages::COPY_DST | extra,
        mapped_at_creation: false,
    };
    gpu.create_buffer(&descriptor, &what)
}

impl GBufferRegion {
    /// A buffer that holds `data`.
    pub fn upload<T: GStruct>(&mut self, data: &[T]) -> Result<GBuffer<T>> {
        let buffer = self.buffer(data.len())?;
        self.write(buffer, data).inspect_err(|_| self.remove(buffer.id))?;
        Ok(buffer)
    }

    /// A buffer of `len` zeroed items, which keeps its contents between runs.
    pub fn buffer<T: GStruct>(&mut self, len: usize) -> Result<GBuffer<T>> {
        self.owned(BufferKind::Owned, len)
    }

    /// An empty buffer with room for `capacity` items, whose length lives on the GPU.
    pub fn counted<T: GStruct>(&mut self, capacity: usize) -> Result<GBuffer<T>> {
        let buffer = self.buffer(capacity)?;
        let counter = self.owned(BufferKind::Counter, 1).inspect_err(|_| self.remove(buffer.id))?;
        self.set_counter(buffer, counter, 0)?;
        Ok(buffer)
    }

    /// `len` items that read as zero until they are written, in every run. Transients whose
    /// lifetimes do not meet share memory. One can be read only if a plan's result holds it.
    pub fn transient<T: GStruct>(&mut self, len: usize) -> GBuffer<T> {
        self.unbacked(true, len)
    }

    /// A [`transient`](Self::transient) that is never cleared, and holds anything until it is
    /// written.
    pub fn uninit<T: GStruct>(&mut self, len: usize) -> GBuffer<T> {
        self.unbacked(false, len)
    }

    /// How many items `buffer` has room for.
    pub fn capacity<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<usize> {
        Ok((self.buffer_slot(buffer.id)?.shape.bytes() / u64::from(stride_of::<T>())) as usize)
    }

    /// Raises the capacity to at least `capacity` items. The handle, the contents and the length
    /// stay. The contents move at once, so first submit any encoder that writes them.
    pub fn reserve<T: GStruct>(&mut self, buffer: GBuffer<T>, capacity: usize) -> Result<()> {
        self.reserve_bytes(buffer.id, (capacity as u64).saturating_mul(stride_of::<T>().into()))
    }

    /// Gives `buffer` more usages, such as `VERTEX` or `INDIRECT`. Its contents stay.
    pub fn add_usages<T: GStruct>(
        &mut self,
        buffer: GBuffer<T>,
        usages: BufferUsages,
    ) -> Result<()> {
        let id = self.storage_owner(buffer.id)?;
        let mut slot = self.buffer_slot(id)?.clone();
        if matches!(&slot.storage, Storage::Own(own) if own.buffer.usage().contains(usages)) {
            return Ok(());
        }
        if slot.shape.kind == BufferKind::Imported {
            let problem = format!("it is imported without {usages:?}; create it with them");
            return Err(Error::invalid(self.describe(id), problem));
        }
        slot.extra_usages |= usages;
        self.reallocate(id, slot)
    }

    /// The wgpu buffer behind `buffer`, with the range of its capacity. Ask again after a
    /// capacity or the usages have changed, a capacity that a plan's result follows included.
    pub fn raw<T: GStruct>(&self, buffer: GBuffer<T>) -> Result<wgpu::BufferBinding<'_>> {
        let Backing { buffer: raw, offset } = self.backing(buffer.id)?;
        let size = wgpu::BufferSize::new(self.buffer_slot(buffer.id)?.shape.bytes());
        Ok(wgpu::BufferBinding { buffer: raw, offset: *offset, size })
    }

    fn owned<T: GStruct>(&mut self, kind: BufferKind, len: usize) -> Result<GBuffer<T>> {
        let shape = BufferShape::new(kind, len as u64, stride_of::<T>());
        let what = || format!("a buffer of {len} `{}`", T::wgsl_type());
        let buffer = allocate(&self.gpu, shape.bytes(), BufferUsages::empty(), what)?;
        let slot = BufferSlot::new(shape, Storage::Own(Backing { buffer, offset: 0 }));
        Ok(GBuffer::new(self.insert(Resource::Buffer(slot))))
    }

    fn unbacked<T: GStruct>(&mut self, zeroed: bool, len: usize) -> GBuffer<T> {
        let shape =
            BufferShape::new(BufferKind::Transient { zeroed }, len as u64, stride_of::<T>());
        GBuffer::new(self.insert(Resource::Buffer(BufferSlot::new(shape, Storage::Absent))))
    }

    pub(crate) fn reserve_bytes(&mut self, id: HandleId, bytes: u64) -> Result<()> {
        let mut slot = self.buffer_slot(id)?.clone();
        let (had, stride) = (slot.shape.capacity, u64::from(slot.shape.stride));
        let needed = bytes.div_ceil(stride);
        let cure = match slot.shape.kind {
            _ if needed <= had => return Ok(()),
            BufferKind::Imported => "it is imported, so `reimport` a larger one",
            BufferKind::Exported => "it is a plan's result, so grow that plan's input",
            _ => {
                slot.shape.capacity = needed;
                return self.reallocate(id, slot);
            }
        };
        let problem = format!("{needed} items do not fit its capacity of {had}; {cure}");
        Err(Error::invalid(self.describe(id), problem))
    }

    /// Makes `slot` the state of `id`, in a new buffer with the old contents.
    fn reallocate(&mut self, id: HandleId, mut slot: BufferSlot) -> Result<()> {
        if let Storage::Own(old) = &mut slot.storage {
            let (bytes, what) = (slot.shape.bytes(), || self.describe(id));
            let new = allocate(&self.gpu, bytes, slot.extra_usages, what)?;
            let mut encoder = self.gpu.encoder("gexec reserve");
            let kept = old.buffer.size().min(new.size());
            encoder.copy_buffer_to_buffer(&old.buffer, 0, &new, 0, kept);
            self.gpu.submit("moving a buffer", encoder)?;
            old.buffer = new;
        }
        *self.buffer_slot_mut(id)? = slot;
        self.epoch += 1;
        Ok(())
    }

    pub(crate) fn buffer_slot(&self, id: HandleId) -> Result<&BufferSlot> {
        match &self.slot(id)?.resource {
            Resource::Buffer(buffer) => Ok(buffer),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    pub(crate) fn buffer_slot_mut(&mut self, id: HandleId) -> Result<&mut BufferSlot> {
        match &mut self.slot_mut(id)?.resource {
            Resource::Buffer(buffer) => Ok(buffer),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    fn storage_owner(&self, mut id: HandleId) -> Result<HandleId> {
        while let Storage::Of(owner) = self.buffer_slot(id)?.storage {
            id = owner;
        }
        Ok(id)
    }

    pub(crate) fn is_imported(&self, id: HandleId) -> Result<bool> {
        Ok(self.buffer_slot(self.storage_owner(id)?)?.shape.kind == BufferKind::Imported)
    }

    pub(crate) fn backing(&self, id: HandleId) -> Result<&Backing> {
        match &self.buffer_slot(self.storage_owner(id)?)?.storage {
            Storage::Own(backing) => Ok(backing),
            _ => Err(Error::invalid(
                self.describe(id),
                "a transient lives only during a run; put it in the execution's result, or make \
                 it with `buffer`",
            )),
        }
    }

    /// The backing of `id`, for a copy that needs `usage`.
    pub(super) fn backing_with(&self, id: HandleId, usage: BufferUsages) -> Result<&Backing> {
        let backing = self.backing(id)?;
        if !backing.buffer.usage().contains(usage) {
            let problem = format!("it is imported without {usage:?}; create it with that usage");
            return Err(Error::invalid(self.describe(id), problem));
        }
        Ok(backing)
    }
}
