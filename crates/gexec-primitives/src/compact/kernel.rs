//! One pass that scans the flags and moves the items.

use gexec::{GBuffer, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;

use crate::operator::Operator;
use crate::stock::words_of;
use crate::tiles::{Builder, Shape, Tiles};
use crate::tuning::Tuning;
use crate::workgroup::collective_bytes;

/// Larger items are written without passing through workgroup memory.
const MOST_STAGED_WORDS: u32 = 2;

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

    let mut shape = Shape::fitted::<u32>(&tuning, tuning.compact_threads, tuning.compact_rows);
    let free_bytes =
        tuning.workgroup_bytes.saturating_sub(collective_bytes::<u32>(&tuning, shape.threads) + 64);
    let staged_rows = (free_bytes / (16 * shape.threads)).min(shape.rows) / words_of::<T>();
    let is_staged = words_of::<T>() <= MOST_STAGED_WORDS && staged_rows > 0;
    if is_staged {
        shape.rows = staged_rows;
    }
    let describe = |builder: Builder<u32, Compaction<T>>| {
        let builder = builder
            .constant("IS_STAGED", is_staged)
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
