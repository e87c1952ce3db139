//! Keys of every type, with their order on the CPU.

use std::cmp::Ordering;

use gexec::Result;
use gexec::prelude::*;
pub(crate) use gexec_primitives::tuning::with_overrides;
pub(crate) use gexec_tests::stock::*;
pub(crate) use gexec_tests::*;

/// A key that the CPU can compare as a sort does.
pub(crate) trait Ordered: sort::Key {
    fn order(&self, other: &Self) -> Ordering;
}

macro_rules! ordered {
    ($($key:ty: $compare:ident),*) => {$(
        impl Ordered for $key {
            fn order(&self, other: &Self) -> Ordering {
                self.$compare(other)
            }
        }
    )*};
}

ordered!(u32: cmp, i32: cmp, u64: cmp, i64: cmp, f32: total_cmp, f64: total_cmp);

pub(crate) fn descending<K: Ordered>(a: &K, b: &K) -> Ordering {
    b.order(a)
}

/// Seeded keys that often repeat, from a pool of `distinct` that is the same for every seed. The pool
/// has both zeros, NaNs of both signs, and wide keys that differ in one word only.
pub(crate) fn repeating<K: GStruct>(seed: u64, len: usize, distinct: usize) -> Vec<K> {
    let mut words = random_words(0, distinct * size_of::<K>() / 4);
    let edges = [0, 0, 0, 1 << 31, u32::MAX, u32::MAX, u32::MAX, u32::MAX >> 1, 1, 0];
    words.iter_mut().zip(edges).for_each(|(word, edge)| *word = edge);
    let pool: Vec<K> = bytemuck::pod_collect_to_vec(&words);
    random_words(seed, len).into_iter().map(|word| pool[word as usize % distinct]).collect()
}

pub(crate) fn sorted<K>(mut keys: Vec<K>, order: impl Fn(&K, &K) -> Ordering) -> Vec<K> {
    keys.sort_by(order);
    keys
}

/// The indices of `keys` in the order of a stable sort.
pub(crate) fn ranking<K>(keys: &[K], order: impl Fn(&K, &K) -> Ordering) -> Vec<u32> {
    let indices = Vec::from_iter(0..keys.len() as u32);
    sorted(indices, |&a, &b| order(&keys[a as usize], &keys[b as usize]))
}

pub(crate) fn picked<T: Copy>(items: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| items[index as usize]).collect()
}

/// Asserts that `buffer` holds the bits of `expected`.
#[track_caller]
pub(crate) fn assert_holds<T: GStruct>(
    region: &GBufferRegion,
    buffer: GBuffer<T>,
    expected: &[T],
    case: impl std::fmt::Display,
) {
    let found = read(region, buffer).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_same::<u32>(bytemuck::cast_slice(&found), bytemuck::cast_slice(expected), case);
}

/// A buffer that holds `data`, with its length on the GPU or on the host.
pub(crate) fn placed<T: GStruct>(
    region: &mut GBufferRegion,
    data: &[T],
    is_counted: bool,
) -> Result<GBuffer<T>> {
    if is_counted { counted(region, data, 9) } else { region.upload(data) }
}

/// Like `on_both_paths`, on the first device alone. It is for further types and forms of a kernel
/// that another test runs on both, because each takes long to compile.
pub(crate) fn on_first_path(test: impl FnOnce(&mut GBufferRegion) -> Result<()>) {
    let mut test = Some(test);
    on_both_paths(|region| test.take().map_or(Ok(()), |test| test(region)));
}
