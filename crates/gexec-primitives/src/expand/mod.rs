//! Any number of outputs for each item, where only the GPU knows how many.
//!
//! The input is a count for each item, often a [`map`](Graph::map). The result has an [`Origin`]
//! for each output, in the items' order, so a program over it does the work of one output in each
//! invocation, however uneven the counts are.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let origins = expand(100).apply(&gpu, &[2, 0, 1])?;
//! let pairs = origins.iter().map(|origin| (origin.item, origin.rank));
//! assert_eq!(Vec::from_iter(pairs), [(0, 0), (0, 1), (2, 0)]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Outputs past the capacity are reported as overflow, which [`GPlan::grow`](gexec::GPlan::grow)
//! cures. The sum of the counts never wraps: one that passes `u32::MAX` is reported as that.

pub(crate) mod functions;
pub(crate) mod kernel;

use bytemuck::{Pod, Zeroable};
use gexec::{GBuffer, GProgram, Graph, Result};
use gexec_derive::GStruct;
use kernel::Expansion;

/// Where one output comes from.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, GStruct)]
pub struct Origin {
    /// The index of the item.
    pub item: u32,
    /// Which of that item's outputs it is, from 0.
    pub rank: u32,
}

fn add(
    graph: &mut Graph<'_>,
    counts: GBuffer<u32>,
    output: GBuffer<Origin>,
) -> Result<GBuffer<Origin>> {
    let ends = kernel::add_ends(graph, counts)?;
    kernel::set_total(graph, ends, output)?;
    let builder = GProgram::<(), Expansion<Origin>>::builder("origins")
        .over(|_, layout| layout.output)
        .overwrites("output")
        .helpers(gexec_shaders::expand::EMIT);
    Ok(graph.add(kernel::origins(graph, builder)?, Expansion { sorted: ends, output })?.output)
}
