//! Streams from host memory, beside their transfers alone.

use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Result, ensure};
use gexec::prelude::*;
use rayon::prelude::*;

use crate::Contender;
use crate::data::words;

/// A stream of 8 GB has chunks of 64 MB.
const CHUNKS: usize = 125;
/// The transfers alone are as far ahead as a pipe is.
const UNDER_WAY: usize = 3;

fn chunks(items: &[u32]) -> std::slice::Chunks<'_, u32> {
    items.chunks(items.len().div_ceil(CHUNKS))
}

pub(super) fn reduce(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let items = Arc::new(words(items));
    let expected = items.par_iter().copied().reduce(|| 0, u32::wrapping_add);
    let mut pipe = streaming::reduce(Operator::<u32>::sum()).stateful_pipe(gpu)?;
    let uploads = uploads(gpu, items.clone())?;
    let mut total = 0_u32;
    let ours = move || {
        pipe.iter(chunks(&items)).collect::<gexec::Result<()>>()?;
        total = total.wrapping_add(expected);
        ensure!(pipe.state()?.wait()? == [total], "the sum is wrong");
        Ok(())
    };
    Ok(vec![Contender::on(gpu, "gexec", ours).singly(), uploads])
}

/// It keeps the even words.
pub(super) fn compact(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let items = Arc::new(words(items));
    let mut pipe = gexec::compact::<u32>("x % 2u == 0u").pipe(gpu)?;
    let mut lengths = Vec::new();
    for (chunk, kept) in chunks(&items).zip(pipe.iter(chunks(&items))) {
        let expected: Vec<u32> = chunk.par_iter().copied().filter(|x| x % 2 == 0).collect();
        ensure!(kept? == expected, "the compaction is wrong");
        lengths.push(expected.len());
    }
    let peers = [uploads(gpu, items.clone())?, readbacks(gpu, lengths)?];
    let ours =
        move || Ok(pipe.iter(chunks(&items)).try_for_each(|kept| kept.map(black_box).map(drop))?);
    Ok([Contender::on(gpu, "gexec", ours).singly()].into_iter().chain(peers).collect())
}

/// Writes the chunks to a few buffers in turn. Waiting for the oldest lets its staging memory be reused.
fn uploads(gpu: &Gpu, items: Arc<Vec<u32>>) -> Result<Contender> {
    let mut region = GBufferRegion::new(gpu);
    let buffers = (0..=UNDER_WAY).map(|_| region.buffer(0)).collect::<gexec::Result<Vec<_>>>()?;
    let run = move || {
        let mut receipts = VecDeque::new();
        for (chunk, &buffer) in chunks(&items).zip(buffers.iter().cycle()) {
            region.write(buffer, chunk)?;
            receipts.push_back(region.read_range(buffer, ..1)?);
            if receipts.len() == UNDER_WAY {
                receipts.pop_front().map(|oldest| oldest.wait()).transpose()?;
            }
        }
        Ok(())
    };
    Ok(Contender::on(gpu, "upload", run).singly())
}

/// Reads a new `Vec` of each of these `lengths`.
fn readbacks(gpu: &Gpu, lengths: Vec<usize>) -> Result<Contender> {
    let mut region = GBufferRegion::new(gpu);
    let buffer = region.buffer::<u32>(lengths.iter().copied().max().unwrap_or(0))?;
    let run = move || {
        let mut reads = VecDeque::new();
        for &len in &lengths {
            reads.push_back(region.read_range(buffer, ..len)?);
            if reads.len() == UNDER_WAY {
                black_box(reads.pop_front().map(|oldest| oldest.wait()).transpose()?);
            }
        }
        Ok(reads.into_iter().try_for_each(|read| read.wait().map(black_box).map(drop))?)
    };
    Ok(Contender::on(gpu, "readback", run).singly())
}
