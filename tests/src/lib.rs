//! What gexec's tests share: devices, and short ways to run an execution.

pub mod stock;
mod validation;

use std::sync::LazyLock;

use gexec::prelude::*;
use gexec::{Error, Report, Result, wgpu};

/// The device with every feature and limit that gexec can use.
pub fn fast() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| request(|_| {}));
    &GPU
}

/// The device with default limits and no features, as browsers and phones have.
pub fn baseline() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(new_baseline);
    &GPU
}

/// A baseline device that no other test shares.
pub fn new_baseline() -> Gpu {
    let plain = |descriptor: &mut wgpu::DeviceDescriptor<'_>| {
        descriptor.required_features = wgpu::Features::empty();
        descriptor.required_limits = wgpu::Limits::default();
    };
    request(plain)
}

fn request(adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Gpu {
    validation::watch();
    Gpu::request_with(adjust).block_on().expect("the tests need an adapter")
}

/// Calls `test` with a fresh region on the fast device, and again on the baseline one.
pub fn on_both_paths(mut test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    for (path, gpu) in [("fast", fast()), ("baseline", baseline())] {
        println!("on the {path} path");
        test(&mut GBufferRegion::new(gpu)).unwrap_or_else(|error| panic!("{path} path: {error}"));
    }
}

/// Compiles `execution`, runs it once, and waits for its report.
pub fn run<E: IntoExecution<Params = ()>>(
    region: &mut GBufferRegion,
    execution: E,
    layout: E::Layout,
) -> Result<(GPlan<E::Output>, Report)> {
    let mut plan = execution.into_execution().compile(region, &(), layout)?;
    let report = plan.run(region)?.wait()?;
    Ok((plan, report))
}

/// The items of `buffer`, after all work submitted so far.
pub fn read<T: GStruct>(region: &GBufferRegion, buffer: GBuffer<T>) -> Result<Vec<T>> {
    region.read(buffer)?.wait()
}

/// Runs an execution whose result is one buffer, and reads that.
pub fn output<T: GStruct, E: IntoExecution<Params = (), Output = GBuffer<T>>>(
    region: &mut GBufferRegion,
    execution: E,
    layout: E::Layout,
) -> Result<Vec<T>> {
    let (plan, _) = run(region, execution, layout)?;
    read(region, plan.output())
}

/// A buffer that holds `data` with its length on the GPU, and has room for `spare` more items.
/// That room is filled with set bits, so a program that reads past the length goes wrong.
pub fn counted<T: GStruct>(
    region: &mut GBufferRegion,
    data: &[T],
    spare: usize,
) -> Result<GBuffer<T>> {
    let buffer = region.counted::<T>(data.len() + spare)?;
    let words = buffer.cast::<u32>();
    region.write_at(words, 0, &vec![u32::MAX; region.capacity(words)?])?;
    region.write(buffer, data)?;
    Ok(buffer)
}

/// `len` seeded random words.
pub fn random_words(seed: u64, len: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.u32(..)).collect()
}

/// Like `assert_eq!`, but prints only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(
    found: &[T],
    expected: &[T],
    case: impl std::fmt::Display,
) {
    assert_eq!(found.len(), expected.len(), "{case}: lengths");
    if let Some(at) = found.iter().zip(expected).position(|(a, b)| a != b) {
        panic!("{case}: item {at} of {} is {:?}, not {:?}", found.len(), found[at], expected[at]);
    }
}

/// Asserts that `result` is an error whose message has every one of `parts`, and gives it.
#[track_caller]
pub fn assert_error<T>(result: Result<T>, parts: &[&str]) -> Error {
    let Err(error) = result else { panic!("expected an error with {parts:?}") };
    let message = error.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
    error
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/queues.md")]
struct QueuesManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/stock-programs.md")]
struct StockManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/fluid.md")]
struct FluidManual;
