//! Programs, executions, planner and runtime of gexec. Applications depend on `gexec`, which
//! re-exports all of this.
//!
//! Data flows one way, and each step is a module:
//!
//! ```text
//! program, execution   describe   immutable values; no device needed
//!         graph        lower      a flat list of nodes, each with its reads and writes
//!         plan         schedule   hazards, culling, order, buffer reuse; plain data
//!         runtime      bind, run  pipelines, bind groups, encoding, readback
//! ```
//!
//! `wgsl` handles shader text, `shader` turns it into checked modules, and `region` owns the
//! resources behind handles.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

#[cfg(not(any(feature = "wgpu-30", feature = "wgpu-31")))]
compile_error!("gexec needs a wgpu version: turn on the feature `wgpu-31` or `wgpu-30`");

// `wgpu-31` is the default, so another version, which is always asked for, wins.
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu30 as wgpu;
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
pub extern crate wgpu31 as wgpu;

#[cfg(feature = "wgpu-30")]
extern crate naga30 as naga;
#[cfg(all(feature = "wgpu-31", not(feature = "wgpu-30")))]
extern crate naga31 as naga;

mod element;
mod error;
mod execution;
mod gpu;
mod graph;
mod handle;
mod inspect;
mod interner;
mod layout;
mod plan;
mod program;
mod region;
mod request;
mod runtime;
mod shader;
mod sync;
mod wgsl;

pub use bytemuck;
pub use element::{Atomic, GStruct, StructType, WgslType};
pub use error::{Error, Result};
pub use execution::{GExecution, HostLayout, IntoExecution, Params};
pub use gpu::Gpu;
pub use graph::{Flag, Graph, MAX_NODES, Size};
pub use handle::{GBuffer, GLength, GSampler, GTexture, GUniform, texel};
pub use inspect::{Explanation, Profile, Timing};
pub use layout::{Declarations, GLayout, Visitor};
pub use program::{Constant, Domain, Expression, Extent, GProgram, ProgramBuilder};
pub use region::GBufferRegion;
pub use request::GpuRequest;
pub use runtime::{GPlan, LoopReport, Overflow, PlanStats, Readback, Report, Run};
