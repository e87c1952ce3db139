//! Sorts pairs as records of a key and its value, on a device with too few storage bindings to
//! move two columns in one kernel.

use gexec::{GBuffer, GStruct, Graph, Result};

use super::Order;
use super::column::Column;
use super::forms::Sorting;
use crate::aliases::require_distinct;
use crate::stock::words_of;

/// `K` and `V` are each `u32` or `[u32; 2]`.
pub(super) fn add<K: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    how: (Sorting, Order),
    keys: Column<K>,
    values: Column<V>,
) -> Result<()> {
    require_distinct(graph, (keys.output, values.output), None)?;
    // The record of a key `x` and a value `y`, and then the key and the value of a record `x`.
    match (words_of::<K>(), words_of::<V>()) {
        (1, 1) => sort::<2, K, V>(graph, how, keys, values, ["vec2(x, y)", "x.x", "x.y"]),
        (1, _) => sort::<4, K, V>(graph, how, keys, values, ["vec4(x, y, 0u)", "x.x", "x.yz"]),
        (_, 1) => sort::<4, K, V>(graph, how, keys, values, ["vec4(x, y, 0u)", "x.xy", "x.z"]),
        _ => sort::<4, K, V>(graph, how, keys, values, ["vec4(x, y)", "x.xy", "x.zw"]),
    }
}

fn sort<const WORDS: usize, K: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    (sorting, order): (Sorting, Order),
    keys: Column<K>,
    values: Column<V>,
    [record, key, value]: [&str; 3],
) -> Result<()> {
    let records: GBuffer<[u32; WORDS]> = graph.map2(keys.input, values.input, record)?;
    let records = Column::new(graph, records, None, records)?;
    sorting.add::<_, u32>(graph, order, records, None)?;
    let sorted_keys = graph.map(records.output, key)?;
    graph.copy(sorted_keys, keys.output)?;
    let sorted_values = graph.map(records.output, value)?;
    graph.copy(sorted_values, values.output)
}
