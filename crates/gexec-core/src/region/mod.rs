//! The owner of the resources behind handles.

mod assumed;
mod buffers;
mod capacity;
mod exports;
mod host_length;
mod imports;
mod lengths;
mod read;
mod samplers;
mod slot;
mod spare_room;
mod taint;
mod texels;
mod textures;
mod write;

use std::fmt;
use std::sync::{Arc, Mutex};

pub(crate) use assumed::AssumedSizes;
pub(crate) use buffers::allocate;
pub(crate) use exports::{Lease, ResultStorage, Shrinking};
use host_length::HostLength;
use slot::{Allocation, BufferSlot, Slot, Storage, TextureSlot};
pub(crate) use slot::{BufferKind, BufferShape, ResourceShape, SlotContents};
pub(crate) use spare_room::{doubled, with_margin};
pub(crate) use textures::allocate_texture;

use crate::base::FastMap;
use crate::base::element::GStruct;
use crate::base::error::{Error, Limit, Result};
use crate::base::handle::{GUniform, Handle, HandleId};
use crate::base::next_serial;
use crate::device::Gpu;
use crate::device::taint::RawResource;
use crate::ir::Target;

/// How many changes of an import are remembered, in case the application changes it back.
pub(crate) const REMEMBERED_IMPORTS: usize = 16;

/// Owns buffers, uniforms, textures and samplers, and hands out handles to them. They are freed
/// by [`free`](Self::free), or when the region is dropped.
///
/// Plans follow every change made here. Contents, uniforms, lengths and imports of the same size
/// cost them nothing. After a change of capacity, a plan's next run plans again with its cached
/// pipelines.
///
/// Writes and reads are ordered on the queue, like `wgpu::Queue::write_buffer` followed by a
/// submit. Their `encode_` forms are recorded into an encoder instead.
pub struct GBufferRegion {
    gpu: Gpu,
    id: u64,
    slots: FastMap<HandleId, Slot>,
    /// Rises with every change that plans must look at.
    epoch: u64,
    /// The results of dropped plans, which the next sweep frees.
    ended_results: Arc<Mutex<Vec<HandleId>>>,
}

/// What decides whether two handles are the same resource to wgpu.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Raw(RawResource),
    /// The handle has no wgpu resource that another could share.
    Handle(HandleId),
}

impl GBufferRegion {
    /// An empty region on `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        let (slots, ended_results) = Default::default();
        Self { gpu: gpu.clone(), id: next_serial(), slots, epoch: 0, ended_results }
    }

    /// The region's device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// A uniform that holds `value`.
    pub fn uniform<T: GStruct>(&mut self, value: T) -> Result<GUniform<T>> {
        check_uniform_size::<T>(&self.gpu)?;
        Ok(GUniform::new(self.insert(SlotContents::Uniform(bytemuck::bytes_of(&value).to_vec()))))
    }

    /// Changes a uniform for the runs that are encoded from now on.
    pub fn set<T: GStruct>(&mut self, uniform: GUniform<T>, value: T) -> Result<()> {
        if let SlotContents::Uniform(bytes) = &mut self.slot_mut(uniform.id)?.contents {
            bytes.copy_from_slice(bytemuck::bytes_of(&value));
        }
        Ok(())
    }

    /// A uniform's value.
    pub fn get<T: GStruct>(&self, uniform: GUniform<T>) -> Result<T> {
        self.uniform_bytes(uniform.id).map(bytemuck::pod_read_unaligned)
    }

    /// The bytes of the buffers that the region has allocated, plans' results included.
    pub fn allocated_bytes(&self) -> u64 {
        let owned = self.slots.values().filter(|slot| !slot.has_ended());
        let sizes = owned.map(|slot| match &slot.contents {
            SlotContents::Buffer(BufferSlot { shape, storage: Storage::Own(own), .. })
                if shape.kind != BufferKind::Imported =>
            {
                own.backing.buffer.size()
            }
            _ => 0,
        });
        sizes.sum()
    }

    /// Frees all of `handles`, or none if one of them is bad.
    pub(crate) fn free_handles(&mut self, handles: &[Handle]) -> Result<()> {
        for id in handles.iter().map(|handle| handle.id()) {
            if self.slot(id)?.lease.is_some() {
                return Err(Error::invalid(self.describe(id), "a plan owns it; drop that plan"));
            }
        }
        handles.iter().for_each(|handle| self.remove(handle.id()));
        Ok(())
    }

    fn insert(&mut self, contents: SlotContents) -> HandleId {
        self.sweep();
        let id = HandleId::new(self.id);
        self.slots.insert(id, Slot::new(contents));
        id
    }

    fn remove(&mut self, id: HandleId) {
        self.detach_counter(id);
        self.leave_owner(id);
        self.slots.remove(&id);
        self.epoch += 1;
    }

    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn target(&self) -> Target {
        Target::new(self.gpu.limits(), self.gpu.features(), self.gpu.info())
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Finds `id`. An error calls it `what`.
    pub(crate) fn find(&self, id: HandleId, what: impl FnOnce() -> String) -> Result<&Slot> {
        match self.slots.get(&id) {
            Some(slot) if !slot.has_ended() => Ok(slot),
            _ if id.region == self.id => Err(Error::FreedHandle { what: what() }),
            _ => Err(Error::ForeignHandle { what: what() }),
        }
    }

    pub(crate) fn slot(&self, id: HandleId) -> Result<&Slot> {
        self.find(id, || self.describe(id))
    }

    pub(crate) fn slot_mut(&mut self, id: HandleId) -> Result<&mut Slot> {
        self.slot(id)?;
        Ok(self.slots.get_mut(&id).expect("it was just found"))
    }

    pub(crate) fn describe(&self, id: HandleId) -> String {
        match self.slots.get(&id).and_then(|slot| slot.name.as_ref()) {
            Some(name) => format!("`{name}`"),
            None => format!("handle #{}", id.serial),
        }
    }

    /// What an overflow calls the buffer `id`.
    fn name_of(&self, id: HandleId) -> Result<String> {
        let name = self.slot(id)?.name.as_deref();
        Ok(name.map_or_else(|| format!("GBuffer(#{})", id.serial), str::to_owned))
    }

    pub(crate) fn uniform_bytes(&self, id: HandleId) -> Result<&[u8]> {
        match &self.slot(id)?.contents {
            SlotContents::Uniform(bytes) => Ok(bytes),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    pub(crate) fn shape(&self, id: HandleId) -> Result<ResourceShape> {
        Ok(self.slot(id)?.contents.shape())
    }

    pub(crate) fn identity(&self, id: HandleId) -> Result<Identity> {
        Ok(match &self.slot(id)?.contents {
            SlotContents::Buffer(BufferSlot { shape, .. })
                if !matches!(shape.kind, BufferKind::Transient { .. }) =>
            {
                Identity::Raw(self.allocation(id)?.memory.resource().clone())
            }
            SlotContents::Texture(texture) => Identity::Raw(texture.memory.resource().clone()),
            _ => Identity::Handle(id),
        })
    }
}

pub(crate) fn check_uniform_size<T>(gpu: &Gpu) -> Result<()> {
    Limit::device("max_uniform_buffer_binding_size", gpu.limits().max_uniform_buffer_binding_size)
        .check(size_of::<T>() as u64, || "a uniform, in bytes,".to_owned())
}

impl fmt::Debug for GBufferRegion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GBufferRegion").field("handles", &self.slots.len()).finish_non_exhaustive()
    }
}
