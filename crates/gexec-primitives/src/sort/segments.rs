//! The dispatches of a segmented sort.
//!
//! One program reads the offsets. Segments that fit in workgroup memory are then merge sorted there,
//! and the longer ones go through the radix sort's passes together, each with tiles of its own.

use gexec::unstable::GraphHooks;
use gexec::{Atomic, Flag, GBuffer, GLength, GProgram, GStruct, GUniform, Graph, Result, Size};
use gexec_derive::GLayout;
use gexec_shaders::sort as wgsl;

use super::column::Column;
use super::passes::{Digits, Passes, Tiling, chain_words, counts_words, declare_digits};
use super::shape::SortShape;
use super::windows::Windows;
use super::{Order, radix};
use crate::segmented::BAD_OFFSETS;
use crate::stock::length_of;
use crate::tuning::Tuning;

/// The words of [`Finding::found`].
const IS_DISORDERED: usize = 0;
const LONG_SEGMENTS: usize = 1;
const TILES: usize = 2;

#[derive(Clone, Copy, GLayout)]
struct Finding {
    offsets: GBuffer<u32>,
    input_length: GLength,
    output_length: GLength,
    /// A bit for each item, which is set where a segment starts.
    heads: GBuffer<Atomic<u32>>,
    found: GBuffer<Atomic<u32>>,
    chain: GBuffer<Atomic<u32>>,
}

#[derive(Clone, Copy, GLayout)]
struct Counting<I> {
    input: GBuffer<I>,
    counts: GBuffer<Atomic<u32>>,
    chain: GBuffer<Atomic<u32>>,
    order: GUniform<Digits>,
}

pub(super) fn add<I: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    order: Order,
    offsets: GBuffer<u32>,
    items: Column<I>,
    values: Option<Column<V>>,
) -> Result<()> {
    let (tuning, capacity) = (Tuning::of(graph.gpu()), radix::checked_capacity(graph, items)?);
    let input_length = items.input.length();
    let items = items.out_of_place(graph)?;
    let values = values.map(|values| values.out_of_place(graph)).transpose()?;
    let windows = Windows::new::<I>(&tuning, order, values.is_some());
    let shape = SortShape::of(&tuning, items, values);
    let most_long = (capacity / (windows.items() as usize + 1)).min(graph.capacity(offsets)?);
    let most_tiles = capacity / shape.items() as usize + most_long;

    let heads = graph.transient::<u32>(Size::from(items.input) / 32 + 1)?;
    let found = graph.transient::<u32>(3)?;
    let chain = graph.uninit::<u32>(chain_words(most_tiles, true))?;
    let find = GProgram::<(), Finding>::builder("find segments")
        .over(|_, layout| layout.offsets)
        .constant("IS_DISORDERED", IS_DISORDERED as u32)
        .constant("LONG_SEGMENTS", LONG_SEGMENTS as u32)
        .constant("TILES", TILES as u32)
        .constant("HAS_LONG_SEGMENTS", most_long > 0)
        .constant("IS_SEGMENTED", true)
        .constant("WINDOW", windows.items())
        .constant("TILE", shape.items())
        .helpers(wgsl::CHAIN_LAYOUT)
        .each(wgsl::FIND_SEGMENTS)?;
    let finding = Finding {
        offsets,
        input_length,
        output_length: items.output.length(),
        heads: heads.atomic(),
        found: found.atomic(),
        chain: chain.atomic(),
    };
    graph.add(find, finding)?;
    graph.ensure_unless_overflowed(!Flag::word(found, IS_DISORDERED), BAD_OFFSETS)?;

    if most_long == 0 {
        return windows.add(graph, (offsets, heads), items, values);
    }
    // The count and the first pass must see the same bits.
    graph.materialize(items.input)?;
    windows.add(graph, (offsets, heads), items, values)?;
    let long_segments = Size::counter(found, LONG_SEGMENTS, most_long);
    let passes = Passes {
        order,
        shape,
        tiling: Tiling::Segments,
        over: length_of(graph, Size::counter(found, TILES, most_tiles))?.length(),
        counts: graph.transient(counts_words(order, long_segments))?,
        chain,
    };
    add_count(graph, &passes, items.input)?;
    passes.add_all(graph, items, values)
}

fn add_count<I: GStruct>(graph: &mut Graph<'_>, passes: &Passes, input: GBuffer<I>) -> Result<()> {
    let Passes { order, shape, over, counts, chain, .. } = *passes;
    let program = declare_digits::<I, _>(GProgram::builder("count"), order, 0, true)
        .over(move |_, _| over)
        .tile(1)
        .constant("WORKGROUP_THREADS", shape.threads)
        .constant("ROWS", shape.rows)
        .constant("ROUNDS", order.rounds())
        .kernel(wgsl::COUNT_SEGMENTS)?;
    let order = graph.uniform(Digits::of(order, 0))?;
    let layout = Counting { input, counts: counts.atomic(), chain: chain.atomic(), order };
    graph.add(program, layout).map(drop)
}
