//! Memory stays flat. This is alone in its process, whose resident size it reads.

#![cfg(target_os = "linux")]

use gexec::prelude::*;
use gexec::{Result, ShaderFiles, wgpu};
use gexec_tests::*;
use pollster::FutureExt as _;

fn resident_kilobytes() -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

/// The Vulkan validation layer leaks some 700 bytes with every submission.
fn gpu_without_validation_layer() -> Gpu {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION);
    let adapter = wgpu::Instance::new(descriptor).request_adapter(&Default::default()).block_on();
    let (device, queue) = adapter.unwrap().request_device(&Default::default()).block_on().unwrap();
    Gpu::from_device(&device, &queue)
}

/// Calls `work` a fifth of `times` to warm up, and then `times` more.
fn assert_flat(case: &str, times: u32, mut work: impl FnMut(u32) -> Result<()>) -> Result<()> {
    (0..times / 5).try_for_each(&mut work)?;
    let before = resident_kilobytes();
    (0..times).try_for_each(&mut work)?;
    let growth = resident_kilobytes() - before;
    println!("{case}: {growth} kB");
    assert!(growth < 1000, "{case}: {growth} kB more");
    Ok(())
}

#[test]
fn memory_is_flat_over_10_000_runs_and_1000_compiles() -> Result<()> {
    type Layout = (GBuffer<u32>, GUniform<u32>);
    let describe = || {
        GExecution::<(), Layout>::build(|graph, _, (input, addend)| {
            let push =
                GProgram::<(), [GBuffer<u32>; 2]>::each("push", |l| l[0], "_1_push(_0[i]);")?;
            let sums = graph.map(input, Expression::new("x + addend").uniform("addend", addend))?;
            let pushed = graph.transient(Size::counted(10_000))?;
            Ok(graph.add(push, [sums, pushed])?[1])
        })
    };
    let gpu = gpu_without_validation_layer();
    let region = &mut GBufferRegion::new(&gpu);
    let layout = (region.upload(&[1])?, region.uniform(0)?);
    let mut plan = describe().compile(region, &(), layout)?;
    assert_flat("runs that nobody waits for", 10_000, |index| {
        region.set(layout.1, index)?;
        plan.run(region).map(drop)
    })?;
    assert_eq!(read(region, plan.output())?, [10_000]);

    assert_flat("encoders that are dropped", 2000, |_| {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        plan.encode(region, &mut encoder).map(drop)
    })?;
    let before = (gpu.pipeline_count(), region.allocated_bytes());
    assert_flat("compiles that run once", 1000, |_| run(region, describe(), layout).map(drop))?;
    assert_flat("compiles that never run", 1000, |_| {
        describe().compile(region, &(), layout).map(drop)
    })?;
    assert_eq!((gpu.pipeline_count(), region.allocated_bytes()), before);
    reload_long_texts(region)
}

/// Each text is so long that keeping it would soon show.
fn reload_long_texts(region: &mut GBufferRegion) -> Result<()> {
    let (files, data) = (ShaderFiles::new(), region.upload(&[0_u32])?);
    let edit = |body: &str| files.set("set.wgsl", format!("{body} // {}", "-".repeat(100_000)));
    edit("data[i] = 1000u;");
    let set = GProgram::<(), GBuffer<u32>>::builder("set").over(|_, data| *data);
    let set = set.each_file(&files, "set.wgsl")?;
    let mut plan = set.then(&set).compile(region, &(), data)?;
    assert_flat("reloads, every other of which fails", 40, |index| {
        edit(&format!("data[i] = {index}{};", ["u", "f"][index as usize % 2]));
        assert_eq!(plan.reload(region).is_ok(), index % 2 == 0);
        plan.run(region)?.wait().map(drop)
    })?;
    assert_eq!(read(region, data)?, [38]);
    Ok(())
}
