//! A typed GPU execution graph on wgpu.

#![forbid(unsafe_code)]

pub use gexec_core::*;
pub use gexec_derive::{GLayout, GStruct};
pub use gexec_primitives::queue::GQueue;
pub use gexec_primitives::{Collectives, Number, Operator, Scalar};
pub use gexec_primitives::{compact, compact_into, histogram, reduce, scan, sort};
pub use gexec_primitives::{expand, expand_into, partition, partition_into, runs, segmented};
pub use gexec_primitives::{gather, gather_into, iota, iota_into, scatter, scatter_into};
pub use gexec_primitives::{jobs, queue};

/// What most programs need: `use gexec::prelude::*;`.
pub mod prelude {
    pub use gexec_core::bytemuck::{Pod, Zeroable};
    pub use pollster::FutureExt as _;

    pub use crate::{
        Atomic, Expression, Extent, Flag, GBuffer, GBufferRegion, GExecution, GLayout, GLength,
        GPlan, GProgram, GQueue, GSampler, GStruct, GTexture, GUniform, Gpu, Graph, IntoExecution,
        Size, bytemuck,
    };
    pub use crate::{Collectives, Operator, compact, compact_into, histogram, reduce, scan, sort};
    pub use crate::{expand, expand_into, partition, partition_into, runs, segmented};
    pub use crate::{gather, gather_into, iota, iota_into, scatter, scatter_into};
}
