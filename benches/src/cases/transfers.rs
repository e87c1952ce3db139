//! To and from the GPU, beside the plain way with wgpu and beside rayon.

use std::hint::black_box;

use anyhow::{Result, ensure};
use gexec::prelude::*;
use gexec::wgpu::util::{BufferInitDescriptor, DeviceExt};
use gexec::wgpu::{self, BufferUsages};
use rayon::slice::ParallelSliceMut;

use crate::Contender;
use crate::data::{random, sorted_by};

/// Both make a new buffer each time.
pub(super) fn upload(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let (words, mut region) = (random(1, items, u32::MAX), GBufferRegion::new(gpu));
    let buffer = region.upload(&words)?;
    ensure!(region.read(buffer)?.wait()? == words, "the upload is wrong");
    let (plain_gpu, plain_words) = (gpu.clone(), words.clone());
    let plain = move || {
        let contents = bytemuck::cast_slice(&plain_words);
        let _buffer = plain_gpu.device().create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage: BufferUsages::STORAGE,
        });
        plain_gpu.queue().submit([]);
        Ok(())
    };
    let ours = move || {
        let buffer = region.upload(&words)?;
        Ok(region.free(&buffer)?)
    };
    Ok(vec![Contender::on(gpu, "gexec", ours).singly(), Contender::on(gpu, "wgpu", plain).singly()])
}

/// Both make a new `Vec` each time.
pub(super) fn readback(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let (words, mut region) = (random(1, items, u32::MAX), GBufferRegion::new(gpu));
    let buffer = region.upload(&words)?;
    let (plain_gpu, raw) = (gpu.clone(), region.raw(buffer)?.buffer.clone());
    ensure!(region.read(buffer)?.wait()? == words, "gexec's readback is wrong");
    ensure!(read_plainly(gpu, &raw)?.starts_with(&words), "the plain readback is wrong");
    let ours = move || Ok(region.read(buffer)?.wait().map(black_box).map(drop)?);
    let plain = move || read_plainly(&plain_gpu, &raw).map(black_box).map(drop);
    Ok(vec![Contender::on(gpu, "gexec", ours).singly(), Contender::on(gpu, "wgpu", plain).singly()])
}

fn read_plainly(gpu: &Gpu, buffer: &wgpu::Buffer) -> Result<Vec<u32>> {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage,
        mapped_at_creation: false,
    };
    let staging = gpu.device().create_buffer(&descriptor);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
    gpu.queue().submit([encoder.finish()]);
    staging.map_async(wgpu::MapMode::Read, .., drop);
    gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
    Ok(bytemuck::cast_slice(&staging.get_mapped_range(..)?).to_vec())
}

/// From a slice to a sorted `Vec`.
pub(super) fn sort_vec(gpu: &Gpu, items: usize) -> Result<Vec<Contender>> {
    let keys = random(1, items, u32::MAX);
    ensure!(sort::keys().apply(gpu, &keys)? == sorted_by(&keys, |key| key), "the sort is wrong");
    let (own_gpu, own_keys) = (gpu.clone(), keys.clone());
    let ours = move || Ok(sort::keys().apply(&own_gpu, &own_keys).map(black_box).map(drop)?);
    let rayon = move || {
        black_box(&mut keys.clone()).par_sort_unstable();
        Ok(())
    };
    Ok(vec![
        Contender::on(gpu, "gexec", ours).singly(),
        Contender::new("rayon", rayon, || Ok(())).singly(),
    ])
}
