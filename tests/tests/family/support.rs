//! Inputs with segments, and a way to put a program of several buffers through many lengths.

use std::fmt::Debug;

use gexec::prelude::*;
use gexec::{HostLayout, Result};
pub(crate) use gexec_tests::stock::*;
pub(crate) use gexec_tests::*;

/// Seeded flags of any bits. Segments are short at first, then span several tiles, then are of one
/// item, and so on.
pub(crate) fn random_heads(seed: u64, len: usize) -> Vec<u32> {
    let flag = |(at, word): (usize, u32)| {
        let period = [5, 9000, 9000, 1, 300][at / 7000 % 5];
        if word % period == 0 { word | 1 << 20 } else { 0 }
    };
    random_words(seed, len).into_iter().enumerate().map(flag).collect()
}

/// Keys from `pool` in runs like those of [`random_heads`]. A key comes back in later runs.
pub(crate) fn random_runs<K: Copy>(seed: u64, len: usize, pool: &[K]) -> Vec<K> {
    let next = |choice: &mut u32, head: u32| {
        *choice = if head == 0 { *choice } else { head >> 8 };
        Some(pool[*choice as usize % pool.len()])
    };
    random_heads(seed, len).into_iter().scan(0, next).collect()
}

/// Compares `program` with `twin` for lengths of `cut`, which is a buffer of `layout`.
pub(crate) fn check_cut<L: GLayout, R: HostLayout<Vecs: PartialEq + Debug>>(
    region: &mut GBufferRegion,
    program: &GExecution<(), L, R>,
    (layout, cut): (L, GBuffer<impl GStruct>),
    lengths: impl IntoIterator<Item = usize>,
    twin: impl Fn(usize) -> R::Vecs,
) -> Result<()> {
    let mut plan = program.compile(region, &(), layout)?;
    for len in lengths {
        region.set_len(cut, len)?;
        plan.run(region)?.wait()?;
        let (found, expected) = (plan.output().download(region)?, twin(len));
        if found != expected {
            let words = |vecs| Vec::from_iter(format!("{vecs:?}").split(", ").map(str::to_owned));
            assert_same(&words(found), &words(expected), format_args!("{len} items"));
        }
    }
    Ok(())
}

/// Fewer lengths than `edge_lengths`.
pub(crate) const SOME_LENGTHS: [usize; 5] = [LARGE, 4097, 1024, 3, 0];
