//! Sorts of random words, unless a case says otherwise.

use anyhow::Result;
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Workload;
use crate::data::{
    bits, interleave, random, sorted_by, sorted_indices, sorted_pairs, wide_words, words,
};
use crate::workload::Columns;

fn sort_of(gpu: &Gpu, keys: Vec<u32>) -> Result<Workload> {
    let expected = sorted_by(&keys, |key| key);
    Workload::single(gpu, &sort::keys::<u32>(), keys, expected)
}

pub(super) fn sort_keys(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, words(items))
}

pub(super) fn sort_sorted(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, sorted_by(&words(items), |key| key))
}

pub(super) fn sort_reversed(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, sorted_by(&words(items), |key| !key))
}

pub(super) fn sort_equal(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, vec![0x1234_5678; items])
}

/// Eight distinct keys.
pub(super) fn sort_few(gpu: &Gpu, items: usize) -> Result<Workload> {
    let distinct = words(8);
    sort_of(gpu, random(2, items, 7).into_iter().map(|which| distinct[which as usize]).collect())
}

pub(super) fn sort_i32(gpu: &Gpu, items: usize) -> Result<Workload> {
    Workload::single(
        gpu,
        &sort::keys::<i32>(),
        words(items),
        sorted_by(&words(items), u32::cast_signed),
    )
}

pub(super) fn sort_f32(gpu: &Gpu, items: usize) -> Result<Workload> {
    let total_order = |bits: u32| if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
    Workload::single(gpu, &sort::keys::<f32>(), words(items), sorted_by(&words(items), total_order))
}

pub(super) fn sort_pairs(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (keys, values) = (words(items), random(2, items, u32::MAX));
    let expected = sorted_pairs(&keys, &values).into();
    let sort = sort::pairs().contramap(|columns: &Columns| (columns[0], columns[1]));
    Workload::new(gpu, sort.map(|(keys, values)| vec![keys, values]), vec![keys, values], expected)
}

pub(super) fn sort_interleaved(gpu: &Gpu, items: usize) -> Result<Workload> {
    let (keys, values) = (words(items), random(2, items, u32::MAX));
    let [sorted_keys, sorted_values] = sorted_pairs(&keys, &values);
    let sort = sort::interleaved::<u32, [u32; 2]>();
    Workload::single(
        gpu,
        &sort,
        interleave(&keys, &values),
        interleave(&sorted_keys, &sorted_values),
    )
}

/// The sort is not told that the upper half of each key is zero.
pub(super) fn sort_keys_16bit_values(gpu: &Gpu, items: usize) -> Result<Workload> {
    sort_of(gpu, random(1, items, 0xffff))
}

pub(super) fn sort_u64(gpu: &Gpu, items: usize) -> Result<Workload> {
    let mut keys = wide_words(items);
    let input = bits(&keys);
    keys.par_sort_unstable();
    Workload::single(gpu, &sort::keys::<u64>(), input, bits(&keys))
}

pub(super) fn argsort(gpu: &Gpu, items: usize) -> Result<Workload> {
    let keys = words(items);
    let order = sorted_indices(&keys);
    Workload::single(gpu, &sort::argsort::<u32>(), keys, order)
}
