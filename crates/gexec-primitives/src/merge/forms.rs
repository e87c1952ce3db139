//! Each form of merge, in terms of the one kernel.
//!
//! That moves small values with their keys. For large values, or on a device with few bindings, it
//! only tells where each output comes from, and the keys and the values are then gathered.

use gexec::{GBuffer, GLength, GProgram, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;

use super::kernel::{self, Outputs, Sides};
use crate::aliases::require_distinct;
use crate::sort::{Key, Order, Pairs, Sort};
use crate::stock::{length_of, output_like, words_of};
use crate::tuning::Tuning;

/// Larger values would take too many of the kernel's registers.
const MOST_MOVED_WORDS: u32 = 2;

pub(super) fn keys<K: Key>(
    graph: &mut Graph<'_>,
    sort: Sort,
    (a, b): (GBuffer<K>, GBuffer<K>),
    given: Option<GBuffer<K>>,
) -> Result<GBuffer<K>> {
    let order = Order::of::<K>(sort)?;
    let total = length_of(graph, Size::from(a) + b)?;
    let keys = output_like(graph, given, total)?;
    kernel::add::<K, u32>(graph, order, Sides { a, b }, total, Outputs::Keys(keys))?;
    Ok(keys)
}

pub(super) fn pairs<K: Key, V: GStruct>(
    graph: &mut Graph<'_>,
    sort: Sort,
    (a, b): (Pairs<K, V>, Pairs<K, V>),
    given: Option<Pairs<K, V>>,
) -> Result<Pairs<K, V>> {
    let order = Order::of::<K>(sort)?;
    let (keys, values) = (Sides { a: a.0, b: b.0 }, Sides { a: a.1, b: b.1 });
    graph.require_len(values.a, keys.a)?;
    graph.require_len(values.b, keys.b)?;
    let total = length_of(graph, Size::from(keys.a) + keys.b)?;
    let (given_keys, given_values) = given.unzip();
    let merged = (output_like(graph, given_keys, total)?, output_like(graph, given_values, total)?);

    let has_bindings = Tuning::of(graph.gpu()).storage_bindings >= kernel::BINDINGS_WITH_VALUES;
    if has_bindings && words_of::<V>() <= MOST_MOVED_WORDS {
        kernel::add(graph, order, keys, total, Outputs::Pairs { values, merged })?;
        return Ok(merged);
    }
    if given.is_some() {
        require_distinct(graph, merged, Some(values.a))?;
        require_distinct(graph, merged, Some(values.b))?;
    }
    let sources = graph.uninit(total)?;
    kernel::add::<K, u32>(graph, order, keys, total, Outputs::Sources(sources))?;
    let a_keys = keys.a.length();
    gather(graph, "keys", Gathering { a: keys.a, b: keys.b, a_keys, sources, output: merged.0 })?;
    let layout = Gathering { a: values.a, b: values.b, a_keys, sources, output: merged.1 };
    gather(graph, "values", layout)?;
    Ok(merged)
}

#[derive(Clone, Copy, GLayout)]
struct Gathering<T> {
    a: GBuffer<T>,
    b: GBuffer<T>,
    a_keys: GLength,
    sources: GBuffer<u32>,
    output: GBuffer<T>,
}

fn gather<T: GStruct>(graph: &mut Graph<'_>, name: &str, layout: Gathering<T>) -> Result<()> {
    let source = gexec_shaders::merge::GATHER;
    let program = GProgram::<(), Gathering<T>>::each(name, |layout| layout.output, source)?;
    graph.add(program, layout).map(drop)
}
