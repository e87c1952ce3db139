use gexec::{GBuffer, GExecution, GProgram, Graph, Result, Size};
use gexec_derive::GLayout;

use crate::stock::stock;

/// The numbers from 0 up to `len`, which is a number or the length of a buffer.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(iota(4).then(scan::inclusive()).apply(&gpu, ())?, [0, 1, 3, 6]);
/// # Ok::<(), gexec::Error>(())
/// ```
///
/// For the indices of a buffer, [`graph.map(buffer, "i")`](Graph::map) needs no pass or memory.
pub fn iota(len: impl Into<Size>) -> GExecution<(), (), GBuffer<u32>> {
    let len = len.into();
    stock("iota", move |graph, ()| {
        let output = graph.uninit(len)?;
        add(graph, output)
    })
}

/// Sets each item of a buffer to its index.
pub fn iota_into() -> GExecution<(), GBuffer<u32>> {
    stock("iota", add)
}

#[derive(Clone, Copy, GLayout)]
struct Numbering {
    output: GBuffer<u32>,
}

fn add(graph: &mut Graph<'_>, output: GBuffer<u32>) -> Result<GBuffer<u32>> {
    let source = gexec_shaders::indexing::IOTA;
    let program = GProgram::<(), Numbering>::each("items", |layout| layout.output, source)?;
    Ok(graph.add(program, Numbering { output })?.output)
}
