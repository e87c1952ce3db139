//! Cutting buffers, and putting them end to end.

mod concat;
mod slice;

pub use concat::{concat, concat_into};
use gexec::{GBuffer, Graph, Result, Size};
pub(crate) use slice::add_first;
pub use slice::{slice, slice_into, take, take_into};

/// A buffer that stands for the length `size`. Nothing may bind it, so that it takes no memory.
pub(crate) fn length_of(graph: &mut Graph<'_>, size: impl Into<Size>) -> Result<GBuffer<u32>> {
    graph.uninit(size)
}
