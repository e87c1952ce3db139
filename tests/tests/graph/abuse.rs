//! Bad arguments, huge graphs, threads and a destroyed device.

use gexec::prelude::*;
use gexec::{Error, Readback, Report, Result, Run, wgpu};
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::common::*;

#[track_caller]
fn assert_usable(region: &mut GBufferRegion) {
    let data = region.upload(&[1, 2]).unwrap();
    assert_eq!(output(region, increment(), data).unwrap(), [2, 3]);
}

#[test]
fn a_binding_past_the_limit_names_the_buffer_and_the_limit() -> Result<()> {
    let region = &mut new_region();
    let data = region.buffer(33_554_433)?;
    region.rename(&data, "samples")?;
    let parts =
        ["`samples`", "134217732", "max_storage_buffer_binding_size", "134217728", "stream"];
    assert!(matches!(
        assert_error(run(region, sort::keys::<u32>(), data), &parts),
        Error::Limit { .. }
    ));
    assert_usable(region);
    Ok(())
}

#[test]
fn allocations_past_the_limits_are_errors_and_lose_nothing() -> Result<()> {
    let region = &mut new_region();
    let data = counted(region, &[1, 2], 0)?;
    let before = region.allocated_bytes();
    for len in [1 << 28, 1 << 32, usize::MAX / 4, usize::MAX] {
        let refused = |result: Result<()>| {
            assert!(matches!(result, Err(Error::Limit { .. })), "{len}: {result:?}");
        };
        refused(region.buffer::<[u32; 4]>(len).map(drop));
        refused(region.counted::<u32>(len).map(drop));
        refused(region.reserve(data, len));
        refused(region.set_len(data, len));
        let transient = region.transient(len);
        refused(run(region, increment(), transient).map(drop));
        for size in [Size::from(len), Size::counted(len)] {
            refused(plan_of(region, move |graph| graph.transient::<[u32; 4]>(size)).map(drop));
            refused(plan_of(region, move |graph| graph.uninit::<u32>(size)).map(drop));
        }
    }
    assert_error(region.uniform([[0_u32; 4]; 5000]), &["80000", "max_uniform_buffer_binding_size"]);
    assert_eq!((region.allocated_bytes(), read(region, data)?), (before, vec![1, 2]));
    assert_usable(region);
    Ok(())
}

#[test]
fn a_plan_survives_a_capacity_that_it_cannot_follow() -> Result<()> {
    let region = &mut new_region();
    let small = own_buffer(baseline(), &[1], READABLE);
    let input = region.import::<u32>(&small, ..)?;
    let mut plan = plan_of(region, move |graph| graph.map::<[u32; 64]>(input, "array<u32, 64>()"))?;
    region.reimport(input, &own_buffer(baseline(), &vec![0; 1 << 21], READABLE), ..)?;
    assert_error(plan.run(region), &["268435456", "max_buffer_size"]);
    region.reimport(input, &small, ..)?;
    assert_eq!(rerun(&mut plan, region)?, [[0; 64]]);
    Ok(())
}

#[test]
fn programs_past_the_devices_limits_name_the_node_and_the_limit() -> Result<()> {
    let region = &mut new_region();
    let buffers: [Words; 9] = std::array::from_fn(|_| region.buffer(1).unwrap());
    let builder = || GProgram::<(), [Words; 9]>::builder("big").over(|_, _| 1);
    let all = "_0[0] = _1[0] + _2[0] + _3[0] + _4[0] + _5[0] + _6[0] + _7[0] + _8[0];";
    let group = "@group(9) @binding(0) var<storage, read_write> _0: u32;
        @compute @workgroup_size(1) fn main() { _0 = 1u; }";
    let memory = builder().helpers("var<workgroup> tile: array<u32, 5000>;");
    for (program, limit) in [
        (builder().each(all)?, "max_storage_buffers_per_shader_stage"),
        (
            builder().workgroup_size([512, 1, 1]).each("_0[0] = 1u;")?,
            "max_compute_workgroup_size_x",
        ),
        (memory.each("_0[0] = tile[0];")?, "max_compute_workgroup_storage_size"),
        (builder().wgsl(group)?, "max_bind_groups"),
        (builder().each("_0[0] = subgroupAdd(1u);")?, "SUBGROUP"),
    ] {
        assert_error(run(region, program, buffers), &["`big`", limit]);
    }
    assert_usable(region);
    Ok(())
}

