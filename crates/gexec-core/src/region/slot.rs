//! What a region keeps for each handle.

use std::sync::Arc;

use crate::handle::HandleId;
use crate::runtime::Suspect;

#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) resource: Resource,
    /// The runs whose faults may have reached it.
    pub(crate) suspects: Vec<Suspect>,
}

#[derive(Debug)]
pub(crate) enum Resource {
    Buffer(BufferSlot),
    Uniform(Vec<u8>),
    Texture(TextureSlot),
    Sampler { sampler: wgpu::Sampler, filters: bool },
}

#[derive(Clone, Debug)]
pub(crate) struct BufferSlot {
    pub(crate) shape: BufferShape,
    pub(crate) storage: Storage,
    /// In items, unless the shape has a counter.
    pub(crate) length: u64,
    pub(crate) extra_usages: wgpu::BufferUsages,
}

/// All about a buffer that shapes a graph. A change makes plans lower again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BufferShape {
    pub(crate) kind: BufferKind,
    pub(crate) capacity: u64,
    pub(crate) stride: u32,
    /// The buffer and word that hold the length.
    pub(crate) counter: Option<(HandleId, u32)>,
    /// The buffers whose lengths this one holds.
    pub(crate) counts: Vec<HandleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferKind {
    Owned,
    /// The counter that `counted` made, which goes with its buffer.
    Counter,
    Imported,
    Transient {
        zeroed: bool,
    },
    /// Part of a plan's result.
    Exported,
}

#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// A transient that no result reaches.
    Absent,
    Own(Backing),
    /// The storage of another handle.
    Of(HandleId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Backing {
    pub(crate) buffer: wgpu::Buffer,
    pub(crate) offset: u64,
}

#[derive(Debug)]
pub(crate) struct TextureSlot {
    /// The current texture last, after the ones imported before it. Keeping their views lets
    /// plans find their bind groups again.
    pub(crate) views: Vec<wgpu::TextureView>,
}

/// All about a resource that shapes a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Buffer(BufferShape),
    Texture { size: [u32; 3], usages: wgpu::TextureUsages },
    Uniform,
    Sampler { filters: bool },
}

impl BufferShape {
    pub(crate) fn new(kind: BufferKind, capacity: u64, stride: u32) -> Self {
        Self { kind, capacity, stride, counter: None, counts: Vec::new() }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.capacity.saturating_mul(self.stride.into())
    }
}

impl BufferSlot {
    /// A full buffer.
    pub(crate) fn new(shape: BufferShape, storage: Storage) -> Self {
        Self { length: shape.capacity, shape, storage, extra_usages: wgpu::BufferUsages::empty() }
    }
}

impl TextureSlot {
    pub(crate) fn view(&self) -> &wgpu::TextureView {
        &self.views[self.views.len() - 1]
    }

    pub(crate) fn size(&self) -> [u32; 3] {
        let size = self.view().texture().size();
        [size.width, size.height, size.depth_or_array_layers]
    }
}

impl Resource {
    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::Buffer(buffer) => Shape::Buffer(buffer.shape.clone()),
            Self::Texture(texture) => {
                Shape::Texture { size: texture.size(), usages: texture.view().texture().usage() }
            }
            Self::Uniform(_) => Shape::Uniform,
            &Self::Sampler { filters, .. } => Shape::Sampler { filters },
        }
    }
}
