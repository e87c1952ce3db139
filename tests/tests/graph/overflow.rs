//! Overflow is never out of bounds and never silent.

use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::*;

use crate::common::*;

fn overflowing(region: &mut GBufferRegion) -> Result<Step> {
    Ok(Step { input: region.upload(&[4; 1000])?, output: region.counted(256)? })
}

#[test]
fn pushing_1000_into_256_reports_what_was_needed() {
    on_both_paths(|region| {
        let step = overflowing(region)?;
        let (_, report) = run(region, push(), step)?;
        let [overflow] = report.overflows() else { panic!("{report:?}") };
        assert_eq!((&*overflow.buffer, overflow.needed, overflow.capacity), ("output", 1000, 256));
        assert_eq!(region.read_len(step.output)?.wait()?, 256);
        assert_error(read(region, step.output), &["`output`", "1000", "256", "grow"]);
        assert_error(region.read_range(step.output, ..4)?.wait(), &["overflowed"]);
        assert_eq!(region.read_truncated(step.output)?.wait()?, [4; 256]);
        assert_eq!(read(region, step.input)?, [4; 1000]);
        Ok(())
    });
}

#[test]
fn an_overflow_writes_nothing_past_the_capacity() -> Result<()> {
    let region = &mut new_region();
    let own = own_buffer(baseline(), &[9; 128], READABLE);
    let (output, all, counter) =
        (region.import(&own, ..256)?, region.import::<u32>(&own, ..)?, region.buffer(1)?);
    region.set_counter(output, counter, 0)?;
    let input = region.upload(&[4; 1000])?;
    let (mut plan, report) = run(region, push(), Step { input, output })?;
    assert_eq!(region.read_truncated(all)?.wait()?, [[4; 64], [9; 64]].concat());
    assert_eq!(region.read_truncated(counter)?.wait()?, [64]);
    assert_error(plan.grow(region, &report), &["1000", "64", "reimport"]);
    Ok(())
}

#[test]
fn growing_a_transient_cures_what_derives_from_it() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[4; 1000])?;
    let mut plan = plan_of(region, move |graph| {
        let (first, second) =
            (graph.transient(Size::counted(256))?, graph.transient(Size::counted(1))?);
        graph.add(push(), Step { input, output: first })?;
        graph.add(push(), Step { input: first, output: second })?;
        graph.map::<u32>(second, "x + 1u")
    })?;
    let mut needed = Vec::new();
    loop {
        let report = plan.run(region)?.wait()?;
        needed.push(Vec::from_iter(report.overflows().iter().map(|overflow| overflow.needed)));
        assert_eq!(read(region, plan.output()).is_ok(), report.overflows().is_empty());
        if !plan.grow(region, &report)? {
            break;
        }
    }
    assert_eq!(needed, [vec![1000, 256], vec![1000], vec![]]);
    assert_eq!(read(region, plan.output())?, [5; 1000]);
    Ok(())
}

#[test]
fn every_way_to_reset_a_length_ends_an_overflow() -> Result<()> {
    type Reset = fn(&mut GBufferRegion, Words, Words) -> Result<()>;
    let resets: [Reset; 5] = [
        |region, output, _| region.set_len(output, 0),
        |region, output, _| region.write(output, &[]),
        |region, _, counter| region.write(counter, &[0, 0]),
        |region, _, counter| region.write_at(counter, 1, &[0]),
        |region, output, _| {
            plan_of(region, move |graph| graph.set_len(output, 0))?.run(region).map(drop)
        },
    ];
    for reset in resets {
        let region = &mut new_region();
        let (step, counter) = (overflowing(region)?, region.buffer(2)?);
        region.set_counter(step.output, counter, 1)?;
        let (mut plan, report) = run(region, push(), step)?;
        assert!(plan.grow(region, &report)?);
        reset(region, step.output, counter)?;
        assert!(plan.run(region)?.wait()?.overflows().is_empty());
        assert_eq!(read(region, step.output)?, [4; 1000]);
    }
    Ok(())
}

#[test]
fn pushing_onto_truncated_data_stays_an_error() -> Result<()> {
    let region = &mut new_region();
    let step = overflowing(region)?;
    let (mut plan, _) = run(region, push(), step)?;
    region.reserve(step.output, 2000)?;
    assert!(plan.run(region)?.wait()?.overflows().is_empty());
    assert_error(read(region, step.output), &["1000", "256"]);
    Ok(())
}

