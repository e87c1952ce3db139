//! The owner of the resources behind handles.

mod buffers;
mod exports;
mod imports;
mod lengths;
mod read;
mod slot;
mod textures;
mod write;

use std::collections::HashMap;
use std::fmt;
use std::sync::Weak;

pub(crate) use buffers::allocate;
pub(crate) use slot::{
    Backing, BufferKind, BufferShape, BufferSlot, Resource, Shape, Slot, Storage, TextureSlot,
};

use crate::element::GStruct;
use crate::error::{Error, Limit, Result};
use crate::gpu::Gpu;
use crate::handle::{GUniform, HandleId, next_serial};
use crate::layout::{GLayout, Visitor};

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
    slots: HashMap<HandleId, Slot>,
    /// Rises with every change that plans must look at.
    epoch: u64,
    /// The handles of each plan's result, which end with that plan.
    exports: Vec<(Weak<()>, Vec<HandleId>)>,
}

/// The resource that wgpu tracks: two imports of one buffer have the same.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Buffer(wgpu::Buffer),
    Texture(wgpu::Texture),
    Handle(HandleId),
}

impl GBufferRegion {
    /// An empty region on `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        let (slots, exports) = Default::default();
        Self { gpu: gpu.clone(), id: next_serial(), slots, epoch: 0, exports }
    }

    /// The region's device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// A uniform that holds `value`.
    pub fn uniform<T: GStruct>(&mut self, value: T) -> Result<GUniform<T>> {
        check_uniform_size::<T>(&self.gpu)?;
        Ok(GUniform::new(self.insert(Resource::Uniform(bytemuck::bytes_of(&value).to_vec()))))
    }

    /// Changes a uniform for the runs that are encoded from now on.
    pub fn set<T: GStruct>(&mut self, uniform: GUniform<T>, value: T) -> Result<()> {
        if let Resource::Uniform(bytes) = &mut self.slot_mut(uniform.id)?.resource {
            bytes.copy_from_slice(bytemuck::bytes_of(&value));
        }
        Ok(())
    }

    /// A uniform's value.
    pub fn get<T: GStruct>(&self, uniform: GUniform<T>) -> Result<T> {
        self.uniform_bytes(uniform.id).map(bytemuck::pod_read_unaligned)
    }

    /// Names a handle for errors and reports. Without this, it goes by its field in the layout
    /// that was compiled. The fields of a struct become `name.field`.
    pub fn rename(&mut self, layout: &impl GLayout, name: &str) -> Result<()> {
        let Visitor { handles, names, .. } = Visitor::with_names(layout);
        for (handle, field) in handles.iter().zip(names) {
            let name = if handles.len() == 1 { name.to_owned() } else { format!("{name}.{field}") };
            self.slot_mut(handle.id())?.name = Some(name.into());
        }
        Ok(())
    }

    /// Frees every handle in `layout`, or none if one of them is bad. Work that was already
    /// encoded still runs. An import is let go, not destroyed.
    pub fn free(&mut self, layout: &impl GLayout) -> Result<()> {
        let ids: Vec<_> = Visitor::of(layout).handles.iter().map(|handle| handle.id()).collect();
        for &id in &ids {
            if self.exports.iter().any(|(_, exported)| exported.contains(&id)) {
                return Err(Error::invalid(self.describe(id), "a plan owns it; drop that plan"));
            }
            self.slot(id)?;
        }
        ids.into_iter().for_each(|id| self.remove(id));
        Ok(())
    }

    /// The bytes of the buffers that the region has allocated, plans' results included.
    pub fn allocated_bytes(&self) -> u64 {
        let owned = self.slots.iter().filter(|(id, _)| !self.has_ended(**id));
        let sizes = owned.map(|(_, slot)| match &slot.resource {
            Resource::Buffer(BufferSlot { shape, storage: Storage::Own(backing), .. })
                if shape.kind != BufferKind::Imported =>
            {
                backing.buffer.size()
            }
            _ => 0,
        });
        sizes.sum()
    }

    fn insert(&mut self, resource: Resource) -> HandleId {
        self.sweep();
        let id = HandleId::new(self.id);
        self.slots.insert(id, Slot { name: None, resource, suspects: Vec::new() });
        id
    }

    fn remove(&mut self, id: HandleId) {
        self.detach_counter(id);
        self.slots.remove(&id);
        self.epoch += 1;
    }

    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Finds `id`. An error calls it `what`.
    pub(crate) fn find(&self, id: HandleId, what: impl FnOnce() -> String) -> Result<&Slot> {
        match self.slots.get(&id) {
            Some(slot) if !self.has_ended(id) => Ok(slot),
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

    pub(crate) fn uniform_bytes(&self, id: HandleId) -> Result<&[u8]> {
        match &self.slot(id)?.resource {
            Resource::Uniform(bytes) => Ok(bytes),
            _ => unreachable!("a handle's type is its resource's"),
        }
    }

    pub(crate) fn identity(&self, id: HandleId) -> Result<Identity> {
        Ok(match &self.slot(id)?.resource {
            Resource::Buffer(BufferSlot { shape, .. })
                if !matches!(shape.kind, BufferKind::Transient { .. }) =>
            {
                Identity::Buffer(self.backing(id)?.buffer.clone())
            }
            Resource::Texture(texture) => Identity::Texture(texture.view().texture().clone()),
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
