//! A typed GPU execution graph on wgpu. Compose your own WGSL with stock programs, and gexec
//! resolves the buffers, orders the work and submits it as one command buffer.
//!
//! ```
//! use gexec::prelude::*;
//!
//! // Describe: this needs no device.
//! let square = GProgram::<(), GBuffer<u32>>::each("square", |data| *data, "data[i] *= data[i];")?;
//! let pipeline = square.then(compact("x >= 10u")).then(sort::keys()).then(scan::inclusive());
//!
//! // Compile once.
//! let gpu = Gpu::request().block_on()?;
//! let mut region = GBufferRegion::new(&gpu);
//! let numbers = region.upload(&[5, 1, 4, 3])?;
//! let mut plan = pipeline.compile(&mut region, &(), numbers)?;
//!
//! // Run any number of times.
//! plan.run(&mut region)?;
//! assert_eq!(region.read(plan.output())?.wait()?, [16, 41]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | Open a device, or use the application's | [`Gpu`] |
//! | Make, import, write and read buffers and textures | [`GBufferRegion`] |
//! | Name a kernel's resources and element types | [`trait@GLayout`], [`element`], [`trait@GStruct`] |
//! | Write a kernel | [`GProgram`], [`ProgramBuilder`], [`Collectives`] |
//! | Keep shaders in files, and reload them | [`ShaderFiles`] |
//! | Compose kernels | [`GExecution`] |
//! | Use transients, fused maps, loops and gates | [`Graph`] |
//! | Run, record into an encoder, grow, explain or profile | [`GPlan`] |
//! | Put a render pass into a plan | [`Graph::node`] |
//! | Total | [`scan`], [`reduce`], [`segmented`], [`group`], [`histogram`], [`pyramid`] |
//! | Order and select | [`sort`], [`mod@compact`], [`partition()`], [`runs`] |
//! | Move and multiply items | [`gather()`], [`scatter()`], [`iota()`], [`expand()`] |
//! | Rank, merge and match keys | [`top_k`], [`merge`], [`search`], [`join`] |
//! | Cut and append | [`slice()`], [`take()`], [`concat()`] |
//! | Run on data that comes in chunks | [`Pipe`], [`streaming`] |
//! | Pass work between kernels | [`GQueue`], [`queue`], [`jobs`] |
//!
//! # What gexec promises
//!
//! - A plan gives the result of running its nodes one at a time, in the order written. Culling,
//!   reordering, shared memory and fusion never show in a result. Only floats can round differently, where
//!   a reduction is grouped differently or a driver contracts a fused program.
//! - `run` and `encode` make one command buffer, and nothing in it waits for the host.
//! - A length can live on the GPU. An overflow never writes out of bounds and is never silent.
//! - Everything runs on wgpu's default limits with no optional feature, and faster with more.
//! - Bad input gives an [`Error`] that names the cause, and leaves the region and the plan usable.
//!
//! # Cargo features
//!
//! | Feature | Effect |
//! | --- | --- |
//! | `wgpu-31` (default) | Builds on wgpu 31, which is re-exported as [`wgpu`] |
//! | `wgpu-30` | Builds on wgpu 30 instead |
//! | `glam`, `glam-033` | Makes the types of glam 0.34, or 0.33, elements and fields |
//! | `half` | Makes the `f16` of the `half` crate an element and a field |
//! | `wesl` | Lets [shader files](ShaderFiles) import from each other |
//! | `watch` | Adds `ShaderFiles::watching`, which notices edits through `notify` |

#![forbid(unsafe_code)]

#[doc(hidden)]
pub use gexec_core::unstable;
pub use gexec_core::{Atomic, GStruct, StructType, WgslType};
pub use gexec_core::{Chunk, Columns, Pipe};
pub use gexec_core::{CompileOptions, GExecution, HostLayout, IntoExecution, Params};
pub use gexec_core::{Constant, Domain, Expression, Extent, GProgram, ProgramBuilder};
pub use gexec_core::{Declarations, GLayout, Visitor};
pub use gexec_core::{Error, GBufferRegion, Gpu, GpuRequest, Result};
pub use gexec_core::{Explanation, Profile, Timing};
pub use gexec_core::{Flag, Graph, MAX_NODES, Size};
pub use gexec_core::{GBuffer, GLength, GSampler, GTexture, GUniform, texel};
pub use gexec_core::{GComparisonSampler, TextureShape};
pub use gexec_core::{GPlan, LoopReport, Overflow, PendingPlan, PlanStats, Report};
pub use gexec_core::{NodeBuilder, Resources};
pub use gexec_core::{Readback, Run, ShaderFiles, SlicedRun};
pub use gexec_core::{bytemuck, wgpu};
/// Makes a struct an element of buffers and uniforms, with a WGSL twin of the same name.
///
/// ```
/// use gexec::prelude::*;
///
/// #[gexec::element]
/// #[derive(Debug, PartialEq)]
/// struct Score {
///     player: u32,
///     points: f32,
/// }
///
/// let scores = [Score { player: 1, points: 9.5 }, Score { player: 2, points: -3.0 }];
/// let ranking = sort::records::<f32, Score>("x.points");
/// assert_eq!(ranking.apply(&Gpu::request().block_on()?, &scores)?, [scores[1], scores[0]]);
/// # Ok::<(), gexec::Error>(())
/// ```
///
pub use gexec_derive::element;
pub use gexec_derive::{GLayout, GStruct};
pub use gexec_primitives::queue::GQueue;
pub use gexec_primitives::{Collectives, Number, Operator, Scalar};
pub use gexec_primitives::{compact, compact_into, group, histogram, reduce, scan, sort};
pub use gexec_primitives::{concat, concat_into, slice, slice_into, take, take_into};
pub use gexec_primitives::{expand, expand_into, partition, partition_into, runs, segmented};
pub use gexec_primitives::{gather, gather_into, iota, iota_into, scatter, scatter_into};
pub use gexec_primitives::{jobs, pyramid, queue};
pub use gexec_primitives::{join, merge, search, streaming, top_k};

/// What most programs need: `use gexec::prelude::*;`.
pub mod prelude {
    pub use gexec_core::bytemuck::{Pod, Zeroable};

    pub use crate::{
        Atomic, Expression, Extent, Flag, GBuffer, GBufferRegion, GExecution, GLayout, GLength,
        GPlan, GProgram, GQueue, GSampler, GStruct, GTexture, GUniform, Gpu, Graph, IntoExecution,
        Size, bytemuck, texel,
    };
    pub use crate::{
        Collectives, Operator, compact, compact_into, group, histogram, reduce, scan, sort,
    };
    pub use crate::{GComparisonSampler, TextureShape};
    pub use crate::{concat, concat_into, slice, slice_into, take, take_into};
    pub use crate::{expand, expand_into, partition, partition_into, runs, segmented};
    pub use crate::{gather, gather_into, iota, iota_into, scatter, scatter_into};
    pub use crate::{jobs, pyramid, queue};
    pub use crate::{join, merge, search, streaming, top_k};
}
