//! Conjugate gradients, with a V-cycle as the preconditioner.

use gexec::Result;
use gexec::prelude::*;

use super::cycle::Hierarchy;
use super::equation::{Equation, Quads, with_stencil};
use crate::program::kernel_threads;
use crate::wgsl;

#[gexec::element]
struct Progress {
    /// The squared residual at which to stop.
    allowed: f32,
    /// The product of the direction and what it drains.
    curvature: f32,
    /// How much of the last direction goes into the next.
    memory: f32,
    stride: f32,
}

#[derive(Clone, Copy, GLayout)]
struct Search {
    /// Its excess becomes the residual, and its potential a cycle's correction.
    #[gexec(flatten)]
    equation: Equation,
    solution: Quads,
    direction: Quads,
    /// What a stride of 1 along the direction takes from the residual.
    drain: Quads,
    sums: GBuffer<[f32; 4]>,
    progress: GBuffer<Progress>,
    done: GBuffer<u32>,
    tolerance: GUniform<f32>,
    max_cycles: GUniform<u32>,
}

/// Improves the equation's potential in place.
pub(super) fn solve(
    graph: &mut Graph<'_>,
    equation: Equation,
    tolerance: f32,
    max_cycles: u32,
) -> Result<Equation> {
    let quads = equation.fluid.grid().quads().iter().product::<u32>() as usize;
    // Each workgroup of `summing.wgsl` adds up one quad for each of its invocations.
    let threads = kernel_threads(graph.gpu());
    let search = Search {
        equation,
        solution: equation.potential,
        direction: equation.uninit(graph)?,
        drain: equation.uninit(graph)?,
        sums: graph.uninit(quads.div_ceil(threads as usize))?,
        progress: graph.uninit(1)?,
        done: graph.uninit(1)?,
        tolerance: graph.uniform(tolerance)?,
        max_cycles: graph.uniform(max_cycles)?,
    };
    let summing = |name: &str, source: &str, over_quads: bool| {
        let program = GProgram::<(), Search>::builder(name).helpers(wgsl::GRID).helpers(source);
        let program = with_stencil(program).over(move |_, _| if over_quads { quads } else { 1 });
        program
            .constant("OVER_QUADS", over_quads)
            .constant("THREADS", threads)
            .uninit_workgroup_memory()
    };
    let judge = |begins: bool| {
        let program = summing("judge", wgsl::JUDGE, false).constant("BEGINS", begins);
        program.overwrites("mean").kernel(wgsl::SUMMING)
    };
    let iteration = [
        summing("probe", wgsl::PROBE, true).kernel(wgsl::SUMMING)?,
        summing("steer", wgsl::STEER, false).kernel(wgsl::SUMMING)?,
        summing("advance", wgsl::ADVANCE, true).kernel(wgsl::SUMMING)?,
        judge(false)?,
    ];

    let hierarchy = Hierarchy::new(graph, equation.fluid.grid())?;
    graph.add(summing("begin", wgsl::BEGIN, true).kernel(wgsl::SUMMING)?, search)?;
    graph.add(judge(true)?, search)?;
    let is_done = |(): &()| search.done;
    graph.repeat_until(max_cycles, (), is_done, |graph, ()| {
        let potential = hierarchy.cycle(graph, equation)?;
        let search = Search { equation: Equation { potential, ..equation }, ..search };
        iteration.iter().try_for_each(|program| graph.add(program, search).map(drop))
    })?;
    Ok(equation)
}
