//! Binding and running: pipelines, bind groups, encoding and readback.
//!
//! A plan keeps three layers, each made again only when the one before it changes:
//!
//! 1. `compiled`: the lowered graph, its schedule, pipelines and scratch. It lasts while the
//!    capacities and counters that it was lowered for do.
//! 2. `bind`: the bind groups, which last while the wgpu resources behind the handles do.
//! 3. `params`: lengths and uniforms, which are worked out for every run.

mod bind;
mod budget;
mod compiled;
mod encode;
mod exports;
mod follow_up;
mod late;
mod loss;
mod memcpy;
mod params;
mod pipelines;
mod plan;
#[cfg(not(target_family = "wasm"))]
mod poller;
mod progress;
mod readback;
mod report;
mod runner;
mod signal;
mod staging;
mod stats;
mod taint;

pub(crate) use bind::REMEMBERED_BINDINGS;
pub(crate) use budget::Budget;
pub(crate) use compiled::Compiled;
pub(crate) use late::LateErrors;
pub(crate) use loss::Loss;
pub(crate) use pipelines::{Pipelines, can_filter};
pub use plan::GPlan;
#[cfg(not(target_family = "wasm"))]
pub(crate) use poller::Poller;
pub(crate) use progress::EmptySubmissions;
pub use readback::Readback;
pub use report::{LoopReport, Overflow, Report, Run};
pub(crate) use staging::{CHUNK_BYTES, Download, Staging};
pub use stats::PlanStats;
pub(crate) use taint::Suspect;