#[test]
fn freed_and_foreign_handles_are_errors() -> Result<()> {
    let (region, other) = (&mut new_region(), &mut new_region());
    let (data, addend, foreign) = (region.buffer(1)?, region.uniform(1)?, other.buffer(1)?);
    let is_foreign = |result: Result<()>| matches!(result, Err(Error::ForeignHandle { .. }));
    assert_error(
        run(region, increment(), foreign),
        &["`data` of node `increment`", "another region"],
    );
    assert!(is_foreign(region.read(foreign).map(drop)) && is_foreign(region.write(foreign, &[1])));
    assert!(is_foreign(other.set(addend, 2)) && is_foreign(region.free(&[data, foreign])));

    let mut plan = add_uniform().compile(region, &(), (data, addend))?;
    assert!(is_foreign(plan.run(other).map(drop)));
    plan.run(region)?;
    assert_eq!(read(region, data)?, [1]);
    region.free(&addend)?;
    // A new handle never takes the place of a freed one.
    region.uniform(5)?;
    assert_error(plan.run(region), &["`_1` of node `add`", "freed"]);
    assert!(matches!(region.get(addend), Err(Error::FreedHandle { .. })));
    assert_error(region.free(&addend), &["freed"]);
    assert_usable(region);
    Ok(())
}

#[test]
fn a_buffer_of_another_device_is_an_error() -> Result<()> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = instance.request_adapter(&Default::default()).block_on().unwrap();
    let (device, queue) = adapter.request_device(&Default::default()).block_on().unwrap();
    let region = &mut GBufferRegion::new(&Gpu::from_device(&device, &queue));
    let (device, queue) = adapter.request_device(&Default::default()).block_on().unwrap();
    // wgpu 30 cannot tell that a buffer is of another instance.
    let of_another_instance = cfg!(not(feature = "wgpu-30")).then(baseline);
    for other in [&Gpu::from_device(&device, &queue)].into_iter().chain(of_another_instance) {
        let foreign = region.import(&own_buffer(other, &[1], READABLE), ..)?;
        assert!(run(region, increment(), foreign).is_err() && read(region, foreign).is_err());
    }
    assert_usable(region);
    Ok(())
}

#[test]
fn names_are_only_text() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    for name in ["", "a\0b", "*/ \" \n {", "é/#2", &"long".repeat(10_000)] {
        let data = region.upload(&[1])?;
        region.rename(&data, name)?;
        region.reserve(data, 2)?;
        assert_eq!(output(region, in_place(name, "data[i] += 1u;").named(name), data)?, [2]);
        region.gpu().trim();
    }
    Ok(())
}

#[test]
fn a_graph_past_the_node_limit_is_refused_before_it_is_built() -> Result<()> {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static BUILT: AtomicUsize = AtomicUsize::new(0);
    let counting = increment().map(|data| {
        BUILT.fetch_add(1, Relaxed);
        data
    });
    let region = &mut new_region();
    let data = region.buffer(1)?;
    for huge in [
        counting.repeat(|_| u32::MAX),
        counting.repeat_until(|_| u32::MAX, |&done| done),
        counting.then(&counting).repeat(|_| 600_000),
        counting.repeat(|_| 1000).repeat(|_| 1000).repeat(|_| 1000),
        (0..100).fold(counting.clone(), |inner, _| inner.repeat(|_| 2)),
        GExecution::new().repeat(|_| 2000).repeat(|_| 2000),
    ] {
        assert_error(
            huge.compile(region, &(), data),
            &["MAX_NODES", &gexec::MAX_NODES.to_string()],
        );
        assert!(BUILT.swap(0, Relaxed) <= 5000);
    }
    let long_once = GExecution::<(), Words>::build(|graph, _, data| {
        let count = if graph.iteration() == 0 { 2000 } else { 0 };
        graph.add(increment().repeat(move |_| count), data)
    });
    assert_eq!(output(region, long_once.repeat(|_| 2000), data)?, [2000]);
    Ok(())
}

