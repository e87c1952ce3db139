//! Expands the matches of each left key into pairs of indices.

use gexec::{GBuffer, GProgram, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::join as wgsl;

use super::table::{self, Matches};
use crate::expand::kernel;
use crate::sort::Key;
use crate::stock::Through;
use crate::tuning::Tuning;

/// The storage bindings of a [`Pairing`] that uses all its fields.
const BINDINGS_WITH_ROWS: u32 = 5;

#[derive(Clone, Copy, GLayout)]
struct Pairing {
    /// Where the pairs of each left key end.
    sorted: GBuffer<u32>,
    matches: GBuffer<[u32; 2]>,
    rows: GBuffer<u32>,
    left: GBuffer<u32>,
    right: GBuffer<u32>,
}

pub(super) fn add<K: Key>(
    graph: &mut Graph<'_>,
    (left_keys, right_keys): (GBuffer<K>, GBuffer<K>),
    (left, right): (GBuffer<u32>, GBuffer<u32>),
) -> Result<(GBuffer<u32>, GBuffer<u32>)> {
    let Matches { ranges, rows } = table::matches(graph, left_keys, right_keys)?;
    let counts = graph.map(ranges, "x.y")?;
    let ends = kernel::add_ends(graph, counts)?;
    kernel::set_total(graph, ends, left)?;
    kernel::set_total(graph, ends, right)?;

    // After an overflow, each output still holds as many of the first pairs as fit in it.
    let longer = if graph.capacity(left)? >= graph.capacity(right)? { left } else { right };
    let looks_up = Tuning::of(graph.gpu()).storage_bindings >= BINDINGS_WITH_ROWS;
    let builder = GProgram::<(), Pairing>::builder("pairs")
        .over(move |_, _| longer)
        .constant("LOOKS_UP", looks_up)
        .overwrites("left")
        .overwrites("right")
        .helpers(wgsl::EMIT);
    let layout = Pairing { sorted: ends, matches: ranges, rows, left, right };
    graph.add(kernel::origins(graph, builder)?, layout)?;
    if !looks_up {
        let look_up = GProgram::<(), Through<u32>>::each("look up", |l| l.output, wgsl::LOOK_UP)?;
        graph.add(look_up, Through { input: rows, output: right })?;
    }
    Ok((left, right))
}
