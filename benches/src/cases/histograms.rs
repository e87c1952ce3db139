//! Histograms of evenly spread items, unless a case says otherwise.

use anyhow::Result;
use gexec::prelude::*;

use crate::Workload;
use crate::check::Match;
use crate::data::{bits, float_totals, random, random_floats, totals};

pub(super) fn histogram256(gpu: &Gpu, items: usize) -> Result<Workload> {
    by_index(gpu, 256, random(1, items, 0xff))
}

/// All items are in one bin.
pub(super) fn histogram256_equal(gpu: &Gpu, items: usize) -> Result<Workload> {
    by_index(gpu, 256, vec![77; items])
}

pub(super) fn histogram65536(gpu: &Gpu, items: usize) -> Result<Workload> {
    by_index(gpu, 65536, random(1, items, 0xffff))
}

fn by_index(gpu: &Gpu, bins: u32, indices: Vec<u32>) -> Result<Workload> {
    let counts = totals(bins as usize, indices.len(), |at| (indices[at] as usize, 1));
    Workload::single(gpu, &histogram::by_index(bins), indices, counts)
}

pub(super) fn histogram_even(gpu: &Gpu, items: usize) -> Result<Workload> {
    let floats = random_floats(1, items);
    let counts = totals(256, items, |at| ((floats[at] * 256.0) as usize, 1));
    Workload::build(gpu, [bits(&floats)], [counts], |graph, [floats]| {
        Ok([graph.add(histogram::even::<f32>(256, 0.0..1.0), floats.cast())?])
    })
}

pub(super) fn histogram_weighted(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (floats, weights) = (random_floats(1, items), random_floats(2, items));
    let sums = float_totals(256, &weights, |at| (floats[at] * 256.0) as usize);
    Workload::build(
        gpu,
        [bits(&floats), bits(&weights)],
        [bits(&sums)],
        |graph, [floats, weights]| {
            let weigh = histogram::Histogram::new(256).weighted().even(0.0..1.0);
            Ok([graph.add(weigh, (floats.cast::<f32>(), weights.cast::<f32>()))?.cast()])
        },
    )
    .map(|workload| workload.matching(0, Match::F32))
}
