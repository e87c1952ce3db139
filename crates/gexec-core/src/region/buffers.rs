//! Making buffers, and finding their storage.

use wgpu::BufferUsages;

use super::{
    Allocation, BufferKind, BufferShape, BufferSlot, GBufferRegion, SlotContents, Storage,
};
use crate::base::element::{GStruct, stride_of};
use crate::base::error::{Error, Result};
use crate::base::handle::{GBuffer, HandleId};
use crate::device::{Backing, Gpu};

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
        let own = Allocation::new(&self.gpu, Backing { buffer, offset: 0 }, shape.bytes());
        let slot = BufferSlot::new(shape, Storage::Own(own));
        Ok(GBuffer::new(self.insert(SlotContents::Buffer(slot))))
    }

    fn unbacked<T: GStruct>(&mut self, zeroed: bool, len: usize) -> GBuffer<T> {
        let shape =
            BufferShape::new(BufferKind::Transient { zeroed }, len as u64, stride_of::<T>());
        GBuffer::new(self.insert(SlotContents::Buffer(BufferSlot::new(shape, Storage::Absent))))
    }

    pub(crate) fn buffer_slot(&self, id: HandleId) -> Result<&BufferSlot> {
        match &self.slot(id)?.contents {
            SlotContents::Buffer(buffer) => Ok(buffer),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    pub(super) fn buffer_slot_mut(&mut self, id: HandleId) -> Result<&mut BufferSlot> {
        match &mut self.slot_mut(id)?.contents {
            SlotContents::Buffer(buffer) => Ok(buffer),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    pub(super) fn storage_owner(&self, mut id: HandleId) -> Result<HandleId> {
        while let Storage::Of { owner, .. } = self.buffer_slot(id)?.storage {
            id = owner;
        }
        Ok(id)
    }

    pub(crate) fn is_imported(&self, id: HandleId) -> Result<bool> {
        Ok(self.buffer_slot(self.storage_owner(id)?)?.shape.kind == BufferKind::Imported)
    }

    pub(crate) fn backing(&self, id: HandleId) -> Result<&Backing> {
        self.allocation(id).map(|own| &own.backing)
    }

    pub(super) fn allocation(&self, id: HandleId) -> Result<&Allocation> {
        match &self.buffer_slot(self.storage_owner(id)?)?.storage {
            Storage::Own(own) => Ok(own),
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
