//! The stock programs of gexec, written on its public API alone. Applications depend on `gexec`,
//! which re-exports all of this.

#![forbid(unsafe_code)]

// The derives name their traits through `gexec`.
extern crate gexec_core as gexec;

pub mod compact;
mod extreme;
pub mod histogram;
pub mod jobs;
mod number;
mod operator;
pub mod queue;
pub mod reduce;
pub mod scan;
pub mod sort;
mod stock;
mod tiles;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub mod tuning;
#[cfg(not(feature = "tuning"))]
mod tuning;
mod workgroup;

pub use compact::functions::{compact, compact_into};
pub use number::{Number, Scalar};
pub use operator::Operator;
pub use workgroup::Collectives;
