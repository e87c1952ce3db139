//! A frame loop whose scene grows and whose window is resized. These tests count work, and time nothing.

use gexec::prelude::*;
use gexec::pyramid::Reduction;
use gexec::texel::R32Uint;
use gexec::unstable::buffers_created;
use gexec::{CompileOptions, Result, wgpu};
use gexec_tests::*;

type Words = GBuffer<u32>;
type Image = GTexture<R32Uint, 2>;

const FRAMES: usize = 1000;

fn is_visible(depth: &u32) -> bool {
    !depth.is_multiple_of(3)
}

fn sorted_visible(depths: &[u32]) -> Vec<u32> {
    let mut visible = Vec::from_iter(depths.iter().copied().filter(is_visible));
    visible.sort_unstable();
    visible
}

fn window(gpu: &Gpu, [width, height]: [u32; 2]) -> wgpu::Texture {
    let mut region = GBufferRegion::new(gpu);
    let image: Image = region.texture([width, height]).unwrap();
    region.raw_texture(image).unwrap().clone()
}

/// Culls the objects, sorts those that are left, and adds up the brightness of the window.
fn frame() -> Result<GExecution<(), (Words, Image), (Words, Words)>> {
    let cull = "if _0[i] % 3u != 0u { _1_push(_0[i]); }";
    let cull = GProgram::<(), (Words, Words)>::each("cull", |l| l.0, cull)?;
    let measure = "_1[i] = textureLoad(_0, xy, 0).x + 1u;";
    let measure = GProgram::<(), (Image, Words)>::each("measure", |l| l.0, measure)?;
    Ok(GExecution::build(move |graph, _, (depths, image)| {
        let visible = graph.uninit(Size::counted(1000))?;
        graph.add(&cull, (depths, visible))?;
        let brightness = graph.uninit(Size::counted(1000))?;
        graph.set_len(brightness, image)?;
        graph.add(&measure, (image, brightness))?;
        Ok((graph.add(sort::keys(), visible)?, graph.add(reduce::sum(), brightness)?))
    }))
}

#[test]
fn in_1000_frames_none_compiles_and_few_create_buffers() -> Result<()> {
    let gpu = &new_baseline();
    let region = &mut GBufferRegion::new(gpu);
    let all_depths = random_words(1, 1000 + 8 * FRAMES);
    let mut size = [32, 24];
    let (depths, image) = (region.buffer(1000)?, region.import_texture(&window(gpu, size))?);
    let options = CompileOptions::default().auto_grow(true);
    let mut plan = frame()?.compile_with(region, &(), (depths, image), &options)?;
    plan.prepare_for_growth(region, &(depths, image))?;
    let pipelines = gpu.pipeline_count();

    let (mut creating, mut overflowing, mut unfused) = (Vec::new(), 0, 0);
    for frame in 0..FRAMES {
        let created = buffers_created(gpu);
        // The user drags the window larger for a while, and later makes it small.
        if (300..340).contains(&frame) || frame == 700 {
            size = if frame == 700 { [20, 10] } else { [size[0] + 1, size[1] + 1] };
            region.reimport_texture(image, &window(gpu, size))?;
        }
        region.write(depths, &all_depths[..1000 + 8 * (frame + 1)])?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let run = plan.encode(region, &mut encoder)?;
        gpu.queue().submit([encoder.finish()]);
        // Each frame ends before the next starts, so the counts do not depend on the GPU's speed.
        overflowing += usize::from(!run.wait()?.overflows().is_empty());

        assert_eq!(gpu.pipeline_count(), pipelines, "frame {frame} compiled");
        creating.extend((buffers_created(gpu) > created).then_some(frame));
        unfused += usize::from(plan.stats().merged == 0);
    }
    println!(
        "{pipelines} pipelines, {overflowing} overflowing and {unfused} unfused frames; {creating:?}"
    );
    assert!(creating.len() <= 20, "these frames created buffers: {creating:?}");
    assert!((1..=20).contains(&overflowing), "{overflowing} frames overflowed");
    let (sorted, brightness) = plan.output();
    assert_same(&read(region, sorted)?, &sorted_visible(&all_depths), "the last frame");
    assert_eq!(read(region, brightness)?, [200]);
    Ok(())
}

#[test]
fn a_compaction_and_a_sort_grow_without_compiling() -> Result<()> {
    let gpu = &new_baseline();
    let region = &mut GBufferRegion::new(gpu);
    let depths = region.buffer::<u32>(1000)?;
    let mut plan = compact("x % 3u != 0u").then(sort::keys()).compile(region, &(), depths)?;
    let at_first = gpu.pipeline_count();
    plan.prepare_for_growth(region, &depths)?;
    let prepared = gpu.pipeline_count();
    assert!(prepared > at_first);
    for len in [3000, 8192, 70_001] {
        let data = random_words(len as u64, len);
        region.write(depths, &data)?;
        plan.run(region)?;
        assert_same(&read(region, plan.output())?, &sorted_visible(&data), len);
        assert_eq!(gpu.pipeline_count(), prepared, "{len} items");
        assert!(!plan.explain().to_string().contains("not optimised"));
    }
    Ok(())
}

