//! What can change between runs, encoding into the application's encoder, and the steady state.

use gexec::prelude::*;
use gexec::{Result, wgpu};
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::common::*;

fn adding(region: &mut GBufferRegion) -> Result<(GPlan<Words>, Addition)> {
    let layout = (region.buffer(2)?, region.uniform(1)?);
    Ok((add_uniform().map(|l| l.0).compile(region, &(), layout)?, layout))
}

#[test]
fn two_runs_in_one_submission_each_see_their_own_uniforms_and_lengths() -> Result<()> {
    let region = &mut new_region();
    let (mut plan, (data, addend)) = adding(region)?;
    let mut encoder = encoder(region);
    let first = plan.encode(region, &mut encoder)?;
    let between = region.encode_read(&mut encoder, data)?;
    region.set(addend, 10)?;
    region.set_len(data, 1)?;
    let second = plan.encode(region, &mut encoder)?;
    region.set(addend, 100)?;
    submit(region, encoder);
    assert!(first.wait()?.finished() && second.wait()?.finished());
    assert_eq!(between.wait()?, [1, 1]);
    assert_eq!(region.read_range(data, ..)?.wait()?, [11, 1]);
    Ok(())
}

#[test]
fn runs_and_encoders_can_be_submitted_in_any_order() -> Result<()> {
    let region = &mut new_region();
    let (mut plan, (data, addend)) = adding(region)?;
    let mut late = encoder(region);
    plan.encode(region, &mut late)?;
    region.set(addend, 10)?;
    assert_eq!(rerun(&mut plan, region)?, [10; 2]);
    submit(region, late);
    assert_eq!(read(region, data)?, [11; 2]);
    assert_eq!(rerun(&mut plan, region)?, [21; 2]);
    Ok(())
}

#[test]
fn dropping_an_encoder_is_harmless() -> Result<()> {
    let region = &mut new_region();
    let (mut plan, (data, addend)) = adding(region)?;
    region.set(addend, 5)?;
    let mut dropped = encoder(region);
    region.encode_write_at(&mut dropped, data, 0, &[9, 9])?;
    let (run, items) =
        (plan.encode(region, &mut dropped)?, region.encode_read(&mut dropped, data)?);
    drop(dropped);
    assert_error(run.wait(), &["dropped"]);
    assert_error(items.block_on(), &["dropped"]);
    assert_eq!(rerun(&mut plan, region)?, [5; 2]);
    Ok(())
}

#[test]
fn recorded_writes_land_in_the_encoders_order() -> Result<()> {
    let region = &mut new_region();
    for data in [region.buffer(3)?, region.counted(3)?] {
        let mut plan = increment().compile(region, &(), data)?;
        let mut encoder = encoder(region);
        let mut reads = Vec::new();
        for items in [&[1, 2, 3][..], &[10]] {
            region.encode_write(&mut encoder, data, items)?;
            plan.encode(region, &mut encoder)?;
            reads.push(region.encode_read(&mut encoder, data)?);
        }
        assert_error(
            region.encode_write(&mut encoder, data, &[0; 4]),
            &["capacity of 3", "reserve"],
        );
        submit(region, encoder);
        let found = reads.into_iter().map(gexec::Readback::wait).collect::<Result<Vec<_>>>()?;
        assert_eq!(found, [vec![2, 3, 4], vec![11]]);
    }
    Ok(())
}

#[test]
fn encoded_work_outlives_its_plan_and_its_handles() -> Result<()> {
    let region = &mut new_region();
    let (mut plan, layout) = adding(region)?;
    let mut encoder = encoder(region);
    plan.encode(region, &mut encoder)?;
    let items = region.encode_read(&mut encoder, layout.0)?;
    drop(plan);
    region.free(&layout)?;
    submit(region, encoder);
    assert_eq!(items.wait()?, [1; 2]);
    Ok(())
}

#[test]
fn the_steady_state_creates_nothing() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    let ring = [1, 2, 3].map(|value| own_buffer(region.gpu(), &[value; 8], READABLE));
    let (input, addend) = (region.import(&ring[0], ..)?, region.uniform(0)?);
    let mut plan = plan_of(region, move |graph| {
        let output = graph.transient(Size::counted(8))?;
        graph.add(push(), Step { input, output })?;
        Ok(graph.add(add_uniform(), (output, addend))?.0)
    })?;
    let mut warm = None;
    for frame in 0..30 {
        region.reimport(input, &ring[frame % 3], ..)?;
        region.set_len(input, frame % 8)?;
        region.set(addend, frame as u32)?;
        assert_eq!(rerun(&mut plan, region)?, vec![(frame % 3 + 1 + frame) as u32; frame % 8]);
        let created = (plan.stats(), region.gpu().pipeline_count(), region.allocated_bytes());
        assert!(frame < 2 || *warm.get_or_insert(created) == created, "{warm:?} {created:?}");
    }
    Ok(())
}

