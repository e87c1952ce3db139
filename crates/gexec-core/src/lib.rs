//! The compiler and the runtime of gexec. Applications depend on `gexec`, which re-exports all of
//! this.
//!
//! The modules are layers, and each imports only those in earlier rows:
//!
//! ```text
//! base             errors, ids, element types and handles
//! wgsl, schedule   shader text; the order of steps and the sharing of scratch
//! shader           what a program reads and writes, and its generated modules
//! files            shader files, their imports and their versions
//! device, ir       the GPU with its caches; the intermediate representation
//! trace            builds the IR, and refuses what is wrong in it
//! passes           rewrite the IR
//! codegen          turns each op into a dispatch with its bindings
//! region           owns the resources behind handles
//! front            layouts, programs, executions and `Graph`
//! runtime          plans: binding, encoding, reports and taint
//! inspect          explanations, profiles and taps
//! unstable         hooks for the stock programs, which are not part of the API
//! ```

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

mod base;
mod codegen;
mod device;
mod files;
mod front;
mod inspect;
mod ir;
mod passes;
mod region;
mod runtime;
mod schedule;
mod shader;
mod stream;
mod trace;
#[doc(hidden)]
pub mod unstable;
mod wgsl;

pub use base::Constant;
pub use base::element::{Atomic, GStruct, StructType, WgslType};
pub use base::error::{Error, Result};
pub use base::handle::{GBuffer, GComparisonSampler, GLength, GSampler, GTexture, GUniform, texel};
pub use base::texture::TextureShape;
pub use bytemuck;
pub use device::{Gpu, GpuRequest, Readback};
pub use files::ShaderFiles;
pub use front::execution::{GExecution, IntoExecution, Params};
pub use front::graph::{Flag, Graph, NodeBuilder, Size};
pub use front::layout::{Declarations, GLayout, Visitor};
pub use front::program::{Domain, Expression, Extent, GProgram, ProgramBuilder};
pub use front::resources::Resources;
pub use inspect::{Explanation, Profile, Timing};
pub use region::GBufferRegion;
pub use runtime::{
    CompileOptions, GPlan, HostLayout, LoopReport, Overflow, PendingPlan, PlanStats, Report, Run,
    SlicedRun,
};
pub use stream::{Chunk, Columns, Pipe};
pub use trace::MAX_NODES;
