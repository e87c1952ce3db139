//! The search itself.

use anyhow::{Result, ensure};
use gexec::prelude::*;

use crate::edges::Edges;

/// A deeper graph goes on in the next run, from the frontier that this one left.
pub(crate) const LEVELS_A_RUN: u32 = 256;
/// A vertex with more edges is shared between invocations.
const SPAN_EDGES: u32 = 1024;
/// It reads as -1 through a cast.
const UNREACHED: u32 = u32::MAX;

/// Up to `SPAN_EDGES` edges of one vertex.
#[gexec::element]
struct Span {
    origin: u32,
    first_edge: u32,
}

#[derive(Clone, Copy, GLayout)]
struct Search {
    starts: GBuffer<u32>,
    targets: GBuffer<u32>,
    distances: GBuffer<Atomic<u32>>,
    frontier: GQueue<Span>,
}

pub(crate) struct Found {
    /// -1 for a vertex that cannot be reached.
    pub(crate) distances: Vec<i32>,
    pub(crate) runs: u32,
}

/// As many as leave one binding of `gpu` room for `starts`.
pub(crate) fn most_vertices(gpu: &Gpu) -> u32 {
    let bytes = gpu.limits().max_storage_buffer_binding_size.min(gpu.limits().max_buffer_size);
    (bytes / 4 - 1).min(i32::MAX as u64) as u32
}

pub(crate) fn search(gpu: &Gpu, edges: &Edges, source: u32) -> Result<Found> {
    let vertices = edges.vertices;
    ensure!(
        source < vertices,
        "--source is {source}, but the graph has {vertices} vertices, counted from 0"
    );

    // A dispatch pops the whole of one level, and what it pushes waits for the next.
    let expand = GProgram::<(), Search>::builder("expand")
        .over(|_, l| l.frontier)
        .constant("SPAN_EDGES", SPAN_EDGES)
        .constant("UNREACHED", UNREACHED)
        .each(include_str!("expand.wgsl"))?;
    let levels = expand.repeat_until(|_| LEVELS_A_RUN, |l| Flag::empty(l.frontier));

    let (starts, targets) = edges.by_vertex();
    let spans_of = |origin: u32| {
        let edges = starts[origin as usize]..starts[origin as usize + 1];
        edges.step_by(SPAN_EDGES as usize).map(move |first_edge| Span { origin, first_edge })
    };
    let mut distances = vec![UNREACHED; vertices as usize];
    distances[source as usize] = 0;

    let mut region = GBufferRegion::new(gpu);
    let layout = Search {
        starts: region.upload(&starts)?,
        targets: region.upload(&targets)?,
        distances: region.upload(&distances)?.atomic(),
        // No span is pushed twice, so this cannot overflow.
        frontier: GQueue::new(&mut region, (0..vertices).flat_map(spans_of).count())?,
    };
    layout.frontier.write(&mut region, &spans_of(source).collect::<Vec<_>>())?;

    let mut plan = levels.compile(&mut region, &(), layout)?;
    let mut runs = 1;
    while !plan.run(&mut region)?.wait()?.finished() {
        runs += 1;
    }
    Ok(Found { distances: region.read(layout.distances.cast())?.wait()?, runs })
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    fn on_the_host(edges: &Edges, source: u32) -> Vec<i32> {
        let mut neighbours = vec![Vec::new(); edges.vertices as usize];
        edges.pairs.iter().for_each(|&(from, to)| neighbours[from as usize].push(to as usize));
        let mut distances = vec![-1; neighbours.len()];
        let mut frontier = VecDeque::from([(source as usize, 0)]);
        while let Some((vertex, distance)) = frontier.pop_front() {
            if distances[vertex] < 0 {
                distances[vertex] = distance;
                frontier.extend(neighbours[vertex].iter().map(|&next| (next, distance + 1)));
            }
        }
        distances
    }

    #[test]
    fn distances_are_those_of_a_search_on_the_host() -> Result<()> {
        let gpu = Gpu::request().block_on()?;
        let path = Edges { vertices: 601, pairs: (0..600).map(|at| (at, at + 1)).collect() };
        let spokes = (1..100_000).flat_map(|leaf| [(0, leaf), (leaf, 0)]);
        let star = Edges { vertices: 100_001, pairs: spokes.collect() };
        let lone = Edges { vertices: 2, pairs: Vec::new() };
        for (edges, source, runs) in
            [(path, 3, 3), (star, 7, 1), (lone, 1, 1), (Edges::maze(40), 9, 1)]
        {
            let found = search(&gpu, &edges, source)?;
            assert!(found.distances == on_the_host(&edges, source), "{} vertices", edges.vertices);
            assert_eq!(found.runs, runs);
            assert!(search(&gpu, &edges, edges.vertices).is_err());
        }
        Ok(())
    }
}
