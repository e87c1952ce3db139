//! Each form of sort, in terms of the radix sort or the segmented one.
//!
//! Those move items and values of a few words, and know them only as words, so that types of one
//! size share pipelines. Anything larger is gathered once, by sorted indices.

use gexec::{Error, Expression, GBuffer, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::sort as wgsl;

use super::column::Column;
use super::passes::BINDINGS_WITH_VALUES;
use super::{Key, Order, Pairs, Sort, packed, radix, segments};
use crate::stock::{Through, output_like, words_of};
use crate::tuning::Tuning;

/// A sort of a whole buffer, or of the segments between `offsets`.
#[derive(Clone, Copy)]
pub(super) struct Sorting {
    pub(super) sort: Sort,
    pub(super) offsets: Option<GBuffer<u32>>,
}

impl Sorting {
    pub(super) fn interleaved<K: Key, T: GStruct>(
        self,
        graph: &mut Graph<'_>,
        records: GBuffer<T>,
        given: Option<GBuffer<T>>,
    ) -> Result<GBuffer<T>> {
        let order = Order::of::<K>(self.sort)?;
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
            return self.by_keys(graph, (keys, records), given);
        }
        let items = Column::new(graph, records, given, records)?;
        match words_of::<T>() {
            1 => self.add::<u32, u32>(graph, order, items.cast(), None),
            2 => self.add::<[u32; 2], u32>(graph, order, items.cast(), None),
            _ => self.add::<[u32; 4], u32>(graph, order, items.cast(), None),
        }?;
        Ok(items.output)
    }

    pub(super) fn pairs<K: Key, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        (keys, values): Pairs<K, V>,
        (given_keys, given_values): (Option<GBuffer<K>>, Option<GBuffer<V>>),
    ) -> Result<Pairs<K, V>> {
        graph.require_len(values, keys)?;
        let keys = Column::new(graph, keys, given_keys, keys)?;
        Ok((keys.output, self.with_values(graph, keys, values, given_values)?))
    }

    pub(super) fn argsort<K: Key>(
        self,
        graph: &mut Graph<'_>,
        keys: GBuffer<K>,
        given: Option<GBuffer<u32>>,
    ) -> Result<GBuffer<u32>> {
        let keys = Column::new(graph, keys, None, keys)?.unwanted();
        self.with_indices(graph, keys, given)
    }

    pub(super) fn records<K: Key, T: GStruct>(
        self,
        graph: &mut Graph<'_>,
        key: &Expression,
        records: GBuffer<T>,
        given: Option<GBuffer<T>>,
    ) -> Result<GBuffer<T>> {
        let keys = graph.map::<K>(records, key.clone())?;
        self.by_keys(graph, (keys, records), given)
    }

    /// Sorts items of a few words, which start with their keys, and values of one or two.
    pub(super) fn add<I: GStruct, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        order: Order,
        items: Column<I>,
        values: Option<Column<V>>,
    ) -> Result<()> {
        match self.offsets {
            Some(offsets) => segments::add(graph, order, offsets, items, values),
            None => radix::add(graph, order, items, values),
        }
    }

    /// The values alone, in the order of the keys.
    fn by_keys<K: Key, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        (keys, values): Pairs<K, V>,
        given: Option<GBuffer<V>>,
    ) -> Result<GBuffer<V>> {
        let keys = Column::new(graph, keys, None, keys)?.unwanted();
        self.with_values(graph, keys, values, given)
    }

    /// Sorts `keys`, and gives `values` in their order.
    fn with_values<K: Key, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        keys: Column<K>,
        values: GBuffer<V>,
        given: Option<GBuffer<V>>,
    ) -> Result<GBuffer<V>> {
        if words_of::<V>() > 2 {
            let indices = self.with_indices(graph, keys, None)?;
            return gather(graph, values, indices, given);
        }
        self.with_narrow_values(graph, Order::of::<K>(self.sort)?, (keys, values), given)
    }

    /// Sorts `keys`, and gives the index that each came from.
    fn with_indices<K: Key>(
        self,
        graph: &mut Graph<'_>,
        keys: Column<K>,
        given: Option<GBuffer<u32>>,
    ) -> Result<GBuffer<u32>> {
        let order = Order { has_indices: true, ..Order::of::<K>(self.sort)? };
        let indices = graph.map(keys.input, "i")?;
        self.with_narrow_values(graph, order, (keys, indices), given)
    }

    fn with_narrow_values<K: Key, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        order: Order,
        (keys, values): (Column<K>, GBuffer<V>),
        given: Option<GBuffer<V>>,
    ) -> Result<GBuffer<V>> {
        let values = Column::new(graph, values, given, keys.input)?;
        match (words_of::<K>(), words_of::<V>()) {
            (1, 1) => self.columns::<u32, u32>(graph, order, keys.cast(), values.cast()),
            (1, _) => self.columns::<u32, [u32; 2]>(graph, order, keys.cast(), values.cast()),
            (_, 1) => self.columns::<[u32; 2], u32>(graph, order, keys.cast(), values.cast()),
            _ => self.columns::<[u32; 2], [u32; 2]>(graph, order, keys.cast(), values.cast()),
        }?;
        Ok(values.output)
    }

    fn columns<K: GStruct, V: GStruct>(
        self,
        graph: &mut Graph<'_>,
        order: Order,
        keys: Column<K>,
        values: Column<V>,
    ) -> Result<()> {
        if Tuning::of(graph.gpu()).storage_bindings >= BINDINGS_WITH_VALUES {
            self.add(graph, order, keys, Some(values))
        } else {
            packed::add(graph, (self, order), keys, values)
        }
    }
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
