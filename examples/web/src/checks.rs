//! Each check runs on the GPU and compares the result with the CPU's.

use std::fmt::Debug;

use futures_lite::{StreamExt, stream};
use gexec::prelude::*;
use gexec::wgpu;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Many tiles, and a last one that is not full.
const LEN: usize = 100_003;

pub(crate) async fn compaction(region: &mut GBufferRegion) -> Outcome {
    let words = random_words();
    let found = apply(region, compact::<u32>("x % 3u == 0u"), &words).await?;
    compare(found, words.into_iter().filter(|word| word % 3 == 0))
}

pub(crate) async fn sorting(region: &mut GBufferRegion) -> Outcome {
    let words = random_words();
    let found = apply(region, sort::argsort(), &words).await?;
    let mut order = Vec::from_iter(0..LEN as u32);
    order.sort_by_key(|&index| words[index as usize]);
    compare(found, order)
}

pub(crate) async fn scanning(region: &mut GBufferRegion) -> Outcome {
    let words = random_words();
    compare(apply(region, scan::inclusive(), &words).await?, running_sums(&words))?;
    // Sums of small whole numbers are exact in any order.
    let small = Vec::from_iter(words.iter().map(|word| word % 8));
    let floats = Vec::from_iter(small.iter().map(|&word| word as f32));
    let found = apply(region, scan::inclusive(), &floats).await?;
    compare(found, running_sums(&small).map(|sum| sum as f32))
}

pub(crate) async fn reduction(region: &mut GBufferRegion) -> Outcome {
    let words = random_words();
    compare(apply(region, reduce::max(), &words).await?, words.into_iter().max())
}

pub(crate) async fn binning(region: &mut GBufferRegion) -> Outcome {
    let bins = Vec::from_iter(random_words().iter().map(|word| word % 100));
    let mut counts = [0; 100];
    bins.iter().for_each(|&bin| counts[bin as usize] += 1);
    compare(apply(region, histogram::by_index(100), &bins).await?, counts)
}

/// One item more than a binding holds on default limits.
pub(crate) async fn large_buffer(region: &mut GBufferRegion) -> Outcome {
    let len = wgpu::Limits::default().max_storage_buffer_binding_size / 4 + 1;
    let numbers = region.buffer(len as usize)?;
    let mut plan = iota_into().then(reduce::sum()).compile(region, &(), numbers)?;
    plan.run(region)?;
    compare(region.read(plan.output())?.await?, [(len * (len - 1) / 2) as u32])
}

pub(crate) async fn stream_of_chunks(region: &mut GBufferRegion) -> Outcome {
    let words = random_words();
    let mut pipe = streaming::inclusive_scan(Operator::sum()).stateful_pipe(region.gpu())?;
    let sums: Vec<Vec<u32>> = pipe.stream(stream::iter(words.chunks(15_000))).try_collect().await?;
    compare(sums.concat(), running_sums(&words))
}

/// The length passes from stage to stage on the GPU.
pub(crate) async fn pipeline(region: &mut GBufferRegion) -> Outcome {
    let mut words = random_words();
    let stages = compact::<u32>("x % 2u == 0u").then(sort::keys()).then(scan::inclusive());
    let found = apply(region, stages, &words).await?;
    words.retain(|word| word % 2 == 0);
    words.sort_unstable();
    compare(found, running_sums(&words))
}

/// Walks a binary tree, a level to an iteration, until the GPU finds the queue empty.
pub(crate) async fn queue_loop(region: &mut GBufferRegion) -> Outcome {
    #[derive(Clone, Copy, GLayout)]
    struct Walk {
        work: GQueue<u32>,
        depths: GBuffer<u32>,
    }
    let level = GProgram::<(), Walk>::each("level", |l| l.work, include_str!("level.wgsl"))?;
    let walk = level.repeat_until(|_| 32, |l| Flag::empty(l.work));
    let layout = Walk { work: GQueue::new(region, LEN)?, depths: region.buffer(LEN)? };
    layout.work.write(region, &[0])?;
    let report = walk.compile(region, &(), layout)?.run(region)?.await?;
    compare(vec![report.loops()[0].iterations], [LEN.ilog2() + 1])?;
    compare(region.read(layout.depths)?.await?, (1..=LEN).map(usize::ilog2))
}

