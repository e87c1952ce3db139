//! What gexec's tests share: devices, and short ways to run an execution.

pub mod drawing;
pub mod logged;
pub mod stock;
pub mod tally;
mod validation;

use std::ops::Range;
use std::sync::LazyLock;

use gexec::prelude::*;
use gexec::unstable::Thresholds;
use gexec::{CompileOptions, Error, Report, Result, wgpu};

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
    with_limits(wgpu::Limits::default())
}

/// A device as small as gexec supports: 128 invocations to a workgroup, as in WebGPU's compatibility
/// mode, and wgpu's downlevel limits, which have four storage buffers.
pub fn small() -> &'static Gpu {
    static GPU: LazyLock<Gpu> =
        LazyLock::new(|| with_limits(compatibility(wgpu::Limits::downlevel_defaults())));
    &GPU
}

/// A baseline device whose storage bindings hold 4 KiB, so that little data is split into sections.
pub fn narrow() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        with_limits(wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() })
    });
    &GPU
}

/// The fast device, with storage bindings of 8 KiB.
pub fn narrow_fast() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        request(|descriptor| descriptor.required_limits.max_storage_buffer_binding_size = 8192)
    });
    &GPU
}

/// `limits`, with the workgroups of WebGPU's compatibility mode.
pub fn compatibility(limits: wgpu::Limits) -> wgpu::Limits {
    wgpu::Limits {
        max_compute_invocations_per_workgroup: 128,
        max_compute_workgroup_size_x: 128,
        max_compute_workgroup_size_y: 128,
        ..limits
    }
}

/// A new device with these limits and no features.
pub fn with_limits(limits: wgpu::Limits) -> Gpu {
    request(|descriptor| {
        descriptor.required_features = wgpu::Features::empty();
        descriptor.required_limits = limits;
    })
}

fn request(adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Gpu {
    validation::watch();
    Gpu::request_with(adjust).block_on().expect("the tests need an adapter")
}

/// Calls `test` with a fresh region on the fast device, and again on the baseline one.
///
/// `GEXEC_TEST_DEVICE=fast`, `baseline`, `small`, `narrow` or `narrow_fast` puts that one device in
/// place of both.
pub fn on_both_paths(test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    on_paths(&chosen_paths(), test);
}

/// Like [`on_both_paths`], with the baseline device in place of the small one. It is for tests whose
/// programs bind more than four storage buffers, or that count what fewer bindings would change.
pub fn on_paths_with_eight_bindings(test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    on_paths(&chosen_paths().replace("small", "baseline"), test);
}

/// Calls `test` with a fresh region on each of the two narrow devices.
pub fn on_narrow_paths(test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    on_paths("narrow,narrow_fast", test);
}

fn chosen_paths() -> String {
    std::env::var("GEXEC_TEST_DEVICE").unwrap_or_else(|_| "fast,baseline".to_owned())
}

fn on_paths(paths: &str, mut test: impl FnMut(&mut GBufferRegion) -> Result<()>) {
    for path in paths.split(',') {
        let gpu = match path {
            "fast" => fast(),
            "baseline" => baseline(),
            "small" => small(),
            "narrow" => narrow(),
            "narrow_fast" => narrow_fast(),
            _ => panic!("GEXEC_TEST_DEVICE is {path:?}, which is none of the tests' devices"),
        };
        println!("on the {path} path");
        test(&mut GBufferRegion::new(gpu)).unwrap_or_else(|error| panic!("{path} path: {error}"));
    }
}

/// The seeds that `GEXEC_SEEDS=N` or `A..B` names, or else the `default` ones.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(seeds) = std::env::var("GEXEC_SEEDS") else { return default };
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    let number = |text: &str| text.parse().unwrap_or_else(|_| panic!("{text:?} is not a number"));
    number(first)..number(end)
}

/// Compiles `execution`, runs it once, and waits for its report.
pub fn run<E: IntoExecution<Params = ()>>(
    region: &mut GBufferRegion,
    execution: E,
    layout: E::Layout,
) -> Result<(GPlan<E::Output>, Report)> {
    run_with(region, execution, layout, &CompileOptions::default())
}

/// Like [`run`], with `options` for the compile.
pub fn run_with<E: IntoExecution<Params = ()>>(
    region: &mut GBufferRegion,
    execution: E,
    layout: E::Layout,
    options: &CompileOptions,
) -> Result<(GPlan<E::Output>, Report)> {
    let mut plan = execution.into_execution().compile_with(region, &(), layout, options)?;
    let report = plan.run(region)?.wait()?;
    Ok((plan, report))
}

/// Whether `gpu` compiles with FXC, for which the optimiser fuses less.
pub fn uses_fxc(gpu: &Gpu) -> bool {
    gpu.info().backend == wgpu::Backend::Dx12 && !gpu.features().contains(wgpu::Features::SUBGROUP)
}

/// The options that give each node a dispatch of its own.
pub fn unoptimised() -> CompileOptions {
    CompileOptions::default().optimise(false)
}

/// The options that treat little data as the optimiser treats much: no run of nodes shares one
/// workgroup.
pub fn as_if_large() -> CompileOptions {
    CompileOptions::default().tiny_items(0)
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

#[cfg(doctest)]
#[doc = include_str!("../../docs/numbers.md")]
struct NumbersManual;

#[cfg(doctest)]
#[doc = include_str!("../../docs/large-data.md")]
struct LargeDataManual;

/// The pipelines of programs and of gexec's own kernels go through the application's cache, which
/// shows when that belongs to another device. This is a doctest because only those may be `unsafe`.
///
/// ```
/// use gexec::prelude::*;
/// use gexec::{Error, wgpu};
/// use pollster::FutureExt as _;
///
/// let adapter = wgpu::Instance::default().request_adapter(&Default::default()).block_on()?;
/// let open = || adapter.request_device(&Gpu::device_descriptor(&adapter)).block_on();
/// let ((device, queue), (other_device, _)) = (open()?, open()?);
/// let has_caches = device.features().contains(wgpu::Features::PIPELINE_CACHE);
/// assert_eq!(has_caches, adapter.get_info().backend == wgpu::Backend::Vulkan);
///
/// let copy = GExecution::<(), GBuffer<u32>>::build(|graph, _, input| {
///     let output = graph.transient(input)?;
///     graph.copy(input, output).map(|()| output)
/// });
/// for execution in [copy, scan::inclusive()].iter().filter(|_| has_caches) {
///     let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: None, fallback: true };
///     // SAFETY: the caches start with no data.
///     let new_cache = |device: &wgpu::Device| unsafe { device.create_pipeline_cache(&descriptor) };
///     let gpu = Gpu::from_device(&device, &queue);
///     gpu.set_pipeline_cache(&new_cache(&other_device));
///     let refused = execution.apply(&gpu, &[7]).unwrap_err();
///     assert!(matches!(refused, Error::Device { .. }), "{refused}");
///     assert!(refused.to_string().contains("PipelineCache"), "{refused}");
///     gpu.set_pipeline_cache(&new_cache(&device));
///     assert_eq!(execution.apply(&gpu, &[7])?, [7]);
/// }
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
#[cfg(doctest)]
struct PipelineCaches;
