//! What a region keeps for each handle.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use super::{HostLength, Lease};
use crate::base::handle::HandleId;
use crate::base::texture::{TextureDesc, TextureType};
use crate::device::taint::{Memory, RawResource};
use crate::device::{Backing, Gpu};

#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) contents: SlotContents,
    /// For a plan's result, which ends when this is gone.
    pub(super) lease: Option<Weak<Lease>>,
    /// What was imported here before and may be tainted, so that it still is if it comes back.
    pub(super) earlier_imports: Vec<Memory>,
}

#[derive(Debug)]
pub(crate) enum SlotContents {
    Buffer(BufferSlot),
    Uniform(Vec<u8>),
    Texture(TextureSlot),
    Sampler { sampler: wgpu::Sampler, filters: bool },
}

#[derive(Debug)]
pub(crate) struct BufferSlot {
    pub(super) shape: BufferShape,
    pub(super) storage: Storage,
    /// It counts items, and is not used if the shape has a counter.
    pub(super) length: HostLength,
    pub(super) extra_usages: wgpu::BufferUsages,
    /// The results whose storage is this buffer's.
    pub(super) views: HashSet<HandleId>,
    /// The capacity without the spare room that geometric growth has added.
    pub(super) asked_capacity: u64,
    /// Spare room has once been too much for a plan.
    pub(super) grows_exactly: bool,
}

/// All about a buffer that shapes a graph. After a change, plans trace their executions again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BufferShape {
    pub(crate) kind: BufferKind,
    pub(crate) capacity: u64,
    pub(crate) stride: u32,
    /// The buffer and word that hold the length.
    pub(crate) counter: Option<(HandleId, u32)>,
    /// The buffers whose lengths this one holds.
    pub(crate) counts: Vec<HandleId>,
    /// The application can write its counter, or its capacity has fallen.
    pub(crate) may_count_past_capacity: bool,
    /// It has the usage `COPY_SRC`, which an import may lack.
    pub(crate) can_be_copied: bool,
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

#[derive(Debug)]
pub(super) enum Storage {
    /// A transient that no result reaches.
    Absent,
    Own(Allocation),
    /// The storage of another handle. The view has `capacity` while that storage is large enough.
    Of {
        owner: HandleId,
        capacity: u64,
    },
}

/// The range of a wgpu buffer that a handle owns or has imported.
#[derive(Clone, Debug)]
pub(super) struct Allocation {
    pub(super) backing: Backing,
    pub(super) bytes: u64,
    pub(super) memory: Memory,
}

#[derive(Debug)]
pub(crate) struct TextureSlot {
    pub(crate) texture: wgpu::Texture,
    /// The type of the handle to all of it, which another texture must have to take its place.
    pub(super) ty: TextureType,
    /// Otherwise handles see only the first level.
    pub(super) has_all_levels: bool,
    pub(super) memory: Memory,
}

/// All about a resource that shapes a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ResourceShape {
    Buffer(BufferShape),
    Texture(TextureDesc),
    Uniform,
    Sampler { filters: bool },
}

impl Slot {
    pub(super) fn new(contents: SlotContents) -> Self {
        Self { name: None, contents, lease: None, earlier_imports: Vec::new() }
    }

    /// Whether it is the result of a plan that has been dropped.
    pub(super) fn has_ended(&self) -> bool {
        self.lease.as_ref().is_some_and(|lease| lease.strong_count() == 0)
    }
}

impl BufferShape {
    pub(super) fn new(kind: BufferKind, capacity: u64, stride: u32) -> Self {
        Self {
            kind,
            capacity,
            stride,
            counter: None,
            counts: Vec::new(),
            may_count_past_capacity: false,
            can_be_copied: true,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.capacity.saturating_mul(self.stride.into())
    }

    pub(super) fn set_capacity(&mut self, capacity: u64) {
        self.may_count_past_capacity |= self.counter.is_some() && capacity < self.capacity;
        self.capacity = capacity;
    }
}

impl BufferSlot {
    /// A full buffer.
    pub(super) fn new(shape: BufferShape, storage: Storage) -> Self {
        let (length, views) = (HostLength::new(shape.capacity), HashSet::new());
        let (extra_usages, asked_capacity) = (wgpu::BufferUsages::empty(), shape.capacity);
        Self { shape, storage, length, extra_usages, views, asked_capacity, grows_exactly: false }
    }

    /// The host-known length, in the items that the buffer was made with.
    pub(crate) fn len(&self) -> u64 {
        self.length.get().min(self.shape.capacity)
    }

    pub(crate) fn capacity(&self) -> u64 {
        self.shape.capacity
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.shape.bytes()
    }

    /// Notes that the application has asked for room for this many `items`.
    pub(super) fn note_asked(&mut self, items: u64) {
        self.asked_capacity = self.asked_capacity.max(items).min(self.shape.capacity);
    }
}

impl Allocation {
    pub(super) fn new(gpu: &Gpu, backing: Backing, bytes: u64) -> Self {
        let memory = gpu.memories().of(RawResource::Buffer(backing.buffer.clone()));
        Self { backing, bytes, memory }
    }

    /// A larger successor cures the overflows of this allocation.
    pub(super) fn note_successor(&self, successor: &Self) {
        if successor.bytes > self.bytes {
            self.memory.taint().growth().note_growth();
        }
    }
}

impl TextureSlot {
    pub(super) fn new(
        gpu: &Gpu,
        texture: wgpu::Texture,
        ty: TextureType,
        has_all_levels: bool,
    ) -> Self {
        let memory = gpu.memories().of(RawResource::Texture(texture.clone()));
        Self { texture, ty, has_all_levels, memory }
    }

    /// The texture as its handles see it.
    pub(super) fn desc(&self) -> TextureDesc {
        let whole = TextureDesc::of(&self.texture);
        TextureDesc { levels: if self.has_all_levels { whole.levels } else { 1 }, ..whole }
    }
}

impl SlotContents {
    pub(super) fn shape(&self) -> ResourceShape {
        match self {
            Self::Buffer(buffer) => ResourceShape::Buffer(buffer.shape.clone()),
            Self::Texture(texture) => ResourceShape::Texture(texture.desc()),
            Self::Uniform(_) => ResourceShape::Uniform,
            &Self::Sampler { filters, .. } => ResourceShape::Sampler { filters },
        }
    }
}