/// A loop of fused programs, which is submitted in batches until the GPU has ended it.
pub(crate) async fn long_loop(region: &mut GBufferRegion) -> Outcome {
    let program = |name, body| GProgram::<(), GBuffer<u32>>::each(name, |data| *data, body);
    let body = program("up", "data[i] += 1u;")?.then(program("down", "data[i] -= 2u;")?);
    let count_down = body.repeat_until(|_| 5000, |&data| !Flag::from(data));
    let data = region.upload(&vec![200; LEN])?;
    let report = count_down.compile(region, &(), data)?.run_to_end_async(region).await?;
    compare(vec![report.loops()[0].iterations], [200])?;
    compare(region.read(data)?.await?, vec![0; LEN])
}

/// A browser's compiler may assume that no float is a NaN, and its GPU may flush subnormals.
pub(crate) async fn least_float(region: &mut GBufferRegion) -> Outcome {
    let floats = [9.0, f32::NAN, 4e-45, 0.0, -4e-45, 5.0];
    let found = apply(region, scan::by(Operator::min()).inclusive(), &floats).await?;
    let expected = [9.0, 9.0, 4e-45, 0.0, -4e-45, -4e-45];
    compare(found.into_iter().map(f32::to_bits).collect(), expected.map(f32::to_bits))
}

/// Browsers that have subgroups may still lack the later built-in `subgroup_id`.
pub(crate) async fn older_webgpu(region: &mut GBufferRegion) -> Outcome {
    let keys = region.buffer::<u32>(LEN)?;
    let explanation = sort::keys().then(scan::inclusive()).compile(region, &(), keys)?.explain();
    let has_word = |wanted: &str| {
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
        explanation.shaders().any(|(_, wgsl)| wgsl.split(is_separator).any(|word| word == wanted))
    };
    let has_subgroups = region.gpu().features().contains(wgpu::Features::SUBGROUP);
    compare(vec![has_word("subgroup_size"), has_word("subgroup_id")], [has_subgroups, false])
}

/// It destroys the device, so it comes last.
pub(crate) async fn lost_device(region: &mut GBufferRegion) -> Outcome {
    let words = region.upload(&random_words())?;
    let mut plan = reduce::max().compile(region, &(), words)?;
    region.gpu().device().destroy();
    match async { plan.run(region)?.await }.await {
        Err(gexec::Error::DeviceLost { .. }) => Ok(()),
        other => Err(format!("a run on a destroyed device gave {other:?}").into()),
    }
}

/// A browser refuses work only after the call has returned, so the readback tells of it.
pub(crate) async fn late_error(region: &mut GBufferRegion) -> Outcome {
    let buffer = region.gpu().device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let words = region.import::<u32>(&buffer, ..)?;
    buffer.destroy();
    match region.read(words)?.await {
        Err(error) if error.to_string().contains("destroyed") => {}
        other => return Err(format!("reading a destroyed buffer gave {other:?}").into()),
    }
    reduction(region).await
}

async fn apply<T: GStruct, U: GStruct>(
    region: &mut GBufferRegion,
    execution: GExecution<(), GBuffer<T>, GBuffer<U>>,
    data: &[T],
) -> gexec::Result<Vec<U>> {
    let input = region.upload(data)?;
    let mut plan = execution.compile(region, &(), input)?;
    plan.run(region)?;
    region.read(plan.output())?.await
}

fn compare<T: PartialEq + Debug>(found: Vec<T>, expected: impl IntoIterator<Item = T>) -> Outcome {
    let expected = Vec::from_iter(expected);
    match (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at)) {
        Some(at) => {
            Err(format!("item {at} is {:?}, not {:?}", found.get(at), expected.get(at)).into())
        }
        None => Ok(()),
    }
}

fn random_words() -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..LEN).map(|_| rng.u32(..)).collect()
}

fn running_sums(words: &[u32]) -> impl Iterator<Item = u32> {
    words.iter().scan(0_u32, |sum, &word| {
        *sum = sum.wrapping_add(word);
        Some(*sum)
    })
}
