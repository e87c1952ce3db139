//! Merges, searches and top-k. The items of a merge are those of its output.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::data::{bits, gathered, keys_in_runs, random, random_floats, sorted_by};

fn ascending_words(seed: u64, len: usize) -> Vec<u32> {
    sorted_by(&random(seed, len, u32::MAX), |key| key)
}

/// The indices into `keys`, which are two sorted halves, in the order of their stable merge.
fn merged_order(keys: &[u32]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..keys.len() as u32).into_par_iter().collect();
    // A stable sort finds the two runs and only merges them.
    order.par_sort_by_key(|&at| keys[at as usize]);
    order
}

/// One buffer of keys in runs is both inputs.
pub(super) fn merge(gpu: &Gpu, items: usize) -> Result<Workload> {
    let keys = keys_in_runs(items.div_ceil(2));
    let merged = (0..2 * keys.len()).into_par_iter().map(|at| keys[at / 2]).collect();
    Workload::build(gpu, [keys], [merged], |graph, [keys]| {
        Ok([graph.add(merge::keys(), (keys, keys))?])
    })
}

pub(super) fn merge_random(gpu: &Gpu, items: usize) -> Result<Workload> {
    let halves = [1, 2].map(|seed| ascending_words(seed, items.div_ceil(2)));
    let keys = halves.concat();
    let merged = gathered(&keys, &merged_order(&keys));
    Workload::build(gpu, halves, [merged], |graph, [a, b]| Ok([graph.add(merge::keys(), (a, b))?]))
}

pub(super) fn merge_pairs(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [a, b] = [1, 2].map(|seed| ascending_words(seed, items.div_ceil(2)));
    let [a_values, b_values] = [3, 4].map(|seed| random(seed, items.div_ceil(2), u32::MAX));
    let (keys, values) = ([&a[..], &b].concat(), [&a_values[..], &b_values].concat());
    let order = merged_order(&keys);
    let merged = [gathered(&keys, &order), gathered(&values, &order)];
    Workload::build(gpu, [a, a_values, b, b_values], merged, |graph, [a, a_values, b, b_values]| {
        Ok(graph.add(merge::pairs(), ((a, a_values), (b, b_values)))?.into())
    })
}

pub(super) fn lower_bound(gpu: &Gpu, items: usize) -> Result<Workload> {
    bounds(gpu, items, search::lower_bound(), |key, needle| key < needle)
}

pub(super) fn upper_bound(gpu: &Gpu, items: usize) -> Result<Workload> {
    bounds(gpu, items, search::upper_bound(), |key, needle| key <= needle)
}

/// There is a needle, in random order, for every ten keys.
fn bounds(
    gpu: &Gpu,
    items: usize,
    search: GExecution<(), (GBuffer<u32>, GBuffer<u32>), GBuffer<u32>>,
    is_before: fn(u32, u32) -> bool,
) -> Result<Workload> {
    let (keys, needles) = (ascending_words(1, items), random(2, items.div_ceil(10), u32::MAX));
    let bound = |&needle: &u32| keys.partition_point(|&key| is_before(key, needle)) as u32;
    let expected = needles.par_iter().map(bound).collect();
    Workload::build(gpu, [keys, needles], [expected], move |graph, [keys, needles]| {
        Ok([graph.add(&search, (keys, needles))?])
    })
}

/// The `K` greatest floats and their indices, in order, as PyTorch's `topk` gives both.
pub(super) fn top<const K: usize>(gpu: &Gpu, items: usize) -> Result<Workload> {
    // No float is negative, so their bits compare as they do.
    let scores = bits(&random_floats(1, items));
    let rank = |&at: &u32| (!scores[at as usize], at);
    let best_of = |mut indices: Vec<u32>| {
        if indices.len() > K {
            indices.select_nth_unstable_by_key(K, rank);
            indices.truncate(K);
        }
        indices.sort_unstable_by_key(rank);
        indices
    };
    let parts = (0..items as u32).into_par_iter().chunks(1 << 20);
    let best = best_of(parts.flat_map_iter(best_of).collect());
    let expected = [gathered(&scores, &best), best];
    Workload::build(gpu, [scores], expected, |graph, [scores]| {
        let best = graph.add(top_k::greatest(K).indices(), scores.cast::<f32>())?;
        Ok([graph.add(gather(), (scores, best))?, best])
    })
}
