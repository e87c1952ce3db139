//! The dispatches of a merge: one finds where each tile splits its inputs, and one merges the tiles.

use gexec::{GBuffer, GLayout, GProgram, GStruct, Graph, ProgramBuilder, Result, Size};
use gexec_derive::GLayout;
use gexec_shaders::merge as wgsl;

use crate::sort::{Order, Pairs};
use crate::tuning::Tuning;

/// The storage bindings of a kernel that writes [`Outputs::Pairs`].
pub(super) const BINDINGS_WITH_VALUES: u32 = 7;

/// The keys, or the values, of both inputs.
#[derive(Clone, Copy)]
pub(super) struct Sides<T> {
    pub(super) a: GBuffer<T>,
    pub(super) b: GBuffer<T>,
}

/// What the kernel writes.
#[derive(Clone, Copy)]
pub(super) enum Outputs<K, V> {
    Keys(GBuffer<K>),
    Pairs {
        values: Sides<V>,
        merged: Pairs<K, V>,
    },
    /// The index of each output in `a` followed by `b`.
    Sources(GBuffer<u32>),
}

#[derive(Clone, Copy, GLayout)]
struct Splitting<K> {
    a: GBuffer<K>,
    b: GBuffer<K>,
    splits: GBuffer<u32>,
}

/// The fields that the [`Outputs`] do not name are never bound.
#[derive(Clone, Copy, GLayout)]
struct Merging<K, V> {
    a: GBuffer<K>,
    b: GBuffer<K>,
    a_values: GBuffer<V>,
    b_values: GBuffer<V>,
    splits: GBuffer<u32>,
    keys: GBuffer<K>,
    values: GBuffer<V>,
    sources: GBuffer<u32>,
}

/// The threads of a workgroup, and the odd number of outputs that each merges.
#[derive(Clone, Copy)]
struct MergeShape {
    threads: u32,
    rows: u32,
}

impl MergeShape {
    /// If the kernel `keeps_slots`, each output takes a further word of workgroup memory.
    fn new(tuning: &Tuning, key_words: u32, keeps_slots: bool) -> Self {
        let fitting = tuning.workgroup_bytes / 4 / (key_words + u32::from(keeps_slots));
        let threads = tuning.merge_threads.min(tuning.most_threads).min(fitting);
        let wanted = if keeps_slots { tuning.merge_pairs_rows } else { tuning.merge_rows };
        let rows = (wanted / key_words).min(fitting / threads);
        Self { threads, rows: rows.saturating_sub(1) | 1 }
    }

    fn items(self) -> u32 {
        self.threads * self.rows
    }
}

/// `total` is as long as both sides together.
pub(super) fn add<K: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    order: Order,
    Sides { a, b }: Sides<K>,
    total: GBuffer<u32>,
    outputs: Outputs<K, V>,
) -> Result<()> {
    let writes_values = matches!(outputs, Outputs::Pairs { .. });
    let writes_sources = matches!(outputs, Outputs::Sources(_));
    let tuning = Tuning::of(graph.gpu());
    let shape = MergeShape::new(&tuning, order.key_words, writes_values || writes_sources);

    let splits = graph.uninit(Size::from(total).div_ceil(shape.items() as usize))?;
    let splitting = builder::<Splitting<K>>("splits", order, shape)
        .over(|_, layout| layout.splits)
        .constant("IS_STAGED", false)
        .each(wgsl::SPLITS)?;
    graph.add(splitting, Splitting { a, b, splits })?;

    let merging = builder::<Merging<K, V>>("tiles", order, shape)
        .over(move |_, _| total)
        .tile(shape.items())
        .constant("IS_STAGED", true)
        .constant("THREADS", shape.threads)
        .constant("ROWS", shape.rows)
        .constant("WRITES_KEYS", !writes_sources)
        .constant("WRITES_VALUES", writes_values)
        .constant("WRITES_SOURCES", writes_sources)
        .overwrites("keys")
        .overwrites("values")
        .overwrites("sources")
        .uninit_workgroup_memory()
        .kernel(wgsl::TILE)?;
    let unused = graph.uninit::<u32>(0)?;
    let inputs = Merging {
        a,
        b,
        a_values: unused.cast(),
        b_values: unused.cast(),
        splits,
        keys: unused.cast(),
        values: unused.cast(),
        sources: unused,
    };
    let layout = match outputs {
        Outputs::Keys(keys) => Merging { keys, ..inputs },
        Outputs::Pairs { values: sides, merged: (keys, values) } => {
            Merging { a_values: sides.a, b_values: sides.b, keys, values, ..inputs }
        }
        Outputs::Sources(sources) => Merging { sources, ..inputs },
    };
    graph.add(merging, layout).map(drop)
}

fn builder<L: GLayout>(name: &str, order: Order, shape: MergeShape) -> ProgramBuilder<(), L> {
    order
        .declare_ordinals(GProgram::builder(name))
        .constant("TILE", shape.items())
        .helpers(wgsl::PATH)
}
