//! One pass that scans the flags and moves the items.

use gexec::{GBuffer, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;

use crate::operator::Operator;
use crate::stock::words_of;
use crate::tiles::{Builder, Shape, Tiles};
use crate::tuning::Tuning;

/// Larger items would not fit the registers.
const MOST_PRELOADED_WORDS: u32 = 2;

#[derive(Clone, Copy, GLayout)]
struct Compaction<T> {
    input: GBuffer<T>,
    flags: GBuffer<u32>,
    output: GBuffer<T>,
}

pub(crate) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    flags: GBuffer<u32>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    graph.require_len(flags, input)?;
    let (tuning, capacity) = (Tuning::of(graph.gpu()), graph.capacity(input)?);
    let output = given.map_or_else(|| graph.uninit(Size::counted(capacity)), Ok)?;
    let always_fits = graph.capacity(output)? >= capacity;

    let is_small = words_of::<T>() <= MOST_PRELOADED_WORDS;
    let rows = tuning.compact_rows / if is_small { words_of::<T>() } else { 2 };
    let shape = Shape::fitted::<u32>(&tuning, tuning.compact_threads, rows);
    let describe = |builder: Builder<u32, Compaction<T>>| {
        let builder = builder
            .constant("IS_SMALL", is_small)
            .helpers(gexec_shaders::compact::COMPACT)
            .overwrites("output");
        if always_fits { builder.never_overflows() } else { builder }
    };
    let (operator, layout) = (&Operator::sum(), Compaction { input, flags, output });
    Tiles {
        name: "tiles",
        operator,
        shape,
        over: input.length(),
        capacity,
        layout,
        describe: &describe,
    }
    .add(graph)?;
    Ok(output)
}
