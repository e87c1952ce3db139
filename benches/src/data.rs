//! Inputs, and the results that the CPU gets from them.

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
    let mut pairs: Vec<[u32; 2]> = bytemuck::cast_vec(interleave(keys, values));
    pairs.par_sort_by_key(|pair| pair[0]);
    [0, 1].map(|part| pairs.par_iter().map(|pair| pair[part]).collect())
}

pub(crate) fn sum(words: impl IntoIterator<Item = u32>) -> Vec<u32> {
    vec![words.into_iter().fold(0, u32::wrapping_add)]
}
