//! The memory that ops use.
//!
//! A *store* is a range of memory. A *buffer* is a store with an item size and a length, so several
//! buffers can share a store. Several stores can be ranges of one wgpu *resource*.

use std::sync::Arc;

use super::{Address, Amount, BlockId, Label, Value};
use crate::base::arena::define_ids;
use crate::base::handle::HandleId;
use crate::base::texture::TextureDesc;
use crate::schedule::{CycleId, Lifetime, ResourceId};

define_ids! {
    StoreId = "s";
    BufferId = "buffer";
}

/// The store of the words in which a run reports.
pub(crate) const STATUS: StoreId = StoreId(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Status,
    Region(HandleId),
    Plan,
}

/// What a store holds before a run's first write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Initially {
    /// It needs no preparation: it is the application's data, or a helper writes it first.
    AsItIs,
    Zero,
    /// Anything. Checked mode poisons it.
    Uninit,
}

#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub(crate) owner: Owner,
    pub(crate) resource: ResourceId,
    pub(crate) bytes: u64,
    /// `None` for a buffer.
    pub(crate) texture: Option<TextureDesc>,
    pub(crate) lifetime: Lifetime,
    pub(crate) initially: Initially,
    /// The block that made it. It cannot be used after that block.
    pub(crate) block: BlockId,
    /// The innermost cycle that makes it anew in each turn.
    pub(crate) cycle: Option<CycleId>,
    /// The buffer that it was made with, as opposed to later views of it.
    pub(crate) own_buffer: Option<BufferId>,
    /// The words from its start that programs can see, or `None` if they can see all.
    pub(crate) visible_words: Option<Amount>,
    /// An import need not have the usages for these.
    pub(crate) can_be_uniform: bool,
    pub(crate) can_be_copied: bool,
    /// It is the result of a map, and takes no memory if all its readers fuse that map.
    pub(crate) is_map: bool,
    /// The execution has asked that this map be computed only once.
    pub(crate) is_materialized: bool,
    /// The name by which `GPlan::grow` knows a counted transient.
    pub(crate) growth_key: Option<Arc<str>>,
    pub(crate) name: Option<Arc<str>>,
    /// The node and field that first bound it, which name it if nothing else does.
    pub(crate) first_use: Option<(Label, Arc<str>)>,
    /// The last node that was traced and writes it.
    pub(crate) last_writer: Option<Label>,
    /// How many ops had been traced when a handle to it was last used, if one was.
    pub(crate) last_mention: Option<usize>,
}

impl Store {
    pub(crate) fn scratch(resource: ResourceId, bytes: u64, block: BlockId) -> Self {
        Self {
            owner: Owner::Plan,
            resource,
            bytes,
            texture: None,
            lifetime: Lifetime::Scratch,
            initially: Initially::AsItIs,
            block,
            cycle: None,
            own_buffer: None,
            visible_words: None,
            can_be_uniform: true,
            can_be_copied: true,
            is_map: false,
            is_materialized: false,
            growth_key: None,
            name: None,
            first_use: None,
            last_writer: None,
            last_mention: None,
        }
    }

    /// The texture of a store that is known to be one.
    pub(crate) fn desc(&self) -> &TextureDesc {
        self.texture.as_ref().expect("a texture operand has the store of a texture")
    }

    pub(crate) fn outlives_the_run(&self) -> bool {
        self.lifetime != Lifetime::Scratch
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub(crate) store: StoreId,
    /// The bytes of the items in which the capacity and the length are counted.
    pub(crate) stride: u32,
    pub(crate) capacity: u64,
    pub(crate) length: Length,
    /// The application may have set its counter past its capacity before the run.
    pub(crate) may_start_past_capacity: bool,
    /// The block that made it. It cannot be used after that block.
    pub(crate) block: BlockId,
}

impl Buffer {
    pub(crate) fn counter(self) -> Option<Address> {
        match self.length {
            Length::Counted(counter) => Some(counter),
            Length::Fixed(_) => None,
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        self.capacity.saturating_mul(self.stride.into())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Length {
    /// It is the same throughout a run. If it is on the GPU, its word is a snapshot.
    Fixed(Amount),
    /// Programs may change it.
    Counted(Address),
}

/// What the region must hold for one handle of a result.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Export {
    /// The handle is the region's own.
    Region,
    Uniform(Arc<[u8]>),
    Buffer(ExportedBuffer),
    /// All of a texture, even if the handle is a view of it.
    Texture(StoreId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExportedBuffer {
    pub(crate) store: StoreId,
    pub(crate) stride: u32,
    pub(crate) capacity: u64,
    /// The length, unless there is a counter.
    pub(crate) length: Value,
    pub(crate) counter: Option<Address>,
}
