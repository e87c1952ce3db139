//! The steps of an expansion, for any program that writes a counted number of outputs for each item.

use gexec::{GBuffer, GLayout, GProgram, GStruct, Graph, ProgramBuilder, Result};
use gexec_derive::GLayout;
use gexec_shaders::{expand as wgsl, shared};

use crate::operator::Operator;
use crate::scan;
use crate::tuning::Tuning;

const THREADS: u32 = 256;
/// The outputs of each invocation.
const ROWS: u32 = 8;

#[derive(Clone, Copy, GLayout)]
pub(super) struct Expansion<T> {
    /// Where the outputs of each item end.
    pub(super) sorted: GBuffer<u32>,
    pub(super) output: GBuffer<T>,
}

/// Where the outputs of each item end. The sums stop at `u32::MAX`.
pub(crate) fn add_ends(graph: &mut Graph<'_>, counts: GBuffer<u32>) -> Result<GBuffer<u32>> {
    let saturating_sum = Operator::new("a + min(b, ~a)", 0);
    scan::add(graph, &saturating_sum, true, counts, None)
}

/// Sets the length of `output` to the last of `ends`.
pub(crate) fn set_total<T: GStruct>(
    graph: &mut Graph<'_>,
    ends: GBuffer<u32>,
    output: GBuffer<T>,
) -> Result<()> {
    let total = GProgram::<(), Expansion<T>>::each("total", |_| 1, wgsl::TOTAL)?;
    graph.add(total, Expansion { sorted: ends, output }).map(drop)
}

/// The kernel that calls `emit(at, item, rank)` for each output. The builder runs over the outputs
/// and declares that function, and its layout has the ends as `sorted`.
pub(crate) fn origins<L: GLayout>(
    graph: &Graph<'_>,
    builder: ProgramBuilder<(), L>,
) -> Result<GProgram<(), L>> {
    let threads = THREADS.min(Tuning::of(graph.gpu()).most_threads);
    builder
        .tile(threads * ROWS)
        .constant("THREADS", threads)
        .constant("ROWS", ROWS)
        .helpers(shared::SEARCH)
        .kernel(wgsl::ORIGINS)
}
