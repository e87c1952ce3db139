//! The ops that are recorded between compute passes. The GPU cannot skip them.

use std::any::Any;
use std::sync::Arc;

use super::{Operand, TextureOperand};
use crate::base::handle::Handle;

#[derive(Debug)]
pub(crate) enum Command {
    Recorded(RecordedNode),
    /// A render pass that zeroes one layer of one level.
    Clear(TextureOperand),
    /// A copy of some layers of one level.
    Copy {
        source: TextureOperand,
        destination: TextureOperand,
    },
}

/// A node that the application records.
#[derive(Debug)]
pub(crate) struct RecordedNode {
    /// Closures cannot be compared, so each node differs from all others, and no loop that holds one
    /// is rolled.
    pub(crate) serial: u64,
    /// The application's closure. Only the runtime knows its type.
    pub(crate) recorder: Arc<dyn Any + Send + Sync>,
    pub(crate) uses: Vec<DeclaredUse>,
}

/// One handle that a recorded node has declared.
#[derive(Debug)]
pub(crate) struct DeclaredUse {
    pub(crate) handle: Handle,
    pub(crate) name: Arc<str>,
    /// It also tells whether the node overwrites the resource.
    pub(crate) operand: Operand,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// What a buffer needs besides the usages that all of gexec's buffers have.
    pub(crate) usages: wgpu::BufferUsages,
    /// The operand is a copy of indirect arguments, which is zero under a closed gate.
    pub(crate) is_gated_copy: bool,
    /// The size of a uniform.
    pub(crate) uniform_bytes: u64,
}