#[test]
fn a_hundred_thousand_combinators_need_no_stack() -> Result<()> {
    let (region, nothing) = (&mut new_region(), GExecution::<(), Words>::new());
    let chain = (0..100_000).fold(increment(), |chain, link| match link % 9 {
        0 => chain.then(&nothing),
        1 => nothing.then(chain),
        2 => chain.map(|data| data),
        3 => chain.contramap(|&data| data),
        4 => chain.contramap_params(|_| ()),
        5 => nothing.zip(chain).map(|both| both.1),
        6 => nothing.add_program(chain, |_| (), |&data| data),
        7 => nothing.flat_map(move |_, _| chain.clone()),
        _ => chain.named("link"),
    });
    let data = region.upload(&[1])?;
    assert_eq!(output(region, &chain, data)?, [2]);

    let nested = (0..100_000).fold(increment(), |inner, link| match link % 3 {
        0 => inner.when(|&flag| flag),
        1 => inner.repeat(|_| 1),
        _ => inner.repeat_until(|_| 1, |&done| done),
    });
    assert_error(nested.compile(region, &(), data), &["nesting limit"]);
    Ok(())
}

#[test]
fn plans_run_from_several_threads_on_one_gpu() {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(Gpu, GBufferRegion, GPlan<Step>, GExecution<u32, Step>, GProgram<(), Step>)>();
    is_shared::<(Run, Readback<Vec<u32>>, Report, Error, Flag, Expression)>();

    let (gpu, pipeline) = (own_caches(), add_uniform().map(|l| l.0));
    let work = |addend: u32| {
        let region = &mut GBufferRegion::new(&gpu);
        let layout = (counted(region, &[0; 50], 0)?, region.uniform(addend)?);
        let mut plan = pipeline.compile(region, &(), layout)?;
        for runs in 1..=100 {
            plan.run(region)?;
            let items = region.read(plan.output())?;
            assert_eq!(
                if runs % 2 == 0 { items.wait()? } else { items.block_on()? },
                [runs * addend; 50]
            );
        }
        Ok::<_, Error>(())
    };
    std::thread::scope(|scope| {
        for addend in 1..=4 {
            scope.spawn(move || work(addend).unwrap());
        }
    });
    assert_eq!(gpu.pipeline_count(), 1);
}

#[test]
fn a_destroyed_device_gives_errors_and_no_hang() -> Result<()> {
    let gpu = new_baseline();
    let region = &mut GBufferRegion::new(&gpu);
    let step = Step { input: region.upload(&[1])?, output: region.counted(1)? };
    let mut plan = push().compile(region, &(), step)?;
    let mut silent = increment().compile(region, &(), step.input)?;
    let (in_flight, mut late) = (region.read(step.input)?, encoder(region));
    let (waited, awaited) =
        (region.encode_read(&mut late, step.input)?, region.encode_read(&mut late, step.input)?);
    gpu.device().destroy();
    match in_flight.wait() {
        Ok(items) => assert_eq!(items, [1]),
        Err(error) => assert!(matches!(error, Error::DeviceLost { .. }), "{error}"),
    }
    submit(region, late);
    let lost = ["device is lost", "make a new `Gpu`"];
    assert_error(waited.wait(), &lost);
    assert_error(awaited.block_on(), &lost);
    for _ in 0..2 {
        assert_error(region.read(step.input), &lost);
        assert_error(plan.run(region), &lost);
        assert_error(silent.run(region), &lost);
        assert_error(region.upload(&[1; 1000]), &lost);
    }
    Ok(())
}
