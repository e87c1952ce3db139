//! Sorts of the segments of random words.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::data::{even_offsets, gathered, random, words};

/// The indices of the keys, in the order of a stable sort of each segment.
fn order_in_segments(keys: &[u32], offsets: &[u32]) -> Vec<u32> {
    let order_of = |ends: &[u32]| {
        let mut tagged = Vec::from_iter((ends[0]..ends[1]).map(|at| (keys[at as usize], at)));
        tagged.sort_unstable();
        tagged.into_iter().map(|(_, at)| at)
    };
    offsets.par_windows(2).flat_map_iter(order_of).collect()
}

/// As many segments of `LEN` keys as the items fill, or one shorter segment.
pub(super) fn keys<const LEN: usize>(gpu: &Gpu, items: usize) -> Result<Workload> {
    let len = LEN.min(items);
    let (keys, offsets) = (words(items - items % len), even_offsets(items, len));
    let mut sorted = keys.clone();
    sorted.par_chunks_mut(len).for_each(<[u32]>::sort_unstable);
    Workload::build(gpu, [keys, offsets], [sorted], |graph, [keys, offsets]| {
        Ok([graph.add(sort::segmented().keys(), (keys, offsets))?])
    })
}

/// Short, middling and long segments each hold about a third of the items.
fn mixed_offsets(items: usize) -> Vec<u32> {
    let (mut offsets, mut end, mut rng) = (vec![0], 0, fastrand::Rng::with_seed(3));
    while end < items {
        let longest = match offsets.len() {
            count if count % 4096 == 0 => 1 << 18,
            count if count % 64 == 0 => 1 << 12,
            _ => 1 << 6,
        };
        end = items.min(end + rng.usize(..longest));
        offsets.push(end as u32);
    }
    offsets
}

pub(super) fn mixed_pairs(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (keys, values, offsets) = (words(items), random(2, items, u32::MAX), mixed_offsets(items));
    let order = order_in_segments(&keys, &offsets);
    let sorted = [gathered(&keys, &order), gathered(&values, &order)];
    Workload::build(gpu, [keys, values, offsets], sorted, |graph, [keys, values, offsets]| {
        Ok(graph.add(sort::segmented().pairs(), ((keys, values), offsets))?.into())
    })
}
