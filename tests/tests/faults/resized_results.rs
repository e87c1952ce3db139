//! Results whose capacities rise and fall with those of their plans.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn grow_before_an_open_encoder_is_submitted_leaves_no_stale_result() -> Result<()> {
    let region = &mut new_region();
    let (n, found) = (region.uniform(10)?, region.counted(4)?);
    let mut plan = plan_of(region, move |graph| {
        refill(graph, n, found)?;
        graph.map::<u32>(found, gexec::Expression::new("x * n").uniform("n", n))
    })?;
    let late_report = plan.run(region)?.wait()?;
    region.set(n, 2)?;
    plan.run(region)?;
    region.set(n, 3)?;
    let mut frame = encoder(region);
    plan.encode(region, &mut frame)?;
    plan.grow(region, &late_report)?;
    region.gpu().queue().submit([frame.finish()]);
    assert_eq!(read(region, plan.output())?, [3, 3, 3]);
    Ok(())
}

#[test]
fn a_result_keeps_its_room_after_a_smaller_import_until_its_plan_shrinks() -> Result<()> {
    let region = &mut new_region();
    let (large, small) = (own_buffer(region, 1 << 22), own_buffer(region, 16));
    let input = region.import::<u32>(&large, ..)?;
    let mut plan = plan_of(region, move |graph| graph.map::<u32>(input, "x"))?;
    region.reimport(input, &small, ..)?;
    plan.run(region)?;
    assert_eq!(region.allocated_bytes(), 1 << 22);
    plan.shrink(region)?;
    plan.run(region)?;
    assert!(region.allocated_bytes() < 1024, "{} bytes", region.allocated_bytes());
    Ok(())
}

#[test]
fn a_dropped_encoder_leaves_a_result_whole_after_a_smaller_import() -> Result<()> {
    let region = &mut new_region();
    let raw = own_buffer(region, 16);
    let input = region.import::<u32>(&raw, ..)?;
    region.write(input, &[1; 4])?;
    let (mut plan, _) = run(region, scan::inclusive(), input)?;
    region.reimport(input, &raw, 0..8)?;
    plan.encode(region, &mut encoder(region))?;
    assert_eq!(read(region, plan.output())?, [1, 2, 3, 4]);
    Ok(())
}

#[test]
fn a_plan_keeps_what_it_planned_for_two_sizes_of_texture() -> Result<()> {
    let region = &mut new_region();
    let (small, large): (Image, Image) = (region.texture([2, 1])?, region.texture([3, 1])?);
    let ring = [region.raw_texture(small)?.clone(), region.raw_texture(large)?.clone()];
    let image = region.import_texture(&ring[0])?;
    let paint = GProgram::<(), Image>::each("paint", |l| *l, "textureStore(data, xy, vec4(1u));")?;
    let (mut plan, mut created) = (paint.compile(region, &(), image)?, Vec::new());
    for turn in 0..6 {
        region.reimport_texture(image, &ring[turn % 2])?;
        plan.run(region)?;
        created.push(plan.stats().buffers_created);
    }
    assert_eq!(created[1], created[5], "{created:?}");
    Ok(())
}

#[test]
fn a_result_that_shrinks_and_grows_without_a_run_gains_no_zeros() -> Result<()> {
    let region = &mut new_region();
    let n = region.uniform(6)?;
    let mut plan = plan_of(region, move |graph| ones_in_room_for_four(graph, n))?;
    let report = plan.run(region)?.wait()?;
    plan.grow(region, &report)?;
    plan.run(region)?;
    plan.shrink(region)?;
    plan.encode(region, &mut encoder(region))?;
    plan.grow(region, &report)?;
    assert_eq!(read(region, plan.output())?, [1; 6]);
    Ok(())
}

#[test]
fn shrinking_frees_the_result_of_a_plan_downstream() -> Result<()> {
    let region = &mut new_region();
    let n = region.uniform(1 << 18)?;
    let mut first = plan_of(region, move |graph| ones_in_room_for_four(graph, n))?;
    let report = first.run(region)?.wait()?;
    first.grow(region, &report)?;
    let found = first.output();
    let mut second = plan_of(region, move |graph| graph.map::<u32>(found, "x"))?;
    region.set(n, 2)?;
    first.shrink(region)?;
    second.shrink(region)?;
    first.run(region)?;
    second.run(region)?;
    assert!(region.allocated_bytes() < 1024, "{} bytes", region.allocated_bytes());
    Ok(())
}
