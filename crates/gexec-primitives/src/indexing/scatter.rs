use gexec::{Atomic, GBuffer, GExecution, GLength, GProgram, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;
use gexec_shaders::indexing as wgsl;

use crate::stock::{stock, stock_into};

/// On `(items, indices)`: a buffer of `len` zeroed items, in which each item is put at its index.
/// `len` is a number or the length of a buffer.
///
/// The result is that of a loop over the items: of those with one index, the last wins, whole. An
/// item whose index is past the output's length is left out. This takes two passes, and a word of
/// scratch for each item of the output.
///
/// ```
/// use gexec::prelude::*;
///
/// # let gpu = Gpu::request().block_on()?;
/// assert_eq!(scatter(3).apply(&gpu, (&[5, 6, 7, 8], &[2, 0, 9, 2]))?, [6, 0, 8]);
/// # Ok::<(), gexec::Error>(())
/// ```
pub fn scatter<T: GStruct>(
    len: impl Into<Size>,
) -> GExecution<(), (GBuffer<T>, GBuffer<u32>), GBuffer<T>> {
    let len = len.into();
    stock("scatter", move |graph, (items, indices)| {
        let output = graph.transient(len)?;
        add(graph, items, indices, output)
    })
}

/// [`scatter`] on `((items, indices), output)`. The output keeps its length, and the items that no
/// index names.
pub fn scatter_into<T: GStruct>()
-> GExecution<(), ((GBuffer<T>, GBuffer<u32>), GBuffer<T>), GBuffer<T>> {
    stock_into("scatter", |graph, ((items, indices), output)| add(graph, items, indices, output))
}

#[derive(Clone, Copy, GLayout)]
struct Claiming {
    items: GLength,
    indices: GBuffer<u32>,
    claims: GBuffer<Atomic<u32>>,
}

#[derive(Clone, Copy, GLayout)]
struct Scattering<T> {
    items: GBuffer<T>,
    claims: GBuffer<u32>,
    output: GBuffer<T>,
}

fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    items: GBuffer<T>,
    indices: GBuffer<u32>,
    output: GBuffer<T>,
) -> Result<GBuffer<T>> {
    let claims = graph.transient::<u32>(output)?;
    let claim = GProgram::<(), Claiming>::each("claim", |layout| layout.items, wgsl::CLAIM)?;
    graph.add(claim, Claiming { items: items.length(), indices, claims: claims.atomic() })?;
    let place = GProgram::<(), Scattering<T>>::each("items", |l| l.output, wgsl::SCATTER)?;
    Ok(graph.add(place, Scattering { items, claims, output })?.output)
}
