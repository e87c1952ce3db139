//! The dispatches of a radix sort: one count of all digits, and a pass for each 8 bits.

use gexec::unstable::Hooks;
use gexec::{Atomic, Error, GBuffer, GProgram, GStruct, GUniform, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::{shared, sort as wgsl};

use super::Order;
use super::column::Column;
use super::passes::{Digits, Pass, Passes, Tiling, chain_words, counts_words, declare_digits};
use super::shape::{DIGITS, SortShape};
use crate::stock::words_of;
use crate::tiles::Shape;
use crate::tuning::Tuning;

/// The words that link tiles have 30 bits for a count.
const MOST_ITEMS: usize = (1 << 30) - 1;

#[derive(Clone, Copy, GLayout)]
struct Counting<I> {
    input: GBuffer<I>,
    counts: GBuffer<Atomic<u32>>,
    chain: GBuffer<u32>,
    order: GUniform<Digits>,
}

/// The most items that a sort of `items` can have to move.
pub(super) fn checked_capacity<I: GStruct>(graph: &Graph<'_>, items: Column<I>) -> Result<usize> {
    let capacity = graph.capacity(items.input)?.min(graph.capacity(items.output)?);
    if capacity > MOST_ITEMS {
        let problem =
            format!("its capacity is {capacity}, but it takes at most {MOST_ITEMS} items");
        return Err(Error::invalid("a sort", problem));
    }
    Ok(capacity)
}

pub(super) fn add<I: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    order: Order,
    items: Column<I>,
    values: Option<Column<V>>,
) -> Result<()> {
    let (tuning, capacity) = (Tuning::of(graph.gpu()), checked_capacity(graph, items)?);
    let shape = SortShape::of(&tuning, items, values);
    let tiles = capacity.div_ceil(shape.items() as usize);
    let passes = Passes {
        order,
        shape,
        tiling: if tiles <= 1 { Tiling::Alone } else { Tiling::Whole },
        over: items.output.length(),
        counts: graph.transient(counts_words(order, 1.into()))?,
        chain: graph.uninit(chain_words(tiles, false))?,
    };
    if tiles <= 1 {
        return passes.add_all(graph, items, values);
    }
    add_count(graph, &passes, items.input)?;
    let fits_records = 8 * capacity as u64 <= graph.gpu().limits().max_storage_buffer_binding_size;
    let gains_by_records = (words_of::<I>(), words_of::<V>()) == (1, 1)
        && order.rounds() > 2
        && capacity >= tuning.least_paired_items as usize;
    match values {
        Some(values) if fits_records && gains_by_records => {
            add_as_records(graph, &passes, items.cast(), values.cast())
        }
        _ => passes.add_all(graph, items, values),
    }
}

/// Keeps each key beside its value between the first pass and the last. Each digit's run in a tile
/// is then one write of twice the length, for another copy of the input as scratch.
fn add_as_records(
    graph: &mut Graph<'_>,
    passes: &Passes,
    keys: Column<u32>,
    values: Column<u32>,
) -> Result<()> {
    let records: [GBuffer<[u32; 2]>; 2] = [graph.uninit(keys.output)?, graph.uninit(keys.output)?];
    let after = |pass: u32| (records[pass as usize % 2], None::<GBuffer<u32>>);
    let last = passes.order.rounds() - 1;
    let (input, output) = ((keys.input, Some(values.input)), (keys.output, Some(values.output)));
    passes.add(graph, Pass { index: 0, from: input, to: after(0), drops_items: false })?;
    for index in 1..last {
        let (from, to) = (after(index - 1), after(index));
        passes.add(graph, Pass { index, from, to, drops_items: false })?;
    }
    let drops_items = !keys.is_wanted;
    passes.add(graph, Pass { index: last, from: after(last - 1), to: output, drops_items })
}

fn add_count<I: GStruct>(graph: &mut Graph<'_>, passes: &Passes, input: GBuffer<I>) -> Result<()> {
    let (tuning, Passes { order, over, counts, chain, .. }) = (Tuning::of(graph.gpu()), *passes);
    let shape = Shape::fitted::<I>(&tuning, tuning.count_threads, tuning.count_rows);
    let fitting = (tuning.workgroup_bytes - 16) / (4 * DIGITS * order.rounds());
    let program = declare_digits::<I, _>(GProgram::builder("count"), order, 0, false)
        .over(move |_, _| over)
        .tile(shape.items())
        .workgroups(0..=tuning.count_workgroups)
        .constant("WORKGROUP_THREADS", shape.threads)
        .constant("ROWS", shape.rows)
        .constant("ROUNDS", order.rounds())
        .constant("COPIES", 1_u32 << fitting.min(tuning.count_copies).max(1).ilog2())
        .constant("SORT_TILE", passes.shape.items())
        .uninit_workgroup_memory()
        .sweeps(shape.rows)
        .helpers(shared::SWEEP)
        .kernel(wgsl::COUNT)?;
    // The count and the first pass must see the same bits.
    graph.materialize(input)?;
    let order = graph.uniform(Digits::of(order, 0))?;
    graph.add(program, Counting { input, counts: counts.atomic(), chain, order }).map(drop)
}
