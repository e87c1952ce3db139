//! A binary search for each key, which needs no clear and takes long runs and gaps alike.

use bytemuck::{Pod, Zeroable};
use gexec::{GBuffer, GExecution, GProgram, Graph, Result, Size};
use gexec_derive::{GLayout, GStruct};

use crate::stock::{stock, stock_into};

/// The indices `start..end` at which a sorted buffer holds one key.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, GStruct)]
pub struct KeyRange {
    /// The number of lesser keys.
    pub start: u32,
    /// The index after the last.
    pub end: u32,
}

/// On ascending keys: the range of each key from 0 up to `keys`, which is a number or the length
/// of a buffer.
///
/// A key that does not occur has an empty range at its place, so `ranges[a].start` up to
/// `ranges[b].end` always spans the keys `a..=b`. Keys that are not sorted give meaningless
/// ranges, which still lie within the buffer.
pub fn ranges(keys: impl Into<Size>) -> GExecution<(), GBuffer<u32>, GBuffer<KeyRange>> {
    let keys = keys.into();
    stock("ranges", move |graph, sorted| {
        let output = graph.uninit(keys)?;
        add(graph, Search { sorted, output })
    })
}

/// [`ranges`] on `(sorted, output)`, with one key for each item of `output`.
pub fn ranges_into() -> GExecution<(), (GBuffer<u32>, GBuffer<KeyRange>), GBuffer<KeyRange>> {
    stock_into("ranges", |graph, (sorted, output)| add(graph, Search { sorted, output }))
}

#[derive(Clone, Copy, GLayout)]
struct Search {
    sorted: GBuffer<u32>,
    output: GBuffer<KeyRange>,
}

fn add(graph: &mut Graph<'_>, layout: Search) -> Result<GBuffer<KeyRange>> {
    let search = GProgram::<(), Search>::builder("search")
        .over(|_, layout| layout.output)
        .helpers(gexec_shaders::shared::SEARCH)
        .each(gexec_shaders::runs::RANGES)?;
    Ok(graph.add(search, layout)?.output)
}
