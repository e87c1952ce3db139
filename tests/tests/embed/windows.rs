//! The stock shaders in Microsoft's two compilers. `scripts/test-windows` runs these under Wine.
//!
//! The tests that are ignored by default take the other sizes and kinds of length.

use gexec::prelude::*;
use gexec::wgpu::Backend;
use gexec_tests::*;

use crate::catalogue::{self, Inputs, OTHER_INPUTS, SAMPLE_INPUTS};
use crate::fakes::{Device, NVIDIA, PORTABLE};
use crate::translation::{to_hlsl, validate};

/// The device compiles each shader when a plan is made, with FXC unless DXC is on the path.
fn compile_on_the_device(inputs: &[Inputs]) {
    assert_eq!(fast().info().backend, Backend::Dx12, "set WGPU_BACKEND=dx12");
    let shaders = catalogue::collect(fast(), "Direct3D 12", inputs).unwrap();
    assert!(fast().pipeline_count() >= shaders.len());
}

/// Wine's Direct3D 12 has no subgroups and cannot run DXC's output, so this calls DXC itself, with
/// the arguments that wgpu gives it.
fn compile_with_dxc(device: Device, inputs: &[Inputs]) {
    let shaders = Device { backend: Backend::Dx12, ..device }.shaders(inputs);
    assert!(shaders.keys().any(|wgsl| wgsl.contains("subgroupShuffle")));
    for (wgsl, name) in &shaders {
        let (module, info) = validate(wgsl).unwrap();
        let (hlsl, entry_point) = to_hlsl(&module, &info).unwrap();
        let arguments = ["-HV", "2018", "-no-warnings", "-Ges"];
        let dxil = hassle_rs::compile_hlsl("stock", &hlsl, &entry_point, "cs_6_0", &arguments, &[]);
        assert!(dxil.unwrap_or_else(|error| panic!("{name}: {error}")).starts_with(b"DXBC"));
    }
}

#[test]
fn the_device_compiles_every_kernel() {
    compile_on_the_device(&SAMPLE_INPUTS);
}

#[test]
#[ignore = "slow"]
fn the_device_compiles_the_other_variants() {
    compile_on_the_device(&OTHER_INPUTS);
}

#[test]
fn a_kernel_that_only_fxc_refuses_points_to_dxc() {
    let program = GProgram::<(), GBuffer<u32>>::builder("uneven").over(|_, data| *data).kernel(
        "fn rounds() -> u32 { if item_count() > 9u { return 2u; } return 1u; }
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) thread: u32) {
            for (var round = 0u; round < rounds(); round++) { data[thread]++; storageBarrier(); }
        }",
    );
    let refused = program.unwrap().apply(fast(), &[0; 64]);
    assert_error(refused, &["uneven", "FXC", "dxcompiler.dll"]);
}

#[test]
fn dxc_compiles_every_kernel() {
    // Only this kind of device gets the sort that ranks by ballots.
    compile_with_dxc(NVIDIA, &SAMPLE_INPUTS[1..]);
    compile_with_dxc(PORTABLE, &SAMPLE_INPUTS[..1]);
}

#[test]
#[ignore = "slow"]
fn dxc_compiles_the_other_variants() {
    compile_with_dxc(NVIDIA, &[&OTHER_INPUTS, &SAMPLE_INPUTS[..1]].concat());
    compile_with_dxc(PORTABLE, &[&OTHER_INPUTS, &SAMPLE_INPUTS[1..]].concat());
}