#[test]
fn a_pyramid_of_a_resized_window_compiles_nothing() -> Result<()> {
    let gpu = &new_baseline();
    let region = &mut GBufferRegion::new(gpu);
    let brighten = "textureStore(_1, xy, textureLoad(_0, xy, 0) + xy.x + xy.y);";
    let brighten = GProgram::<(), (Image, Image)>::each("brighten", |l| l.1, brighten)?;
    let brightest = GExecution::<(), Image>::build(move |graph, _, image| {
        let shape = graph.texture_shape(image)?;
        let lit = graph.transient_texture(shape.with_all_levels())?;
        graph.add(&brighten, (image, lit.level(0)))?;
        graph.add(pyramid::in_place(Reduction::Max), lit)?;
        let top = lit.level(graph.texture_shape(lit)?.levels() - 1);
        graph.map_texture::<u32, 2>(top, "x.x")
    });
    let image = region.import_texture(&window(gpu, [1, 1]))?;
    let mut plan = brightest.compile(region, &(), image)?;
    plan.prepare_for_growth(region, &image)?;
    let prepared = gpu.pipeline_count();
    for [width, height] in [[32, 24], [33, 7], [1, 300], [257, 129], [2, 2]] {
        region.reimport_texture(image, &window(gpu, [width, height]))?;
        plan.run(region)?;
        assert_eq!(read(region, plan.output())?, [width + height - 2]);
        assert_eq!(gpu.pipeline_count(), prepared, "{width} by {height}");
    }
    Ok(())
}

/// Adds one to each of its buffers, twice, in a gate within a loop. The buffers are tiny or large
/// independently, and all that are tiny share one workgroup.
fn increments() -> Result<GExecution<(), ([Words; 4], Words), ()>> {
    let bodies = ["data[i] += 1u;", "data[i] += 2u - 1u;", "data[i]++;", "data[i] -= ~0u;"];
    let programs = bodies.map(|body| GProgram::<(), Words>::each("add", |data| *data, body));
    let programs = programs.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(GExecution::build(move |graph, _, (buffers, flag): ([Words; 4], Words)| {
        graph.repeat(2, (), |graph, ()| {
            graph.when(Flag::word(flag, 0), (), |graph, ()| {
                let mut steps = programs.iter().zip(buffers);
                steps.try_for_each(|(program, buffer)| graph.add(program, buffer).map(drop))
            })
        })
    }))
}

#[test]
fn sizes_that_no_sweep_has_met_run_apart_and_compile_nothing() -> Result<()> {
    let gpu = &new_baseline();
    let region = &mut GBufferRegion::new(gpu);
    let buffers = [(); 4].map(|()| region.buffer(10).unwrap());
    let flag = region.upload(&[1])?;
    let pending = increments()?.start_compile(region, &(), (buffers, flag), &Default::default())?;
    let mut plan = pending.finish(region)?;
    plan.prepare_for_growth(region, &buffers)?;
    let prepared = gpu.pipeline_count();

    for large in [buffers[0], buffers[1]] {
        region.set_len(large, 5000)?;
    }
    plan.run_to_end(region)?;
    assert_eq!(gpu.pipeline_count(), prepared);
    assert!(plan.explain().to_string().contains("`prepare_for_growth` again"));
    assert_eq!(read(region, buffers[1])?, [2; 5000]);

    plan.prepare_for_growth(region, &())?;
    plan.run(region)?;
    assert!(plan.stats().merged > 0);
    assert_eq!(read(region, buffers[3])?, [4; 10]);
    Ok(())
}

#[test]
fn a_shader_with_its_capacity_in_a_constant_cannot_be_prepared() -> Result<()> {
    let region = &mut GBufferRegion::new(baseline());
    let data = region.upload(&[0_u32; 3])?;
    let execution = GExecution::<(), Words>::build(|graph, _, data| {
        let builder = GProgram::<(), Words>::builder("stamp").over(|_, data| *data);
        let builder = builder.constant("ROOM", graph.capacity(data)? as u32);
        graph.add(builder.each("data[i] = ROOM;")?, data)
    });
    let mut plan = execution.compile(region, &(), data)?;
    assert_error(plan.prepare_for_growth(region, &data), &["`stamp`", "uniform"]);
    plan.run(region)?;
    assert_eq!(read(region, data)?, [3; 3]);
    Ok(())
}
