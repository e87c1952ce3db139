//! Inputs, and the results that the CPU gets from them.

use std::ops::{AddAssign, Range};

use bytemuck::Pod;
use rayon::prelude::*;

/// `len` seeded words of the bits in `mask`.
pub(crate) fn random(seed: u64, len: usize, mask: u32) -> Vec<u32> {
    let mut words = vec![0; len];
    words.par_chunks_mut(1 << 16).enumerate().for_each(|(index, chunk)| {
        let mut rng =
            fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed << 32 | index as u64).u64(..));
        chunk.fill_with(|| rng.u32(..) & mask);
    });
    words
}

/// The random words that most cases start from.
pub(crate) fn words(len: usize) -> Vec<u32> {
    random(1, len, u32::MAX)
}

/// `len` seeded numbers in `range`.
pub(crate) fn random_in(seed: u64, len: usize, range: Range<u32>) -> Vec<u32> {
    let scale = |word| range.start + ((u64::from(word) * range.len() as u64) >> 32) as u32;
    random(seed, len, u32::MAX).into_par_iter().map(scale).collect()
}

/// `len` seeded choices among `distinct` keys, which are spread over all 32 bits.
pub(crate) fn spread_keys(seed: u64, len: usize, distinct: usize) -> Vec<u32> {
    let choices = random_in(seed, len, 0..distinct as u32);
    choices.into_par_iter().map(|choice| choice.wrapping_mul(0x9e37_79b9)).collect()
}

/// Keys that ascend from 0 in steps of one, in runs of 16 on average.
pub(crate) fn keys_in_runs(len: usize) -> Vec<u32> {
    let (mut keys, mut key) = (words(len), 0);
    for word in &mut keys {
        key += u32::from(*word % 16 == 0);
        *word = key;
    }
    keys
}

/// Words that are spread over all 64 bits.
pub(crate) fn wide_words(len: usize) -> Vec<u64> {
    let spread = |word| u64::from(word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    words(len).into_par_iter().map(spread).collect()
}

/// The offsets of as many whole segments of `len` as `items` hold.
pub(crate) fn even_offsets(items: usize, len: usize) -> Vec<u32> {
    (0..=items / len).map(|segment| (segment * len) as u32).collect()
}

/// The offsets of the runs of equal keys, which end with the number of keys.
pub(crate) fn run_offsets(keys: &[u32]) -> Vec<u32> {
    let is_bound = |&at: &usize| at == 0 || at == keys.len() || keys[at] != keys[at - 1];
    (0..keys.len() + 1).into_par_iter().filter(is_bound).map(|at| at as u32).collect()
}

/// What `summary` gives for each segment of `items`.
pub(crate) fn per_segment<T: Sync, R: Send>(
    items: &[T],
    offsets: &[u32],
    summary: impl Fn(&[T]) -> R + Sync,
) -> Vec<R> {
    offsets.par_windows(2).map(|ends| summary(&items[ends[0] as usize..ends[1] as usize])).collect()
}

pub(crate) fn gathered(items: &[u32], indices: &[u32]) -> Vec<u32> {
    indices.par_iter().map(|&index| items[index as usize]).collect()
}

/// The indices of the keys, in the order of a stable sort.
pub(crate) fn sorted_indices(keys: &[u32]) -> Vec<u32> {
    let tag = |(index, &key): (usize, &u32)| u64::from(key) << 32 | index as u64;
    let mut tagged: Vec<u64> = keys.par_iter().enumerate().map(tag).collect();
    tagged.par_sort_unstable();
    tagged.into_par_iter().map(|both| both as u32).collect()
}

/// The sums of `len` terms in `groups` groups. `term` gives the group and the value of each.
pub(crate) fn totals<T: Copy + Default + AddAssign + Send>(
    groups: usize,
    len: usize,
    term: impl Fn(usize) -> (usize, T) + Sync,
) -> Vec<T> {
    let zeros = || vec![T::default(); groups];
    let add_term = |mut sums: Vec<T>, (group, value): (usize, T)| {
        sums[group] += value;
        sums
    };
    let terms = (0..len).into_par_iter().with_min_len(1 << 20).map(&term);
    terms.fold(zeros, add_term).reduce(zeros, |a, b| b.into_iter().enumerate().fold(a, add_term))
}

/// The sums of `floats` in `groups` groups, each rounded once. `group_of` takes a float's index.
pub(crate) fn float_totals(
    groups: usize,
    floats: &[f32],
    group_of: impl Fn(usize) -> usize + Sync,
) -> Vec<f32> {
    let sums = totals(groups, floats.len(), |at| (group_of(at), f64::from(floats[at])));
    sums.into_iter().map(|sum| sum as f32).collect()
}

/// The sum of some floats, rounded once.
pub(crate) fn float_sum(floats: &[f32]) -> f32 {
    floats.iter().copied().map(f64::from).sum::<f64>() as f32
}

/// The words that `items` are made of.
pub(crate) fn bits<T: Pod>(items: &[T]) -> Vec<u32> {
    bytemuck::cast_slice::<T, u32>(items).par_iter().copied().collect()
}

/// `len` seeded floats from 0 up to 1.
pub(crate) fn random_floats(seed: u64, len: usize) -> Vec<f32> {
    random(seed, len, 0xff_ffff).into_par_iter().map(|bits| bits as f32 / 16_777_216.0).collect()
}

pub(crate) fn sorted_by<K: Ord>(words: &[u32], key: impl Fn(u32) -> K + Sync) -> Vec<u32> {
    let mut words = words.to_vec();
    words.par_sort_unstable_by_key(|&word| key(word));
    words
}

pub(crate) fn interleave(keys: &[u32], values: &[u32]) -> Vec<u32> {
    bytemuck::cast_vec(
        keys.par_iter().zip(values).map(|(&key, &value)| [key, value]).collect::<Vec<_>>(),
    )
}

/// The keys and the values, sorted stably.
pub(crate) fn sorted_pairs(keys: &[u32], values: &[u32]) -> [Vec<u32>; 2] {
    let order = sorted_indices(keys);
    [keys, values].map(|column| gathered(column, &order))
}

pub(crate) fn sum(words: impl IntoIterator<Item = u32>) -> Vec<u32> {
    vec![words.into_iter().fold(0, u32::wrapping_add)]
}

/// Positive floats, whose bits compare as they do.
pub(crate) fn float_bits(len: usize) -> Vec<u32> {
    words(len).into_par_iter().map(|word| (word as f32 + 1.0).to_bits()).collect()
}
