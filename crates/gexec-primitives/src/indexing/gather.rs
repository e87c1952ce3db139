use gexec::{GBuffer, GExecution, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;

use crate::stock::{output_like, stock, stock_into};

/// On `(items, indices)`: `items[index]` for each index. An index past the length of `items` gives
/// an item of zeros.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(gather().apply(&gpu, (&[0.5, 1.5], &[1, 1, 9, 0]))?, [1.5, 1.5, 0.0, 0.5]);
/// # Ok::<(), gexec::Error>(())
/// ```
pub fn gather<T: GStruct>() -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<T>> {
    stock("gather", |graph, (items, indices)| add(graph, items, indices, None))
}

/// [`gather`] on `((items, indices), output)`.
pub fn gather_into<T: GStruct>()
-> GExecution<(), ((GBuffer<T>, GBuffer<u32>), GBuffer<T>), GBuffer<T>> {
    stock_into("gather", |graph, ((items, indices), output)| {
        add(graph, items, indices, Some(output))
    })
}

#[derive(Clone, Copy, GLayout)]
struct Gathering<T> {
    items: GBuffer<T>,
    indices: GBuffer<u32>,
    output: GBuffer<T>,
}

fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    items: GBuffer<T>,
    indices: GBuffer<u32>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let output = output_like(graph, given, indices)?;
    let source = gexec_shaders::indexing::GATHER;
    let program = GProgram::<(), Gathering<T>>::each("items", |layout| layout.output, source)?;
    Ok(graph.add(program, Gathering { items, indices, output })?.output)
}
