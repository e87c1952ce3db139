//! Programs on segments. Runs of equal keys have 16 items on average.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::check::Match;
use crate::data::{
    bits, even_offsets, float_sum, keys_in_runs, per_segment, random, random_floats, run_offsets,
    words,
};

/// Keys in runs, the offsets of the runs, and the key of each.
fn keyed_runs(items: usize) -> [Vec<u32>; 3] {
    let keys = keys_in_runs(items);
    let offsets = run_offsets(&keys);
    let distinct = per_segment(&keys, &offsets, |run| run[0]);
    [keys, offsets, distinct]
}

pub(super) fn unique(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [keys, _, distinct] = keyed_runs(items);
    Workload::single(gpu, &runs::unique::<u32>(), keys, distinct)
}

pub(super) fn run_length(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [keys, offsets, distinct] = keyed_runs(items);
    let lengths = per_segment(&keys, &offsets, |run| run.len() as u32);
    Workload::build(gpu, [keys], [distinct, lengths], |graph, [keys]| {
        Ok(graph.add(runs::encode(), keys)?.into())
    })
}

pub(super) fn ranges(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (keys, count) = (keys_in_runs(items), items.div_ceil(16));
    let start = |key: u32| keys.partition_point(|&other| other < key) as u32;
    let range = |key| [start(key), start(key + 1)];
    let ranges: Vec<[u32; 2]> = (0..count as u32).into_par_iter().map(range).collect();
    Workload::build(gpu, [keys], [bits(&ranges)], move |graph, [keys]| {
        Ok([graph.add(runs::ranges(count), keys)?.cast()])
    })
}

pub(super) fn reduce_by_key(gpu: &Gpu, items: usize) -> Result<Workload> {
    let ([keys, offsets, distinct], values) = (keyed_runs(items), words(items));
    let sums = per_segment(&values, &offsets, |run| run.iter().copied().fold(0, u32::wrapping_add));
    Workload::build(gpu, [keys, values], [distinct, sums], |graph, [keys, values]| {
        Ok(graph.add(segmented::sum().reduce_by_key(), (keys, values))?.into())
    })
}

pub(super) fn reduce_by_key_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let ([keys, offsets, distinct], values) = (keyed_runs(items), random_floats(1, items));
    let sums = bits(&per_segment(&values, &offsets, float_sum));
    Workload::build(gpu, [keys, bits(&values)], [distinct, sums], |graph, [keys, values]| {
        let (keys, sums) =
            graph.add(segmented::sum::<f32>().reduce_by_key(), (keys, values.cast()))?;
        Ok([keys, sums.cast()])
    })
    .map(|workload| workload.matching(1, Match::F32))
}

/// The sums of segments of `LEN` floats, by offsets.
pub(super) fn reduce<const LEN: usize>(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (floats, offsets) = (random_floats(1, items), even_offsets(items, LEN));
    let sums = bits(&per_segment(&floats, &offsets, float_sum));
    Workload::build(gpu, [bits(&floats), offsets], [sums], |graph, [floats, offsets]| {
        Ok([graph
            .add(segmented::sum::<f32>().reduce_by_offsets(), (floats.cast(), offsets))?
            .cast()])
    })
    .map(|workload| workload.matching(0, Match::F32))
}

/// One item in 16 starts a segment.
pub(super) fn scan(gpu: &Gpu, items: usize) -> Result<Workload> {
    let input = words(items);
    let heads: Vec<u32> = random(2, items, 15).into_par_iter().map(|x| u32::from(x == 0)).collect();
    let mut sums = input.clone();
    for at in (1..items).filter(|&at| heads[at] == 0) {
        sums[at] = sums[at].wrapping_add(sums[at - 1]);
    }
    Workload::build(gpu, [input, heads], [sums], |graph, [input, heads]| {
        Ok([graph.add(segmented::sum().inclusive(), (input, heads))?])
    })
}

/// The first greatest float of each segment of 1,000.
pub(super) fn argmax(gpu: &Gpu, items: usize) -> Result<Workload> {
    // No float is negative, so their bits compare as they do.
    let (floats, offsets) = (bits(&random_floats(1, items)), even_offsets(items, 1000));
    let first_greatest = |ends: &[u32]| (ends[0]..ends[1]).min_by_key(|&at| !floats[at as usize]);
    let expected = offsets.par_windows(2).filter_map(first_greatest).collect();
    Workload::build(gpu, [floats, offsets], [expected], |graph, [floats, offsets]| {
        Ok([graph.add(segmented::argmax::<f32>(), (floats.cast(), offsets))?])
    })
}
