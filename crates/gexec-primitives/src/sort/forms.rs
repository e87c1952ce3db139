//! Each form of sort, in terms of the one radix sort.
//!
//! That moves items and values of a few words, and knows them only as words, so that types of one
//! size share pipelines. Anything larger is gathered once, by sorted indices.

use gexec::{Error, Expression, GBuffer, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::sort as wgsl;

use super::radix::{self, Column};
use super::{Key, Order, Pairs, Sort, packed};
use crate::stock::{Through, output_like, words_of};
use crate::tuning::Tuning;

pub(super) fn interleaved<K: Key, T: GStruct>(
    graph: &mut Graph<'_>,
    sort: Sort,
    records: GBuffer<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let order = Order::of::<K>(sort)?;
    if size_of::<T>() < size_of::<K>() {
        let problem = format!(
            "a `{}` is too short to start with a key of {} bytes",
            T::wgsl_type(),
            size_of::<K>()
        );
        return Err(Error::invalid("an interleaved sort", problem));
    }
    if !matches!(words_of::<T>(), 1 | 2 | 4) {
        let keys = leading_keys::<K, T>(graph, records)?;
        return by_keys(graph, sort, keys, records, given);
    }
    let items = Column::new(graph, records, given, records)?;
    match words_of::<T>() {
        1 => radix::add::<u32, u32>(graph, order, items.cast(), None),
        2 => radix::add::<[u32; 2], u32>(graph, order, items.cast(), None),
        _ => radix::add::<[u32; 4], u32>(graph, order, items.cast(), None),
    }?;
    Ok(items.output)
}

pub(super) fn pairs<K: Key, V: GStruct>(
    graph: &mut Graph<'_>,
    sort: Sort,
    (keys, values): Pairs<K, V>,
    (given_keys, given_values): (Option<GBuffer<K>>, Option<GBuffer<V>>),
) -> Result<Pairs<K, V>> {
    let order = Order::of::<K>(sort)?;
    graph.require_len(values, keys)?;
    if words_of::<V>() > 2 {
        let indices = graph.map::<u32>(keys, "i")?;
        let (keys, indices) = pairs(graph, sort, (keys, indices), (given_keys, None))?;
        return Ok((keys, gather(graph, values, indices, given_values)?));
    }
    let (keys, values) = (
        Column::new(graph, keys, given_keys, keys)?,
        Column::new(graph, values, given_values, keys)?,
    );
    match (words_of::<K>(), words_of::<V>()) {
        (1, 1) => columns::<u32, u32>(graph, order, keys.cast(), values.cast()),
        (1, _) => columns::<u32, [u32; 2]>(graph, order, keys.cast(), values.cast()),
        (_, 1) => columns::<[u32; 2], u32>(graph, order, keys.cast(), values.cast()),
        _ => columns::<[u32; 2], [u32; 2]>(graph, order, keys.cast(), values.cast()),
    }?;
    Ok((keys.output, values.output))
}

fn columns<K: GStruct, V: GStruct>(
    graph: &mut Graph<'_>,
    order: Order,
    keys: Column<K>,
    values: Column<V>,
) -> Result<()> {
    if Tuning::of(graph.gpu()).storage_bindings >= radix::BINDINGS_WITH_VALUES {
        radix::add(graph, order, keys, Some(values))
    } else {
        packed::add(graph, order, keys, values)
    }
}

pub(super) fn argsort<K: Key>(
    graph: &mut Graph<'_>,
    sort: Sort,
    keys: GBuffer<K>,
    given: Option<GBuffer<u32>>,
) -> Result<GBuffer<u32>> {
    let indices = graph.map(keys, "i")?;
    by_keys(graph, sort, keys, indices, given)
}

pub(super) fn records<K: Key, T: GStruct>(
    graph: &mut Graph<'_>,
    sort: Sort,
    key: &Expression,
    records: GBuffer<T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let keys = graph.map::<K>(records, key.clone())?;
    by_keys(graph, sort, keys, records, given)
}

fn by_keys<K: Key, V: GStruct>(
    graph: &mut Graph<'_>,
    sort: Sort,
    keys: GBuffer<K>,
    values: GBuffer<V>,
    given: Option<GBuffer<V>>,
) -> Result<GBuffer<V>> {
    Ok(pairs(graph, sort, (keys, values), (None, given))?.1)
}

fn leading_keys<K: Key, T: GStruct>(
    graph: &mut Graph<'_>,
    records: GBuffer<T>,
) -> Result<GBuffer<K>> {
    let keys = graph.uninit::<K>(records)?;
    let program = GProgram::<(), Through<u32>>::builder("keys")
        .over(|_, layout| layout.output)
        .constant("RECORD_WORDS", words_of::<T>())
        .constant("KEY_WORDS", words_of::<K>())
        .each(wgsl::LEADING_KEYS)?;
    graph.add(program, Through { input: records.cast(), output: keys.cast() })?;
    Ok(keys)
}

#[derive(Clone, Copy, GLayout)]
struct Gathering {
    input: GBuffer<u32>,
    indices: GBuffer<u32>,
    output: GBuffer<u32>,
}

/// A word to an invocation, so that neighbouring lanes read and write neighbouring words.
fn gather<T: GStruct>(
    graph: &mut Graph<'_>,
    values: GBuffer<T>,
    indices: GBuffer<u32>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    let output = output_like(graph, given, indices)?;
    let gathered = if given == Some(values) { graph.uninit(output)? } else { output };
    let program = GProgram::<(), Gathering>::builder("gather")
        .over(|_, layout| layout.output)
        .constant("RECORD_WORDS", words_of::<T>())
        .each(wgsl::GATHER)?;
    graph.add(program, Gathering { input: values.cast(), indices, output: gathered.cast() })?;
    if gathered != output {
        graph.copy(gathered, output)?;
    }
    Ok(output)
}
