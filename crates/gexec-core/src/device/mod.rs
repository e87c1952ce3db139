//! The GPU with gexec's caches: pipelines, staging buffers, readbacks, and the taint of memory.

mod bound;
mod budget;
mod follow_up;
mod gpu;
mod late;
mod loss;
mod memcpy;
mod pipelines;
#[cfg(not(target_family = "wasm"))]
mod poller;
pub(crate) mod progress;
mod readback;
mod request;
mod signal;
mod staging;
pub(crate) mod taint;

pub(crate) use bound::Bound;
pub(crate) use budget::Passes;
pub(crate) use follow_up::FollowUp;
pub use gpu::Gpu;
pub(crate) use pipelines::{Pipeline, PipelineRequest};
pub use readback::Readback;
pub use request::GpuRequest;
pub(crate) use signal::Signal;
pub(crate) use staging::{Backing, CHUNK_BYTES, Download};
