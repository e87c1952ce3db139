//! Totals by index: in workgroup memory if the groups fit there, and otherwise by a sort.

use gexec::unstable::{Hooks, Reach};
use gexec::{Error, Expression, GBuffer, GLength, GProgram, GStruct, Graph, Result};
use gexec_derive::GLayout;
use gexec_shaders::group as wgsl;

use crate::histogram::MAX_BINS;
use crate::operator::Operator;
use crate::sort::{Pairs, Sort};
use crate::stock::{items_in_a_binding, output_of, words_of, writing_start_of};
use crate::tuning::Tuning;
use crate::workgroup::{collectives_for, threads_for};
use crate::{runs, segmented};

/// With fewer invocations to a workgroup, a sort is faster.
const LEAST_THREADS: u32 = 16;
/// The most items that an invocation loads before it adds them.
const MOST_BATCH: u32 = 16;
const FINISHING_THREADS: u32 = 256;

#[derive(Clone, Copy, GLayout)]
struct Accumulating<T> {
    indices: GBuffer<u32>,
    values: GBuffer<T>,
    output: GBuffer<T>,
}

#[derive(Clone, Copy, GLayout)]
struct Finishing<T> {
    partial: GBuffer<T>,
    items: GLength,
    output: GBuffer<T>,
}

/// The most groups of `T` that are totalled without a sort.
pub(super) fn most_unsorted_groups<T>(tuning: &Tuning) -> u32 {
    if words_of::<T>() > tuning.most_tiled_words {
        return 0;
    }
    tuning.workgroup_bytes / (LEAST_THREADS * size_of::<T>() as u32)
}

pub(crate) fn add<T: GStruct>(
    graph: &mut Graph<'_>,
    groups: u32,
    operator: &Operator<T>,
    (indices, values): Pairs<u32, T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    if !(1..=MAX_BINS).contains(&groups) {
        let problem = format!("it has {groups} groups, but needs 1 to {MAX_BINS}");
        return Err(Error::invalid("a grouping by index", problem));
    }
    graph.require_len(values, indices)?;
    if groups > most_unsorted_groups::<T>(&Tuning::of(graph.gpu())) {
        return add_sorted(graph, groups, operator, (indices, values), given);
    }
    let output = output_of(graph, given, groups as usize)?;
    add_accumulated(graph, groups, operator, Accumulating { indices, values, output })?;
    Ok(output)
}

fn add_accumulated<T: GStruct>(
    graph: &mut Graph<'_>,
    groups: u32,
    operator: &Operator<T>,
    layout: Accumulating<T>,
) -> Result<()> {
    let (gpu, tuning) = (graph.gpu(), Tuning::of(graph.gpu()));
    let own_bytes = groups * size_of::<T>() as u32;
    let fitting = (tuning.group_bytes.min(tuning.workgroup_bytes) / own_bytes).max(LEAST_THREADS);
    let threads: u32 = 1 << fitting.min(tuning.group_threads).min(tuning.most_threads).ilog2();
    let batch = (tuning.group_words / (words_of::<T>() + 1)).clamp(1, MOST_BATCH);
    // The first section must give every workgroup a tile, and their totals must fit a binding too.
    let bindable = items_in_a_binding::<T>(graph.gpu()).min(u32::MAX as usize) as u32;
    let threads = threads.min(1 << bindable.max(1).ilog2());
    let batch = batch.min(bindable / threads).max(1);
    let tile = threads * batch;
    let most_workgroups = tuning.group_workgroups.min(bindable / tile.max(groups)).max(1);
    let key = (operator.key(), operator.commutes, tuning, groups);

    let accumulate = graph.cached(key.clone(), || {
        let builder = GProgram::<(), Accumulating<T>>::builder("accumulate");
        let builder = match operator.commutes {
            true => builder
                .splits(tile * most_workgroups)
                .reaches("indices", Reach::OwnItems)
                .reaches("values", Reach::OwnItems),
            false => builder,
        };
        let builder = writing_start_of::<T, _>(gpu, builder, "output", groups * most_workgroups);
        operator
            .declare(builder)
            .over(|_, layout| layout.indices)
            .tile(tile)
            .workgroups(1..=most_workgroups)
            .constant("WORKGROUP_THREADS", threads)
            .constant("BATCH", batch)
            .constant("GROUPS", groups)
            .constant("COMMUTES", operator.commutes)
            .overwrites("output")
            .uninit_workgroup_memory()
            .kernel(wgsl::ACCUMULATE)
    })?;
    let workgroups = graph.capacity(layout.indices)?.div_ceil(tile as usize);
    if workgroups <= 1 {
        return graph.add(accumulate, layout).map(drop);
    }
    let partial = graph.uninit(groups as usize * workgroups.min(most_workgroups as usize))?;
    graph.add(accumulate, Accumulating { output: partial, ..layout })?;

    let finish = graph.cached(key, || {
        let builder = GProgram::<(), Finishing<T>>::builder("finish");
        let builder = writing_start_of::<T, _>(gpu, builder, "output", groups);
        collectives_for(gpu, builder, operator, threads_for::<T>(&tuning, FINISHING_THREADS))
            .over(move |_, _| groups)
            .tile(1)
            .constant("TILE", tile)
            .constant("MOST_WORKGROUPS", most_workgroups)
            .overwrites("output")
            .kernel(wgsl::FINISH)
    })?;
    let items = layout.indices.length();
    graph.add(finish, Finishing { partial, items, output: layout.output }).map(drop)
}

fn add_sorted<T: GStruct>(
    graph: &mut Graph<'_>,
    groups: u32,
    operator: &Operator<T>,
    (indices, values): Pairs<u32, T>,
    given: Option<GBuffer<T>>,
) -> Result<GBuffer<T>> {
    // The items of no group come last, after the last offset.
    let clamped = Expression::new("min(x, groups)").uniform("groups", graph.uniform(groups)?);
    let clamped = graph.map::<u32>(indices, clamped)?;
    let sort = Sort::new().key_bits(groups.ilog2() + 1);
    let (sorted, values) = graph.add(sort.pairs(), (clamped, values))?;
    let ranges = graph.add(runs::ranges(groups as usize + 1), sorted)?;
    let offsets = graph.map(ranges, "x.start")?;
    segmented::add_by_offsets(graph, operator, (values, offsets), given)
}
