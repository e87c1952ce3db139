//! Moving some items before the others. Both groups keep their order.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let (items, split) = partition::<u32>("x >= 10u").apply(&gpu, &[4, 40, 9, 10])?;
//! assert_eq!((items, split), (vec![40, 10, 4, 9], vec![2]));
//! assert_eq!(partition::flagged().apply(&gpu, (&[0.5, 1.5], &[0, 1]))?.0, [1.5, 0.5]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! A predicate is a WGSL expression of the item `x` and its index `i`. One pass counts and one
//! moves. [`Graph::counted_by`] gives the first group alone, without a copy.

pub(crate) mod functions;

use gexec::{GBuffer, GExecution, GLength, GStruct, Graph, Result};
use gexec_derive::GLayout;

use crate::compact::Loads;
use crate::marks::Marks;
use crate::operator::Operator;
use crate::reduce;
use crate::stock::{copied_to, output_like, stock};
use crate::tiles::{Builder, Tiles};
use crate::tuning::Tuning;

/// Those of a [`Partition`], and the chain.
const STORAGE_BINDINGS: u32 = 5;

/// `(items, split)`. The one word of `split` is the number of items in the first group.
pub type Parts<T> = (GBuffer<T>, GBuffer<u32>);

/// On `(items, flags)`: the items whose flags are not zero, and then the others.
pub fn flagged<T: GStruct>() -> GExecution<(), (GBuffer<T>, GBuffer<u32>), Parts<T>> {
    stock("partition", |graph, (items, flags)| add(graph, items, flags, None))
}

/// [`flagged`] on `((items, flags), (output, split))`.
pub fn flagged_into<T: GStruct>() -> GExecution<(), ((GBuffer<T>, GBuffer<u32>), Parts<T>), Parts<T>>
{
    stock("partition", |graph, ((items, flags), parts)| add(graph, items, flags, Some(parts)))
}

#[derive(Clone, Copy, GLayout)]
struct Partition<T> {
    input: GBuffer<T>,
    marks: GBuffer<u32>,
    split: GBuffer<u32>,
    /// The same number as a uniform. Only one of the two is bound.
    split_length: GLength,
    output: GBuffer<T>,
}

fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    flags: GBuffer<u32>,
    given: Option<Parts<T>>,
) -> Result<Parts<T>> {
    let (given_output, given_split) = given.unzip();
    let output = output_like(graph, given_output, input)?;
    // Both passes must see the same flags, however a predicate of floats is rounded.
    graph.materialize(flags)?;
    // Through `input`, because there may be more flags than items.
    let ones = graph.map2(input, flags, "u32(y != 0u)")?;
    let binds_split = Tuning::of(graph.gpu()).storage_bindings >= STORAGE_BINDINGS;
    // A given buffer may have no room yet, and then cannot serve as a counter.
    let total = given_split.filter(|_| binds_split);
    let split =
        graph.named("count", |graph| reduce::add(graph, &Operator::<u32>::sum(), ones, total))?;
    let split_length =
        if binds_split { input } else { graph.counted_by(input, split, 0)? }.length();

    let loads = Loads::of::<T>(graph);
    let describe = |builder: Builder<u32, Partition<T>>| {
        loads
            .declare(Marks::flags(flags).declare(builder))
            .helpers(gexec_shaders::partition::PARTITION)
            .constant("BINDS_SPLIT", binds_split)
            .overwrites("output")
    };
    Tiles {
        name: "tiles",
        operator: &Operator::sum(),
        shape: loads.shape,
        over: input.length(),
        capacity: graph.capacity(input)?,
        layout: Partition { input, marks: flags, split, split_length, output },
        describe: &describe,
    }
    .add(graph)?;
    Ok((output, if binds_split { split } else { copied_to(graph, split, given_split)? }))
}
