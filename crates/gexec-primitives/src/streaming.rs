//! Steps that carry a state through a stream, so that it gives what its items would give at once.
//!
//! ```
//! use gexec::prelude::*;
//!
//! # let gpu = Gpu::request().block_on()?;
//! let chunks = [vec![3_u32, 1, 3], vec![], vec![1, 3]];
//! assert_eq!(streaming::counts_by_key().fold(&gpu, &chunks)?, (vec![1_u32, 3], vec![2, 3]));
//!
//! let mut pipe = streaming::inclusive_scan(Operator::<u32>::sum()).stateful_pipe(&gpu)?;
//! let sums: Vec<Vec<u32>> = pipe.iter(&chunks).collect::<gexec::Result<_>>()?;
//! assert_eq!(sums, [vec![3, 4, 7], vec![], vec![8, 11]]);
//! # Ok::<(), gexec::Error>(())
//! ```
//!
//! Each is an execution from `(chunk, state)` to `(result, state)` whose state starts empty, for
//! [`GExecution::fold`], [`GExecution::stateful_pipe`], or a step of your own. How floats round depends
//! on where the chunks are cut.

use gexec::{GBuffer, GExecution, GLayout, GProgram, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;

use crate::operator::Operator;
use crate::slicing::concat;
use crate::sort::{Key, Pairs};
use crate::stock::stock;
use crate::top_k::TopK;
use crate::{group, reduce, scan};

/// A step with chunks of `L` and a state of `S`, and with no result for each chunk.
type Fold<L, S> = GExecution<(), (L, S), ((), S)>;

/// A step from items to as many, whose state is the total so far.
type Running<T> = GExecution<(), (GBuffer<T>, GBuffer<T>)>;

#[derive(Clone, Copy, GLayout)]
struct Combining<T> {
    earlier: GBuffer<T>,
    later: GBuffer<T>,
    output: GBuffer<T>,
}

/// The running totals, each with its own item.
pub fn inclusive_scan<T: GStruct>(operator: Operator<T>) -> Running<T> {
    running(scan::by(operator.clone()).inclusive(), operator)
}

/// The running totals, each without its own item.
pub fn exclusive_scan<T: GStruct>(operator: Operator<T>) -> Running<T> {
    running(scan::by(operator.clone()).exclusive(), operator)
}

/// The total of all items, as the one item of the state.
pub fn reduce<T: GStruct>(operator: Operator<T>) -> Fold<GBuffer<T>, GBuffer<T>> {
    totals(reduce::by(operator.clone()), operator)
}

/// Combines the outputs of `per_chunk` item by item. That is a reduction, a grouping by index, a weighted
/// histogram, or any execution that ends in one. An output that is shorter than another
/// adds nothing to the totals past its end.
///
/// For a sum that can pass 2³², map the items to `u64` within `per_chunk`.
pub fn totals<L: GLayout, T: GStruct>(
    per_chunk: GExecution<(), L, GBuffer<T>>,
    operator: Operator<T>,
) -> Fold<L, GBuffer<T>> {
    GExecution::build(move |graph, _, (chunk, earlier)| {
        let later = graph.add(&per_chunk, chunk)?;
        let output = graph.uninit(Size::from(earlier) - later + later)?;
        Ok(((), combine(graph, &operator, Combining { earlier, later, output }, false)?))
    })
}

/// Adds up the counts of `per_chunk`, such as a histogram's, in 64 bits.
pub fn counts<L: GLayout>(per_chunk: GExecution<(), L, GBuffer<u32>>) -> Fold<L, GBuffer<u64>> {
    let widened = GExecution::build(|graph, _, counts| widen(graph, counts));
    totals(per_chunk.then(widened), Operator::sum())
}

/// On chunks of `(keys, values)`: the distinct keys, ascending, and their totals.
pub fn totals_by_key<K: Key, T: GStruct>(operator: Operator<T>) -> Fold<Pairs<K, T>, Pairs<K, T>> {
    let by_key = group::by_key().totals(operator);
    merged(by_key.clone(), by_key)
}

/// The distinct keys, ascending, and how often each occurs.
pub fn counts_by_key<K: Key>() -> Fold<GBuffer<K>, Pairs<K, u64>> {
    let per_chunk = GExecution::build(|graph, _, keys| {
        let (keys, counts) = graph.add(group::by_key().counts(), keys)?;
        Ok((keys, widen(graph, counts)?))
    });
    merged(per_chunk, group::by_key().totals(Operator::sum()))
}

/// The keys that `top` picks from the whole stream.
pub fn top_keys<K: Key>(top: TopK) -> Fold<GBuffer<K>, GBuffer<K>> {
    GExecution::build(move |graph, _, (keys, earlier)| {
        let later = graph.add(top.keys(), keys)?;
        Ok(((), graph.add(concat().then(top.keys()), (earlier, later))?))
    })
}

/// On chunks of `(keys, values)`: the pairs that `top` picks. Of equal keys, the earlier ones win.
pub fn top_pairs<K: Key, V: GStruct>(top: TopK) -> Fold<Pairs<K, V>, Pairs<K, V>> {
    merged(top.pairs(), top.pairs())
}

fn running<T: GStruct>(per_chunk: GExecution<(), GBuffer<T>>, operator: Operator<T>) -> Running<T> {
    let total = reduce(operator.clone());
    stock("running scan", move |graph, (items, earlier)| {
        let (later, output) = (graph.add(&per_chunk, items)?, graph.uninit(items)?);
        let output = combine(graph, &operator, Combining { earlier, later, output }, true)?;
        Ok((output, graph.add(&total, (items, earlier))?.1))
    })
}

/// Adds `combine.wgsl`, and gives its output.
fn combine<T: GStruct>(
    graph: &mut Graph<'_>,
    operator: &Operator<T>,
    layout: Combining<T>,
    is_carry: bool,
) -> Result<GBuffer<T>> {
    let builder = GProgram::<(), Combining<T>>::builder("combine").over(|_, layout| layout.output);
    let program = operator.declare(builder).constant("IS_CARRY", is_carry);
    Ok(graph.add(program.each(gexec_shaders::stream::COMBINE)?, layout)?.output)
}

fn widen(graph: &mut Graph<'_>, counts: GBuffer<u32>) -> Result<GBuffer<u64>> {
    graph.map(counts, "vec2(x, 0u)")
}

/// The step that appends the pairs of `per_chunk` to the state, and passes them all through `merge`.
fn merged<L: GLayout, K: GStruct, V: GStruct>(
    per_chunk: GExecution<(), L, Pairs<K, V>>,
    merge: GExecution<(), Pairs<K, V>>,
) -> Fold<L, Pairs<K, V>> {
    GExecution::build(move |graph, _, (chunk, earlier): (L, Pairs<K, V>)| {
        let later = graph.add(&per_chunk, chunk)?;
        graph.require_len(earlier.1, earlier.0)?;
        let keys = graph.add(concat(), (earlier.0, later.0))?;
        let values = graph.add(concat(), (earlier.1, later.1))?;
        Ok(((), graph.add(&merge, (keys, values))?))
    })
}
