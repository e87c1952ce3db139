//! Keeping some items, in their order. The output's length lives on the GPU.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! assert_eq!(compact::<u32>("x >= 10u").apply(&gpu, &[4, 40, 9, 10])?, [40, 10]);
//! assert_eq!(compact::indices::<u32>("x >= 10u").apply(&gpu, &[4, 40, 9, 10])?, [1, 3]);
//! assert_eq!(compact::flagged().apply(&gpu, (&[0.5, 1.5], &[0, 1]))?, [1.5]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! A predicate is a WGSL expression of the item `x` and its index `i`. The output of an `_into`
//! form must be [counted](gexec::GBufferRegion::counted); what does not fit is reported as overflow.

pub(crate) mod functions;
mod marking;
mod ranks;

use gexec::{Expression, GBuffer, GExecution, GStruct, Graph, Result};
pub(crate) use marking::{add as add_marked, add_ranks, add_with_ranks};
pub(crate) use ranks::{Ranks, Unmarked};

use crate::marks::Marks;
use crate::stock::{stock, stock_into};

/// On `(items, flags)`: the items whose flags are not zero.
pub fn flagged<T: GStruct>() -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<T>> {
    stock("compact", |graph, (items, flags)| add(graph, items, flags, None))
}

/// [`flagged`] on `((items, flags), output)`.
pub fn flagged_into<T: GStruct>()
-> GExecution<(), ((GBuffer<T>, GBuffer<u32>), GBuffer<T>), GBuffer<T>> {
    stock_into("compact", |graph, ((items, flags), output)| add(graph, items, flags, Some(output)))
}

/// The indices of the items for which `predicate` holds.
pub fn indices<T: GStruct>(
    predicate: impl Into<Expression>,
) -> GExecution<(), GBuffer<T>, GBuffer<u32>> {
    let predicate = predicate.into();
    stock("compact", move |graph, input| add_indices(graph, input, &predicate, None))
}

/// [`indices`] on `(input, output)`.
pub fn indices_into<T: GStruct>(
    predicate: impl Into<Expression>,
) -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<u32>> {
    let predicate = predicate.into();
    stock_into("compact", move |graph, (input, output)| {
        add_indices(graph, input, &predicate, Some(output))
    })
}

fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    flags: GBuffer<u32>,
    output: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    add_marked(graph, input, Marks::flags(flags), output)
}

fn add_indices<T: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    predicate: &Expression,
    output: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let (indices, flags) = (graph.map(input, "i")?, flags_of(graph, input, predicate)?);
    add(graph, indices, flags, output)
}

pub(crate) fn flags_of<T: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    predicate: &Expression,
) -> Result<GBuffer<u32>> {
    graph.map(input, predicate.clone().passed_to("bool").passed_to("u32"))
}
