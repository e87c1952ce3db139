//! Totals by key.
//!
//! A large input is sampled first. If the sample has few distinct keys and the input has no others,
//! each key becomes its place among those, and the items are totalled by that index. Otherwise they
//! are sorted. The GPU chooses, and only by the keys, so floats round alike in every run.

use gexec::{Atomic, Flag, GBuffer, GLength, GProgram, GStruct, Graph, Result, Size};
use gexec_derive::GLayout;
use gexec_shaders::group as wgsl;

use super::indexed;
use crate::aliases::require_distinct;
use crate::operator::Operator;
use crate::sort::{self, Key, Order, Pairs, Sort};
use crate::stock::{Through, copied_to, length_of};
use crate::tuning::Tuning;
use crate::{histogram, runs, segmented};

/// The most distinct keys that count as few.
const MOST_COUNTED_KEYS: u32 = 256;
const MOST_TOTALLED_KEYS: u32 = 64;
const LOOK_UP_THREADS: u32 = 128;
const LOOK_UP_ROWS: u32 = 8;

/// What is worked out for each group, in both ways.
pub(super) trait Aggregate {
    type Total: GStruct;

    /// The most groups for which [`by_index`](Self::by_index) pays.
    fn most_groups(&self, tuning: &Tuning) -> u32;

    fn by_index(
        &self,
        graph: &mut Graph<'_>,
        groups: u32,
        indices: GBuffer<u32>,
    ) -> Result<GBuffer<Self::Total>>;

    fn by_sorting<K: Key>(
        &self,
        graph: &mut Graph<'_>,
        keys: GBuffer<K>,
        given: Option<Pairs<K, Self::Total>>,
    ) -> Result<Pairs<K, Self::Total>>;
}

/// The number of items.
pub(super) struct Counts;

/// The total of the items' values.
pub(super) struct Totals<'a, T> {
    pub(super) operator: &'a Operator<T>,
    pub(super) values: GBuffer<T>,
}

impl Aggregate for Counts {
    type Total = u32;

    fn most_groups(&self, _: &Tuning) -> u32 {
        MOST_COUNTED_KEYS
    }

    fn by_index(
        &self,
        graph: &mut Graph<'_>,
        groups: u32,
        indices: GBuffer<u32>,
    ) -> Result<GBuffer<u32>> {
        graph.add(histogram::by_index(groups), indices)
    }

    fn by_sorting<K: Key>(
        &self,
        graph: &mut Graph<'_>,
        keys: GBuffer<K>,
        given: Option<Pairs<K, u32>>,
    ) -> Result<Pairs<K, u32>> {
        let sorted = graph.add(sort::keys(), keys)?;
        runs::add_encode(graph, sorted, given)
    }
}

impl<T: GStruct> Aggregate for Totals<'_, T> {
    type Total = T;

    fn most_groups(&self, tuning: &Tuning) -> u32 {
        (indexed::most_unsorted_groups::<T>(tuning) / 2).min(MOST_TOTALLED_KEYS)
    }

    fn by_index(
        &self,
        graph: &mut Graph<'_>,
        groups: u32,
        indices: GBuffer<u32>,
    ) -> Result<GBuffer<T>> {
        indexed::add(graph, groups, self.operator, (indices, self.values), None)
    }

    fn by_sorting<K: Key>(
        &self,
        graph: &mut Graph<'_>,
        keys: GBuffer<K>,
        given: Option<Pairs<K, T>>,
    ) -> Result<Pairs<K, T>> {
        let sorted = graph.add(sort::pairs(), (keys, self.values))?;
        segmented::add_by_key(graph, self.operator, sorted, given)
    }
}

#[derive(Clone, Copy, GLayout)]
struct Choosing {
    keys: GLength,
    dictionary: GLength,
    needs_sort: GBuffer<u32>,
}

#[derive(Clone, Copy, GLayout)]
struct LookingUp<K> {
    keys: GBuffer<K>,
    dictionary: GBuffer<K>,
    indices: GBuffer<u32>,
    needs_sort: GBuffer<Atomic<u32>>,
}

pub(super) fn add<K: Key, A: Aggregate>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    aggregate: &A,
    given: Option<Pairs<K, A::Total>>,
) -> Result<Pairs<K, A::Total>> {
    let (tuning, capacity) = (Tuning::of(graph.gpu()), graph.capacity(keys)?);
    let groups = aggregate.most_groups(&tuning);
    if groups < 2 || capacity < tuning.least_sampled_items as usize {
        return aggregate.by_sorting(graph, keys, given);
    }
    let dictionary = graph.named("sample", |graph| sampled_keys(graph, keys, &tuning))?;
    let needs_sort = graph.uninit(1)?;
    let choose = GProgram::<(), Choosing>::builder("choose")
        .over(|_, layout| layout.needs_sort)
        .constant("GROUPS", groups)
        .constant("LEAST_KEYS", tuning.least_sampled_items.max(1))
        .each("needs_sort[i] = u32(keys < LEAST_KEYS || dictionary > GROUPS);")?;
    let choosing = Choosing { keys: keys.length(), dictionary: dictionary.length(), needs_sort };
    graph.add(choose, choosing)?;

    let indices = graph.uninit(keys)?;
    let looking_up = LookingUp { keys, dictionary, indices, needs_sort: needs_sort.atomic() };
    graph.when(!Flag::from(needs_sort), (), |graph, ()| look_up(graph, looking_up))?;
    let distinct = graph.uninit(Size::counted(capacity))?;
    let totals = graph.uninit(Size::counted(capacity))?;
    graph.when(!Flag::from(needs_sort), (), |graph, ()| {
        let all = aggregate.by_index(graph, groups, indices)?;
        let found = length_of(graph, Size::from(dictionary).min(groups as usize))?;
        let (known, all) = (graph.map2(found, dictionary, "y")?, graph.fit(all, found)?);
        graph.copy(known, distinct)?;
        graph.copy(all, totals)
    })?;
    graph.when(needs_sort, (), |graph, ()| {
        aggregate.by_sorting(graph, keys, Some((distinct, totals))).map(drop)
    })?;

    // Outside the gates, so that an output is overwritten whichever way was taken.
    if let Some(outputs) = given {
        require_distinct(graph, outputs, None)?;
    }
    let (given_keys, given_totals) = given.unzip();
    Ok((copied_to(graph, distinct, given_keys)?, copied_to(graph, totals, given_totals)?))
}

/// The distinct keys of a sample, ascending.
fn sampled_keys<K: Key>(
    graph: &mut Graph<'_>,
    keys: GBuffer<K>,
    tuning: &Tuning,
) -> Result<GBuffer<K>> {
    let sample = graph.uninit(Size::from(keys).min(tuning.sampled_items as usize))?;
    let pick = GProgram::<(), Through<K>>::each("pick", |layout| layout.output, wgsl::SAMPLE)?;
    graph.add(pick, Through { input: keys, output: sample })?;
    graph.add(sort::keys().then(runs::unique()), sample)
}

fn look_up<K: Key>(graph: &mut Graph<'_>, layout: LookingUp<K>) -> Result<()> {
    let program = Order::of::<K>(Sort::new())?
        .declare_ordinals(GProgram::<(), LookingUp<K>>::builder("look up"))
        .over(|_, layout| layout.keys)
        .tile(LOOK_UP_THREADS * LOOK_UP_ROWS)
        .constant("WORKGROUP_THREADS", LOOK_UP_THREADS)
        .constant("ROWS", LOOK_UP_ROWS)
        .overwrites("indices")
        .kernel(wgsl::LOOK_UP)?;
    graph.add(program, layout).map(drop)
}
