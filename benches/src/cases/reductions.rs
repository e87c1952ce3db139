//! Reductions of a whole buffer.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::check::Match;
use crate::data::{bits, float_bits, float_sum, random_floats, sum, wide_words, words};

pub(super) fn reduce_min_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let least = Vec::from_iter(float_bits(items).into_iter().min());
    Workload::single(gpu, &reduce::min::<f32>(), float_bits(items), least)
}

pub(super) fn reduce(gpu: &Gpu, items: usize) -> Result<Workload> {
    Workload::single(gpu, &reduce::sum::<u32>(), words(items), sum(words(items)))
}

pub(super) fn map_map_reduce(gpu: &Gpu, items: usize) -> Result<Workload> {
    let maps = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let scaled = graph.map::<u32>(input, "x * 3u + 1u")?;
        graph.map::<u32>(scaled, "x ^ (x >> 7u)")
    });
    let mapped =
        words(items).into_iter().map(|x| x.wrapping_mul(3).wrapping_add(1)).map(|x| x ^ (x >> 7));
    Workload::single(gpu, &maps.then(reduce::sum()), words(items), sum(mapped))
}

pub(super) fn reduce_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let floats = random_floats(1, items);
    Workload::single(gpu, &reduce::sum::<f32>(), bits(&floats), bits(&[float_sum(&floats)]))
        .map(|workload| workload.matching(0, Match::F32))
}

pub(super) fn reduce_u64(gpu: &Gpu, items: usize) -> Result<Workload> {
    let numbers = wide_words(items);
    let total = numbers.par_iter().copied().reduce(|| 0, u64::wrapping_add);
    Workload::single(gpu, &reduce::sum::<u64>(), bits(&numbers), bits(&[total]))
}

pub(super) fn argmin(gpu: &Gpu, items: usize) -> Result<Workload> {
    // No float is negative, so their bits compare as they do.
    let floats = bits(&random_floats(1, items));
    let first = (0..items as u32).into_par_iter().min_by_key(|&at| (floats[at as usize], at));
    Workload::build(gpu, [floats], [Vec::from_iter(first)], |graph, [floats]| {
        Ok([graph.add(reduce::argmin::<f32>(), floats.cast())?])
    })
}

pub(super) fn reduce_f64(gpu: &Gpu, items: usize) -> Result<Workload> {
    let fraction = |word| f64::from(word) / 4_294_967_296.0;
    let floats: Vec<f64> = words(items).into_par_iter().map(fraction).collect();
    let total: f64 = floats.par_iter().sum();
    Workload::single(gpu, &reduce::sum::<f64>(), bits(&floats), bits(&[total]))
        .map(|workload| workload.matching(0, Match::F64))
}