#[test]
fn spoiled_data_is_followed_through_other_plans_without_waiting() -> Result<()> {
    let region = &mut new_region();
    let (step, total, other) = (overflowing(region)?, region.buffer(1000)?, region.upload(&[1])?);
    let mut first = plan_of(region, move |graph| {
        graph.set_len(step.output, 0)?;
        graph.add(push(), step)?;
        graph.add(increment(), other)
    })?;
    let mut second = plan_of(region, move |graph| graph.copy(step.output, total).map(|()| total))?;
    drop((first.run(region)?, second.run(region)?));
    assert_error(read(region, total), &["overflowed", "1000"]);
    assert_eq!(read(region, other)?, [2]);

    region.set_len(step.input, 3)?;
    first.run(region)?;
    assert_eq!(read(region, step.output)?, [4; 3]);
    assert_error(read(region, total), &["overflowed"]);
    assert_eq!(rerun(&mut second, region)?[..3], [4; 3]);
    Ok(())
}

#[test]
fn a_length_taken_from_a_truncated_buffer_is_an_error_too() -> Result<()> {
    let region = &mut new_region();
    let (step, sized) = (overflowing(region)?, region.counted::<u32>(2000)?);
    let mut plan = plan_of(region, move |graph| {
        graph.add(push(), step)?;
        graph.set_len(sized, step.output)?;
        Ok([sized, graph.uninit(step.output)?])
    })?;
    plan.run(region)?;
    for buffer in plan.output() {
        assert_error(read(region, buffer), &["overflowed"]);
    }
    Ok(())
}

#[test]
fn a_dropped_encoder_cures_no_overflow() -> Result<()> {
    let region = &mut new_region();
    let step = overflowing(region)?;
    let mut plan = plan_of(region, move |graph| {
        graph.set_len(step.output, 0)?;
        graph.add(push(), step)
    })?;
    plan.run(region)?;
    region.set_len(step.input, 3)?;
    plan.encode(region, &mut encoder(region))?;
    region.encode_write(&mut encoder(region), step.output, &[1])?;
    assert_error(read(region, step.output), &["1000"]);
    Ok(())
}

#[test]
fn reads_in_one_encoder_each_know_of_the_overflows_before_them() -> Result<()> {
    let region = &mut new_region();
    let step = overflowing(region)?;
    let mut plan = push().compile(region, &(), step)?;
    let (mut encoder, mut reads) = (encoder(region), Vec::new());
    for len in [2, 1000, 3] {
        region.set_len(step.input, len)?;
        region.encode_write(&mut encoder, step.output, &[])?;
        plan.encode(region, &mut encoder)?;
        reads.push(region.encode_read(&mut encoder, step.output)?);
    }
    submit(region, encoder);
    let found = Vec::from_iter(reads.into_iter().map(|items| items.wait().ok()));
    assert_eq!(found, [Some(vec![4; 2]), None, Some(vec![4; 3])]);
    Ok(())
}

#[test]
fn no_overflow_guards_a_stage_that_commits_state() -> Result<()> {
    let region = &mut new_region();
    let (input, state, failures) =
        (region.upload(&[4; 9])?, region.upload(&[7; 8])?, region.buffer(1)?);
    let mut plan = plan_of(region, move |graph| {
        let output = graph.transient(Size::counted(8))?;
        graph.add(push(), Step { input, output })?;
        graph.when(Flag::NO_OVERFLOW, (), |graph, ()| graph.copy(output, state))?;
        graph.add(increment().when(|_| !Flag::NO_OVERFLOW), failures)?;
        Ok(state)
    })?;
    assert_eq!(rerun(&mut plan, region)?, [7; 8]);
    region.set_len(input, 8)?;
    assert_eq!(rerun(&mut plan, region)?, [4; 8]);
    assert_eq!(read(region, failures)?, [1]);
    Ok(())
}

#[test]
fn a_counter_that_the_host_sets_past_the_capacity_is_an_overflow() -> Result<()> {
    let region = &mut new_region();
    let (items, counter) = (region.buffer::<u32>(2)?, region.upload(&[5])?);
    region.set_counter(items, counter, 0)?;
    region.rename(&items, "items")?;
    let error = assert_error(read(region, items), &["`items` overflowed"]);
    assert!(
        matches!(error, Error::Overflow { buffer, needed: 5, capacity: 2, .. } if buffer == "items")
    );
    Ok(())
}

#[test]
fn a_report_grows_only_its_own_plan() -> Result<()> {
    let region = &mut new_region();
    let step = overflowing(region)?;
    let ((_, report), (mut other, _)) = (run(region, push(), step)?, run(region, push(), step)?);
    assert_error(other.grow(region, &report), &["another plan"]);
    Ok(())
}
