//! Sums of floats and counts by group. The items of the groups are mixed at random.

use anyhow::Result;
use gexec::prelude::*;

use crate::Workload;
use crate::check::Match;
use crate::data::{
    bits, float_sum, float_totals, per_segment, random_floats, random_in, run_offsets, sorted_by,
    sorted_pairs, spread_keys,
};

pub(super) fn by_index<const GROUPS: u32>(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (indices, values) = (random_in(1, items, 0..GROUPS), random_floats(2, items));
    let sums = float_totals(GROUPS as usize, &values, |at| indices[at] as usize);
    Workload::build(gpu, [indices, bits(&values)], [bits(&sums)], |graph, [indices, values]| {
        let sum = group::by_index(GROUPS).totals(Operator::<f32>::sum());
        Ok([graph.add(sum, (indices, values.cast()))?.cast()])
    })
    .map(|workload| workload.matching(0, Match::F32))
}

pub(super) fn by_few_keys(gpu: &Gpu, items: usize) -> Result<Workload> {
    by_key(gpu, spread_keys(1, items, 100))
}

/// A group has ten items on average.
pub(super) fn by_many_keys(gpu: &Gpu, items: usize) -> Result<Workload> {
    by_key(gpu, spread_keys(1, items, items.div_ceil(10)))
}

fn by_key(gpu: &Gpu, keys: Vec<u32>) -> Result<Workload> {
    let values = bits(&random_floats(2, keys.len()));
    let [sorted_keys, sorted_values] = sorted_pairs(&keys, &values);
    let offsets = run_offsets(&sorted_keys);
    let distinct = per_segment(&sorted_keys, &offsets, |run| run[0]);
    let sums = per_segment(bytemuck::cast_slice(&sorted_values), &offsets, float_sum);
    Workload::build(gpu, [keys, values], [distinct, bits(&sums)], |graph, [keys, values]| {
        let sum = group::by_key().totals(Operator::<f32>::sum());
        let (distinct, sums) = graph.add(sum, (keys, values.cast()))?;
        Ok([distinct, sums.cast()])
    })
    .map(|workload| workload.matching(1, Match::F32))
}

/// How often each of 100,000 keys occurs.
pub(super) fn counts(gpu: &Gpu, items: usize) -> Result<Workload> {
    let keys = spread_keys(1, items, 100_000);
    let sorted = sorted_by(&keys, |key| key);
    let offsets = run_offsets(&sorted);
    let distinct = per_segment(&sorted, &offsets, |run| run[0]);
    let counts = per_segment(&sorted, &offsets, |run| run.len() as u32);
    Workload::build(gpu, [keys], [distinct, counts], |graph, [keys]| {
        Ok(graph.add(group::by_key().counts(), keys)?.into())
    })
}
