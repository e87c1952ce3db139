//! The stock programs of gexec, written on its public API alone. Applications depend on `gexec`,
//! which re-exports all of this.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

// The derives name their traits through `gexec`.
extern crate gexec_core as gexec;

mod aliases;
pub mod compact;
mod elementwise;
pub mod expand;
mod extreme;
pub mod group;
pub mod histogram;
mod indexing;
pub mod jobs;
pub mod join;
mod marks;
pub mod merge;
mod number;
mod operator;
pub mod partition;
pub mod pyramid;
pub mod queue;
pub mod reduce;
pub mod runs;
pub mod scan;
pub mod search;
pub mod segmented;
mod slicing;
pub mod sort;
mod stock;
pub mod streaming;
mod tiles;
pub mod top_k;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub mod tuning;
#[cfg(not(feature = "tuning"))]
mod tuning;
mod workgroup;

pub use compact::functions::{compact, compact_into};
pub use expand::functions::{expand, expand_into};
pub use indexing::{gather, gather_into, iota, iota_into, scatter, scatter_into};
pub use number::{Number, Scalar};
pub use operator::Operator;
pub use partition::functions::{partition, partition_into};
pub use slicing::{concat, concat_into, slice, slice_into, take, take_into};
pub use workgroup::Collectives;
