//! Programs that pick half of some random words.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::data::{random, words};

pub(super) fn compact(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (input, flags) = (words(items), random(2, items, 1));
    let kept = input
        .par_iter()
        .zip(&flags)
        .filter(|(_, flag)| **flag != 0)
        .map(|(item, _)| *item)
        .collect();
    Workload::build(gpu, [input, flags], [kept], |graph, [input, flags]| {
        Ok([graph.add(compact::flagged(), (input, flags))?])
    })
}

pub(super) fn partition(gpu: &Gpu, items: usize) -> Result<Workload> {
    let input = words(items);
    let (mut parts, odd): (Vec<u32>, Vec<u32>) =
        input.par_iter().copied().partition(|x| x & 1 == 0);
    let split = vec![parts.len() as u32];
    parts.par_extend(odd);
    Workload::build(gpu, [input], [parts, split], |graph, [input]| {
        Ok(graph.add(gexec::partition("(x & 1u) == 0u"), input)?.into())
    })
}
