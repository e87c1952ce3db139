//! Cutting buffers, and putting them end to end.

mod concat;
mod slice;

pub use concat::{concat, concat_into};
pub(crate) use slice::add_first;
pub use slice::{slice, slice_into, take, take_into};
