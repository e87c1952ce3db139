//! The values of the chosen keys.

use gexec::unstable::{Hooks, Reach};
use gexec::{GBuffer, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;

use crate::indexing::{gather, gather_into};
use crate::stock::{fits_one_binding, output_like};

const THREADS: u32 = 128;
const WORKGROUPS: u32 = 64;

#[derive(Clone, Copy, GLayout)]
struct Gathering<V> {
    input: GBuffer<V>,
    indices: GBuffer<u32>,
    output: GBuffer<V>,
}

/// The items of `input` at `indices`, all of which are within its length.
pub(super) fn add<V: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<V>,
    indices: GBuffer<u32>,
    given: Option<GBuffer<V>>,
) -> Result<GBuffer<V>> {
    if fits_one_binding(graph, input)? {
        return match given {
            Some(output) => graph.add(gather_into(), ((input, indices), output)),
            None => graph.add(gather(), (input, indices)),
        };
    }
    let program = GProgram::<(), Gathering<V>>::builder("values")
        .over(|_, layout| layout.input)
        .workgroups(WORKGROUPS..=WORKGROUPS)
        .constant("THREADS", THREADS)
        .overwrites("output")
        .splits(1)
        .reaches("input", Reach::OwnItems)
        .kernel(gexec_shaders::top_k::VALUES)?;
    let output = output_like(graph, given, indices)?;
    Ok(graph.add(program, Gathering { input, indices, output })?.output)
}
