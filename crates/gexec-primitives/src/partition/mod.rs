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

use gexec::{GBuffer, GExecution, GStruct, Graph, Result};

use crate::compact::{self, Unmarked};
use crate::marks::Marks;
use crate::stock::{output_like, output_of, stock, stock_into};

/// `(items, split)`. The one word of `split` is the number of items in the first group.
pub type Parts<T> = (GBuffer<T>, GBuffer<u32>);

/// On `(items, flags)`: the items whose flags are not zero, and then the others.
pub fn flagged<T: GStruct>() -> GExecution<(), (GBuffer<T>, GBuffer<u32>), Parts<T>> {
    stock("partition", |graph, (items, flags)| add(graph, items, flags, None))
}

/// [`flagged`] on `((items, flags), (output, split))`.
pub fn flagged_into<T: GStruct>() -> GExecution<(), ((GBuffer<T>, GBuffer<u32>), Parts<T>), Parts<T>>
{
    stock_into("partition", |graph, ((items, flags), parts)| add(graph, items, flags, Some(parts)))
}

fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    flags: GBuffer<u32>,
    given: Option<Parts<T>>,
) -> Result<Parts<T>> {
    let (given_output, given_split) = given.unzip();
    graph.require_len(flags, input)?;
    let output = output_like(graph, given_output, input)?;
    let ranks = compact::add_ranks(graph, input, Marks::flags(flags))?;
    ranks.move_items(graph, input, output, Unmarked::Kept)?;
    let split = output_of(graph, given_split, 1)?;
    ranks.store_count(graph, split).map(|()| (output, split))
}
