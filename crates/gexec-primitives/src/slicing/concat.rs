use gexec::{GBuffer, GExecution, GProgram, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;

use crate::stock::{length_of, output_like, stock, stock_into};

/// On `(first, second)`: the items of `first`, and then those of `second`.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(concat().apply(&gpu, (&[5, 6], &[7]))?, [5, 6, 7]);
/// # Ok::<(), gexec::Error>(())
/// ```
pub fn concat<T: GStruct>() -> GExecution<(), (GBuffer<T>, GBuffer<T>), GBuffer<T>> {
    stock("concat", |graph, parts| add(graph, parts, None))
}

/// [`concat()`] on `((first, second), output)`.
pub fn concat_into<T: GStruct>()
-> GExecution<(), ((GBuffer<T>, GBuffer<T>), GBuffer<T>), GBuffer<T>> {
    stock_into("concat", |graph, (parts, output)| add(graph, parts, Some(output)))
}

#[derive(Clone, Copy, GLayout)]
struct Concatenation<T> {
    first: GBuffer<T>,
    second: GBuffer<T>,
    output: GBuffer<T>,
}

fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    (first, second): (GBuffer<T>, GBuffer<T>),
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let len = length_of(graph, Size::from(first) + second)?;
    let output = output_like(graph, given, len)?;
    let source = gexec_shaders::slicing::CONCAT;
    let program = GProgram::<(), Concatenation<T>>::each("items", |layout| layout.output, source)?;
    Ok(graph.add(program, Concatenation { first, second, output })?.output)
}
