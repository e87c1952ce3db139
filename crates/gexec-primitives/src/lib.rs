//! The stock programs of gexec, written on its public API alone. Applications depend on `gexec`,
//! which re-exports all of this.

#![forbid(unsafe_code)]

// The derives name their traits through `gexec`.
extern crate gexec_core as gexec;

pub mod jobs;
pub mod queue;
