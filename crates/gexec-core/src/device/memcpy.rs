//! Copies between host memory and mappings. One thread reaches a fraction of the memory's
//! bandwidth, and less while it faults in the pages of a fresh `Vec`, so large copies use several.

use std::sync::{LazyLock, Mutex};

use crate::base::sync::lock;

/// What one thread copies at a time. Starting a thread costs about as much as copying 0.5 MB.
const PIECE_BYTES: usize = 4 << 20;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |count| count.get().min(8)));

pub(super) fn to_mapped(bytes: &[u8], view: &mut wgpu::BufferViewMut) {
    // In wgpu 30, a part of a mapping is `Send` only as an array.
    let (targets, mut rest) = view.slice(..).into_chunks::<PIECE_BYTES>();
    let sources = bytes.chunks_exact(PIECE_BYTES);
    rest.copy_from_slice(sources.remainder());
    in_parallel(sources.zip(targets).collect(), |(source, target)| {
        wgpu::WriteOnly::<[u8]>::from(target).copy_from_slice(source);
    });
}

/// Fills `target` from the start of `sources`, all of which but the last are whole pieces.
pub(super) fn concatenate<'a>(sources: impl Iterator<Item = &'a [u8]>, target: &mut [u8]) {
    let sources = sources.flat_map(|source| source.chunks(PIECE_BYTES));
    let pieces = sources.zip(target.chunks_mut(PIECE_BYTES)).collect();
    in_parallel(pieces, |(source, target)| target.copy_from_slice(&source[..target.len()]));
}

fn in_parallel<T: Send>(pieces: Vec<T>, copy: impl Fn(T) + Sync) {
    if pieces.len() <= 1 {
        return pieces.into_iter().for_each(copy);
    }
    let helpers = pieces.len().min(*THREADS) - 1;
    let pieces = Mutex::new(pieces);
    let work = || std::iter::from_fn(|| lock(&pieces).pop()).for_each(&copy);
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // Where no thread can be had, this one does all the work.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}
