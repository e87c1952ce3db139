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

use bytemuck::{Pod, Zeroable};
use gexec::{GBuffer, GProgram, Graph, Result};
use gexec_derive::{GLayout, GStruct};
use gexec_shaders::{expand as wgsl, shared};

use crate::operator::Operator;
use crate::scan;
use crate::tuning::Tuning;

const THREADS: u32 = 256;
/// The outputs of each invocation.
const ROWS: u32 = 8;

/// Where one output comes from.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, GStruct)]
pub struct Origin {
    /// The index of the item.
    pub item: u32,
    /// Which of that item's outputs it is, from 0.
    pub rank: u32,
}

#[derive(Clone, Copy, GLayout)]
struct Expansion {
    /// Where the outputs of each item end.
    sorted: GBuffer<u32>,
    output: GBuffer<Origin>,
}

fn add(
    graph: &mut Graph<'_>,
    counts: GBuffer<u32>,
    output: GBuffer<Origin>,
) -> Result<GBuffer<Origin>> {
    let saturating_sum = Operator::new("a + min(b, ~a)", 0);
    let layout =
        Expansion { sorted: scan::add(graph, &saturating_sum, true, counts, None)?, output };
    graph.add(GProgram::<(), Expansion>::each("total", |_| 1, wgsl::TOTAL)?, layout)?;
    let threads = THREADS.min(Tuning::of(graph.gpu()).most_threads);
    let origins = GProgram::<(), Expansion>::builder("origins")
        .over(|_, layout| layout.output)
        .tile(threads * ROWS)
        .constant("THREADS", threads)
        .constant("ROWS", ROWS)
        .overwrites("output")
        .helpers(shared::SEARCH)
        .kernel(wgsl::ORIGINS)?;
    Ok(graph.add(origins, layout)?.output)
}