#[test]
fn one_program_used_129_times_and_resized_is_one_pipeline() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    let data = region.buffer(1)?;
    let mut plan = plan_with(region, &unoptimised(), move |graph| {
        (0..129).try_fold(data, |data, _| graph.add(increment(), data))
    })?;
    for len in [1, 1000, 3] {
        region.write(data, &vec![0; len])?;
        assert_eq!(rerun(&mut plan, region)?, vec![129; len]);
    }
    assert_eq!((region.gpu().pipeline_count(), plan.stats().passes), (1, 1));
    region.gpu().trim();
    assert_eq!(region.gpu().pipeline_count(), 0);
    assert_eq!(rerun(&mut plan, region)?, [258; 3]);
    Ok(())
}

#[test]
fn reserving_keeps_the_handle_the_contents_and_the_length() -> Result<()> {
    let region = &mut new_region();
    for data in [region.upload(&[1, 2])?, counted(region, &[1, 2], 0)?] {
        let mut plan = increment().compile(region, &(), data)?;
        plan.run(region)?;
        region.reserve(data, 100)?;
        region.add_usages(data, wgpu::BufferUsages::VERTEX)?;
        assert_eq!((rerun(&mut plan, region)?, region.capacity(data)?), (vec![3, 4], 100));
        region.set_len(data, 3)?;
        assert_eq!(rerun(&mut plan, region)?, [4, 5, 1]);
    }
    Ok(())
}

#[test]
fn a_result_keeps_its_usages_when_its_capacity_follows_the_input() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[1_u32])?;
    let mut plan = plan_of(region, move |graph| graph.map::<u32>(input, "x + 1u"))?;
    region.add_usages(plan.output(), wgpu::BufferUsages::VERTEX)?;
    assert_eq!(rerun(&mut plan, region)?, [2]);
    region.write(input, &[5; 100])?;
    assert_eq!(rerun(&mut plan, region)?, [6; 100]);
    let raw = region.raw(plan.output())?;
    assert!(raw.buffer.usage().contains(wgpu::BufferUsages::VERTEX));
    assert_eq!((raw.offset, raw.size.map(u64::from)), (0, Some(400)));
    Ok(())
}

#[test]
fn imports_are_used_in_place_and_can_change_size() -> Result<()> {
    let region = &mut new_region();
    let own = own_buffer(baseline(), &[5; 70], READABLE);
    let (part, all) = (region.import(&own, 256..268)?, region.import::<u32>(&own, ..)?);
    let mut plan = increment().compile(region, &(), part)?;
    assert_eq!((rerun(&mut plan, region)?, region.raw(part)?.offset), (vec![6; 3], 256));
    region.reimport(part, &own, ..8)?;
    plan.run(region)?;
    assert_eq!(read(region, all)?, [&[6; 2][..], &[5; 62], &[6; 3], &[5; 3]].concat());
    assert_eq!(region.allocated_bytes(), 0);
    Ok(())
}

#[test]
fn reimporting_onto_another_binding_is_an_error_that_can_be_undone() -> Result<()> {
    let region = &mut new_region();
    let [first, second] = [1, 2].map(|value| own_buffer(baseline(), &[value], READABLE));
    let step = Step { input: region.import(&first, ..)?, output: region.import(&second, ..)? };
    let mut plan = add_one().map(|l| l.output).compile(region, &(), step)?;
    region.reimport(step.input, &second, ..)?;
    assert_error(plan.run(region), &["`input`", "`output`", "same"]);
    region.reimport(step.output, &first, ..)?;
    assert_eq!(rerun(&mut plan, region)?, [3]);
    Ok(())
}

#[test]
fn imports_that_cannot_work_are_errors() -> Result<()> {
    use wgpu::BufferUsages as Usages;
    let region = &mut new_region();
    let [vertices, storage] =
        [Usages::VERTEX, Usages::STORAGE].map(|u| own_buffer(baseline(), &[0; 8], u));
    assert_error(region.import::<u32>(&vertices, ..), &["STORAGE"]);
    assert_error(region.import::<u32>(&storage, 4..), &["byte 4", "256"]);
    assert_error(region.import::<u32>(&storage, ..=u64::MAX), &["not within", "32"]);
    let data = region.import(&storage, ..)?;
    assert_error(region.read(data), &["COPY_SRC"]);
    assert_error(region.write(data, &[1]), &["COPY_DST"]);
    assert_error(region.reserve(data, 9), &["capacity of 8", "reimport"]);
    assert_error(region.add_usages(data, Usages::INDEX), &["INDEX"]);
    let owned = region.buffer::<u32>(1)?;
    assert_error(region.reimport(owned, &storage, ..), &["`import`"]);
    assert_error(region.add_usages(owned, Usages::MAP_READ), &["MAP"]);

    let mut plan = increment().compile(region, &(), data)?;
    storage.destroy();
    assert_error(plan.run(region), &["destroyed"]);
    region.reimport(data, &own_buffer(baseline(), &[1], READABLE), ..)?;
    assert_eq!(rerun(&mut plan, region)?, [2]);
    Ok(())
}

#[test]
fn a_plan_follows_a_capacity_that_it_only_asked_for() -> Result<()> {
    let region = &mut new_region();
    let model = region.buffer::<u32>(2)?;
    let mut plan = plan_of(region, move |graph| graph.transient::<u32>(graph.capacity(model)?))?;
    assert_eq!(rerun(&mut plan, region)?, [0; 2]);
    region.reserve(model, 5)?;
    assert_eq!(rerun(&mut plan, region)?, [0; 5]);
    Ok(())
}
