//! One pass that scans the marks and moves the items.

use gexec::unstable::Hooks;
use gexec::{GBuffer, GLayout, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::compact as wgsl;

use crate::marks::Marks;
use crate::operator::Operator;
use crate::stock::{counted_output, words_of};
use crate::tiles::{BINDINGS_WITH_COUNTER, Builder, Shape, Tiles, is_wide};
use crate::tuning::Tuning;

/// Larger items would not fit the registers.
const MOST_PRELOADED_WORDS: u32 = 2;

/// The tile of a kernel on `loads.wgsl`.
#[derive(Clone, Copy)]
pub(crate) struct Loads {
    pub(crate) shape: Shape,
    is_small: bool,
    is_wide: bool,
}

impl Loads {
    pub(crate) fn of<T>(graph: &Graph<'_>) -> Self {
        let tuning = Tuning::of(graph.gpu());
        let is_small = words_of::<T>() <= MOST_PRELOADED_WORDS;
        let rows = tuning.compact_rows / if is_small { words_of::<T>() } else { 2 };
        let shape = Shape::fitted::<u32>(&tuning, tuning.compact_threads, rows);
        Self { shape, is_small, is_wide: is_wide::<T>(graph) }
    }

    pub(crate) fn declare<L: GLayout>(self, builder: Builder<u32, L>) -> Builder<u32, L> {
        builder
            .constant("IS_SMALL", self.is_small)
            .constant("IS_WIDE", self.is_wide)
            .helpers(wgsl::LOADS)
    }
}

#[derive(Clone, Copy, GLayout)]
struct Compaction<T, K> {
    input: GBuffer<T>,
    marks: GBuffer<K>,
    output: GBuffer<T>,
}

pub(crate) fn add<T: GStruct, K: GStruct>(
    graph: &mut Graph<'_>,
    input: GBuffer<T>,
    marks: Marks<K>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    graph.require_len(marks.buffer, input)?;
    let (loads, capacity) = (Loads::of::<T>(graph), graph.capacity(input)?);
    let output = counted_output(graph, given, input)?;
    let always_fits = graph.capacity(output)? >= capacity;
    let sets_length = Tuning::of(graph.gpu()).storage_bindings >= BINDINGS_WITH_COUNTER;
    let describe = |builder: Builder<u32, Compaction<T, K>>| {
        let builder =
            loads.declare(marks.declare(builder)).helpers(wgsl::COMPACT).overwrites("output");
        // Without the length that it sets, nothing tells which items it has stored.
        let builder = if sets_length { builder.filters().stores_once("output") } else { builder };
        if always_fits { builder.never_overflows() } else { builder }
    };
    let kernel = Tiles {
        name: "tiles",
        operator: &Operator::sum(),
        shape: loads.shape,
        over: input.length(),
        capacity,
        layout: Compaction { input, marks: marks.buffer, output },
        describe: &describe,
    };
    if kernel.counts_apart(graph) {
        // Two kernels then read the marks, and must agree on them.
        graph.materialize(marks.buffer)?;
    }
    kernel.add_counting(graph, output, "x")?;
    Ok(output)
}
