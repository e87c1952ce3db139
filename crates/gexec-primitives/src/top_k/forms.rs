//! Each form of top-k: it sorts some candidates, or a small input whole, and takes the first items.

use gexec::{GBuffer, GStruct, Graph, Result};

use super::{TopK, select, values};
use crate::aliases::require_distinct;
use crate::slicing::add_first;
use crate::sort::{Key, Pairs, Sort};
use crate::stock::length_of;

pub(super) fn keys<K: Key>(
    graph: &mut Graph<'_>,
    TopK { k, sort }: TopK,
    keys: GBuffer<K>,
    given: Option<GBuffer<K>>,
) -> Result<GBuffer<K>> {
    let wanted = length_of(graph, k.min(keys))?;
    // Equal keys have the same bits, so the order of their indices does not matter.
    let candidates = select::candidates(graph, sort, keys, wanted)?.map_or(keys, |(keys, _)| keys);
    let sorted = graph.add(sort.keys(), candidates)?;
    add_first(graph, sorted, wanted, given)
}

pub(super) fn indices<K: Key>(
    graph: &mut Graph<'_>,
    TopK { k, sort }: TopK,
    keys: GBuffer<K>,
    given: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let wanted = length_of(graph, k.min(keys))?;
    let (_, indices) = sorted_candidates(graph, sort, keys, wanted)?;
    add_first(graph, indices, wanted, given)
}

pub(super) fn pairs<K: Key, V: GStruct>(
    graph: &mut Graph<'_>,
    TopK { k, sort }: TopK,
    (keys, values): Pairs<K, V>,
    given: Option<Pairs<K, V>>,
) -> Result<Pairs<K, V>> {
    graph.require_len(values, keys)?;
    let wanted = length_of(graph, k.min(keys))?;
    let (sorted, indices) = sorted_candidates(graph, sort, keys, wanted)?;
    let indices = add_first(graph, indices, wanted, None)?;
    if let Some(outputs) = given {
        require_distinct(graph, outputs, Some(values))?;
    }
    let values = values::add(graph, values, indices, given.map(|(_, values)| values))?;
    Ok((add_first(graph, sorted, wanted, given.map(|(keys, _)| keys))?, values))
}

/// At least the `wanted` first keys of the stable sort, and their indices.
fn sorted_candidates<K: Key>(
    graph: &mut Graph<'_>,
    sort: Sort,
    input: GBuffer<K>,
    wanted: GBuffer<u32>,
) -> Result<Pairs<K, u32>> {
    let by_index = match select::candidates(graph, sort, input, wanted)? {
        Some((keys, indices)) => {
            let by_index = Sort::new().key_bits(select::index_bits(graph.capacity(input)?));
            let (indices, keys) = graph.add(by_index.pairs(), (indices, keys))?;
            (keys, indices)
        }
        None => (input, graph.map(input, "i")?),
    };
    graph.add(sort.pairs(), by_index)
}
