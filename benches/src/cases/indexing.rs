//! Programs that move items or number them.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::data::{bits, gathered, random, words};

pub(super) fn copy(gpu: &Gpu, items: usize) -> Result<Workload> {
    let copy = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
        let output = graph.uninit(input)?;
        graph.copy(input, output).map(|()| output)
    });
    Workload::single(gpu, &copy, words(items), words(items))
}

/// Random words, and a random index for each.
fn words_and_indices(items: usize) -> [Vec<u32>; 2] {
    let input = words(items);
    let indices = input.par_iter().map(|word| word % items as u32).collect();
    [input, indices]
}

pub(super) fn gather(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [input, indices] = words_and_indices(items);
    let expected = gathered(&input, &indices);
    Workload::build(gpu, [input, indices], [expected], |graph, [input, indices]| {
        Ok([graph.add(gexec::gather(), (input, indices))?])
    })
}

pub(super) fn scatter(gpu: &Gpu, items: usize) -> Result<Workload> {
    let [input, indices] = words_and_indices(items);
    // The last item with an index wins, so each slot keeps the greatest position and its item.
    let slots: Vec<AtomicU64> = (0..items).into_par_iter().map(|_| AtomicU64::new(0)).collect();
    indices.par_iter().zip(&input).enumerate().for_each(|(at, (&index, &item))| {
        slots[index as usize].fetch_max((at as u64) << 32 | u64::from(item), Ordering::Relaxed);
    });
    let expected = slots.into_par_iter().map(|slot| slot.into_inner() as u32).collect();
    Workload::build(gpu, [input, indices], [expected], move |graph, [input, indices]| {
        Ok([graph.add(gexec::scatter(items), (input, indices))?])
    })
}

pub(super) fn iota(gpu: &Gpu, items: usize) -> Result<Workload> {
    let numbers = (0..items as u32).into_par_iter().collect();
    Workload::build(gpu, [], [numbers], move |graph, []| Ok([graph.add(gexec::iota(items), ())?]))
}

/// There is a count from 0 to 7 for every four of `items`, so the outputs are nearly that many.
pub(super) fn expand(gpu: &Gpu, items: usize) -> Result<Workload> {
    let counts = random(1, items.div_ceil(4), 7);
    let origins_of =
        |(item, &count): (usize, &u32)| (0..count).map(move |rank| [item as u32, rank]);
    let origins: Vec<[u32; 2]> = counts.par_iter().enumerate().flat_map_iter(origins_of).collect();
    let capacity = origins.len();
    Workload::build(gpu, [counts], [bits(&origins)], move |graph, [counts]| {
        Ok([graph.add(gexec::expand(capacity), counts)?.cast()])
    })
}

/// The first half.
pub(super) fn take(gpu: &Gpu, items: usize) -> Result<Workload> {
    let input = words(items);
    let expected = input[..items / 2].to_vec();
    Workload::single(gpu, &gexec::take::<u32>(items / 2), input, expected)
}

/// Half of the items, from a start that need not be aligned.
pub(super) fn slice(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (input, range) = (words(items), items / 3..items / 3 + items / 2);
    let expected = input[range.clone()].to_vec();
    Workload::single(gpu, &gexec::slice::<u32>(range), input, expected)
}

/// The first part has a third of the items, so the second need not be aligned in the output.
pub(super) fn concat(gpu: &Gpu, items: usize) -> Result<Workload> {
    let parts = [words(items.div_ceil(3)), random(2, items - items / 3, u32::MAX)];
    let expected = parts.concat();
    Workload::build(gpu, parts, [expected], |graph, [first, second]| {
        Ok([graph.add(gexec::concat(), (first, second))?])
    })
}
