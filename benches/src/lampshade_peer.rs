//! The same cases with lampshade, on its fast path: `from_context`, resident buffers, and a
//! submit for each run.

use anyhow::{Result, bail, ensure};
use lampshade::{
    Compactor, Context, Histogram, KeyValueSorter, Reducer, Scanner, Sorter, U32Reduction,
};
use wgpu30::util::DeviceExt;
use wgpu30::{self as wgpu, BufferUsages};

use crate::data::interleave;
use crate::{Contender, Workload};

type Record = Box<dyn FnMut(&mut wgpu::CommandEncoder) -> Result<(), lampshade::Error> + Send>;

const CASES: &[&str] = &["scan", "reduce", "histogram256", "compact", "sort_keys", "sort_pairs"];

/// `None` if lampshade has no such case.
pub(crate) fn contender(
    context: &Context,
    case: &str,
    workload: &Workload,
) -> Result<Option<Contender>> {
    if !CASES.contains(&case) {
        return Ok(None);
    }
    let Workload { inputs, expected, .. } = workload;
    let interleaved = (case == "sort_pairs")
        .then(|| [inputs, expected].map(|pairs| interleave(&pairs[0], &pairs[1])));
    let (words, expected) = interleaved
        .as_ref()
        .map_or((&inputs[0], &expected[0]), |[words, expected]| (words, expected));
    let (device, items) = (&context.device, inputs[0].len() as u32);
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let upload = |words: &[u32]| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(words),
            usage,
        })
    };
    let size = 4 * words.len().max(expected.len()) as u64;
    let result = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let (input, output) = (upload(words), result.clone());
    let mut record: Record = match case {
        "scan" => {
            let mut scanner = Scanner::from_context(context);
            Box::new(move |encoder| scanner.record_scan(encoder, &input, &output, items))
        }
        "reduce" => {
            let mut reducer = Reducer::from_context(context);
            Box::new(move |encoder| {
                reducer.record_reduce(encoder, &input, &output, items, U32Reduction::Sum)
            })
        }
        "histogram256" => {
            let histogram = Histogram::from_context(context);
            Box::new(move |encoder| {
                histogram.record_histogram(encoder, &input, &output, items, 256)
            })
        }
        "compact" => {
            let (mut compactor, flags, count) =
                (Compactor::from_context(context), upload(&inputs[1]), upload(&[0]));
            Box::new(move |encoder| {
                compactor.record_compact(encoder, &input, &flags, &output, &count, items)
            })
        }
        "sort_keys" => {
            let mut sorter = Sorter::from_context(context);
            Box::new(move |encoder| sorter.record_sort(encoder, &input, &output, items))
        }
        "sort_pairs" => {
            let mut sorter = KeyValueSorter::from_context(context);
            Box::new(move |encoder| sorter.record_sort(encoder, &input, &output, items))
        }
        _ => bail!("lampshade has no program for `{case}`"),
    };
    let (run_device, queue, wait_device) = (device.clone(), context.queue.clone(), device.clone());
    let mut run = move || {
        let mut encoder = run_device.create_command_encoder(&Default::default());
        record(&mut encoder)?;
        queue.submit([encoder.finish()]);
        Ok(())
    };
    run()?;
    ensure!(holds(context, &result, expected)?, "lampshade's result is wrong");
    Ok(Some(Contender::new("lampshade", run, move || wait(&wait_device))))
}

fn wait(device: &wgpu::Device) -> Result<()> {
    Ok(device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
}

fn holds(
    Context { device, queue, .. }: &Context,
    buffer: &wgpu::Buffer,
    expected: &[u32],
) -> Result<bool> {
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let staging = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
    queue.submit([encoder.finish()]);
    staging.map_async(wgpu::MapMode::Read, .., drop);
    wait(device)?;
    Ok(staging.get_mapped_range(..)?.starts_with(bytemuck::cast_slice(expected)))
}
