//! Shaders that need optional features of the device.

use gexec::Result;
use gexec::prelude::*;
use gexec::texel::R32Uint;
use gexec::wgpu::{self, Features};
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::common::*;

/// wgpu 31 needs the directive, and wgpu 30 does not know it.
const TWICE_BY_F64: &str = if cfg!(feature = "wgpu-30") {
    "fn twice(x: u32) -> u32 { return u32(f32(f64(x) * 2.0lf)); }"
} else {
    "enable wgpu_f64; fn twice(x: u32) -> u32 { return u32(f32(f64(x) * 2.0lf)); }"
};

/// Helpers that define `fn twice(x: u32) -> u32`, each with the features that it needs.
const DOUBLERS: [(Features, &str); 6] = [
    (Features::SHADER_F16, "enable f16; fn twice(x: u32) -> u32 { return u32(f16(x) * 2.0h); }"),
    (Features::SHADER_F16, "enable f16; fn twice(x: u32) -> u32 { return x * 2u; }"),
    (Features::SHADER_F64, TWICE_BY_F64),
    (
        Features::SHADER_I16,
        "enable wgpu_int16; fn twice(x: u32) -> u32 { return u32(u16(x) + u16(x)); }",
    ),
    (Features::SHADER_INT64, "fn twice(x: u32) -> u32 { return u32((u64(x) << 33u) >> 32u); }"),
    (Features::SUBGROUP, "fn twice(x: u32) -> u32 { return x * subgroupMax(2u); }"),
];

/// Each form of program, doubling its items with the `twice` of `helpers`.
fn in_every_form(helpers: &'static str) -> Result<[GExecution<(), Words>; 4]> {
    let builder = || GProgram::<(), Words>::builder("double").over(|_, &data| data);
    let main = "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        data[id.x] = twice(data[id.x]);
    }";
    let binding = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;";
    Ok([
        builder().helpers(helpers).each("data[i] = twice(data[i]);")?.into_execution(),
        builder().helpers(helpers).kernel(main)?.into_execution(),
        builder().wgsl(&format!("{helpers} {binding} {main}"))?.into_execution(),
        GExecution::build(move |graph, _, data: Words| {
            graph.map(data, Expression::new("twice(x)").helpers(helpers))
        }),
    ])
}

/// Asserts that `result` is an error that names exactly these features, and the cure.
#[track_caller]
fn assert_needs<T>(result: Result<T>, features: Features) {
    let message = assert_error(result, &["node `", "`required_features`"]).to_string();
    let is_named = |(name, _): &(&str, _)| message.contains(&format!("`wgpu::Features::{name}`"));
    let named = Features::all().iter_names().filter(is_named).map(|(_, feature)| feature);
    assert_eq!(named.fold(Features::empty(), Features::union), features, "{message}");
}

#[test]
fn every_form_of_program_runs_with_its_feature_and_names_it_without() -> Result<()> {
    for (feature, helpers) in DOUBLERS {
        for execution in in_every_form(helpers)? {
            for gpu in [fast(), baseline()] {
                let doubled = execution.apply(gpu, &[1, 20]);
                if gpu.features().contains(feature) {
                    assert_eq!(doubled?, [2, 40], "{helpers}");
                } else {
                    assert_needs(doubled, feature);
                }
            }
        }
    }
    Ok(())
}

/// Runs a whole shader on the baseline device, with a buffer of `T` that it declares as `item`.
fn run_whole<T: GStruct>(item: &str, body: &str) -> Result<()> {
    let program = GProgram::<(), GBuffer<T>>::builder("needy").over(|_, _| 1).wgsl(&format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<{item}>;
        @compute @workgroup_size(1) fn main() {{ {body} }}"
    ));
    let region = &mut new_region();
    let data = region.buffer(1)?;
    run(region, program?, data).map(drop)
}

#[test]
fn atomics_and_barriers_name_the_features_that_are_enough() -> Result<()> {
    assert_needs(
        run_whole::<f32>("atomic<f32>", "atomicAdd(&data[0], 1.0);"),
        Features::SHADER_FLOAT32_ATOMIC,
    );
    assert_needs(
        run_whole::<u64>("atomic<u64>", "atomicMax(&data[0], 1lu);"),
        Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_MIN_MAX,
    );
    assert_needs(
        run_whole::<u64>("atomic<u64>", "atomicAdd(&data[0], 1lu);"),
        Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS,
    );
    assert_needs(
        run_whole::<u32>("u32", "subgroupBarrier(); data[0] = 1u;"),
        Features::SUBGROUP | Features::SUBGROUP_BARRIER,
    );

    let program = GProgram::<(), GTexture<R32Uint, 2>>::builder("needy").over(|_, _| 1).wgsl(
        "@group(0) @binding(0) var data: texture_storage_2d<r32uint, atomic>;
        @compute @workgroup_size(1) fn main() { textureAtomicAdd(data, vec2(0), 1u); }",
    )?;
    let region = &mut new_region();
    let texture = region.texture([1, 1])?;
    assert_needs(run(region, program, texture), Features::TEXTURE_ATOMIC);
    Ok(())
}

#[test]
fn a_request_takes_the_harmless_shader_features_and_no_experimental_one() {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let adapters = wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::all());
    let adapter = adapters.block_on().into_iter().find(|each| each.get_info() == *fast().info());
    let offered = adapter.expect("the adapter of the tests").features();
    let harmless = Features::SHADER_F16
        | Features::SHADER_F64
        | Features::SHADER_I16
        | Features::SHADER_INT64
        | Features::SHADER_FLOAT32_ATOMIC
        | Features::SHADER_INT64_ATOMIC_MIN_MAX
        | Features::SHADER_INT64_ATOMIC_ALL_OPS
        | Features::TEXTURE_ATOMIC
        | Features::TEXTURE_INT64_ATOMIC
        | Features::SUBGROUP_BARRIER;
    assert_eq!(fast().features() & harmless, offered & harmless);
    assert!(!fast().features().intersects(Features::all_experimental_mask()));
}
