//! A plan's results stay right when capacities, imports and usages change.

use gexec::prelude::*;
use gexec::{Result, wgpu};
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_uniform_in_the_result_follows_a_new_capacity() -> Result<()> {
    let region = &mut new_region();
    let items = region.buffer(4)?;
    let capacity = GExecution::<(), Words>::build(|graph, _, items| {
        graph.uniform(graph.capacity(items)? as u32)
    });
    let mut plan = capacity.compile(region, &(), items)?;
    region.reserve(items, 100)?;
    plan.run(region)?.wait()?;
    assert_eq!(region.get(plan.output())?, 100);
    Ok(())
}

#[test]
fn a_view_of_an_import_stays_within_it_after_reimport() -> Result<()> {
    let region = &mut new_region();
    let (large, arena) = (own_buffer(region, 1024), own_buffer(region, 1024));
    let (input, imported) = (region.upload(&[1_u32; 8])?, region.import::<u32>(&large, ..)?);
    let (scan, _) = run(region, scan::inclusive_into(), (input, imported))?;
    let fill = GExecution::<(), Words>::build(|graph, _, view| graph.fill(view, 9));
    let mut fill = fill.compile(region, &(), scan.output())?;
    region.reimport(imported, &arena, 0..16)?;
    fill.run(region)?;
    let whole = region.import::<u32>(&arena, 0..32)?;
    assert_eq!(read(region, whole)?, [9, 9, 9, 9, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn a_dropped_encoder_leaves_the_length_of_a_result() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[1_u32, 2, 3])?;
    region.reserve(input, 8)?;
    let (mut plan, _) = run(region, scan::inclusive(), input)?;
    region.write(input, &[5; 5])?;
    plan.encode(region, &mut encoder(region))?;
    assert_eq!(read(region, plan.output())?, [1, 3, 6]);
    Ok(())
}

#[test]
fn one_result_that_becomes_two_for_a_new_capacity_is_right_or_refused() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[1, 2])?;
    let execution = GExecution::<(), Words>::build(|graph, _, input| {
        let first = graph.map::<u32>(input, "x")?;
        let is_large = graph.capacity(input)? > 2;
        let second = if is_large { graph.map::<u32>(input, "x * 10u")? } else { first };
        Ok((first, second))
    });
    let mut plan = execution.compile(region, &(), input)?;
    region.write(input, &[1, 2, 3])?;
    match plan.run(region) {
        Ok(_) => assert_eq!(read(region, plan.output().0)?, [1, 2, 3]),
        refused => drop(assert_error(refused, &["compile"])),
    }
    Ok(())
}

#[test]
fn a_result_that_is_a_cast_view_takes_more_usages() -> Result<()> {
    let region = &mut new_region();
    let execution = GExecution::<(), ()>::build(|graph, _, ()| {
        let words = graph.transient::<u32>(10)?;
        graph.fill(words, 3)?;
        graph.fit(words.cast::<[u32; 4]>(), 1)
    });
    let mut plan = execution.compile(region, &(), ())?;
    region.add_usages(plan.output(), wgpu::BufferUsages::VERTEX)?;
    plan.run(region)?.wait()?;
    assert_eq!(read(region, plan.output())?, [[3; 4]]);
    Ok(())
}

#[test]
fn a_result_keeps_its_items_when_a_dropped_encoder_raises_its_capacity() -> Result<()> {
    let region = &mut new_region();
    let input = region.upload(&[1_u32, 2, 3])?;
    let (mut plan, _) = run(region, scan::inclusive(), input)?;
    region.reserve(input, 100)?;
    plan.encode(region, &mut encoder(region))?;
    assert_eq!(read(region, plan.output())?, [1, 3, 6]);
    Ok(())
}

#[test]
fn a_counter_can_lie_past_the_end_of_a_cast_that_is_a_result_too() -> Result<()> {
    let region = &mut new_region();
    let execution = GExecution::<(), ()>::build(|graph, _, ()| {
        let (words, items) = (graph.transient::<u32>(3)?, graph.transient::<u32>(4)?);
        graph.fill(words, 2)?;
        let pairs = graph.fit(words.cast::<[u32; 2]>(), 0)?;
        Ok((pairs, graph.counted_by(items, words, 2)?))
    });
    let (plan, _) = run(region, execution, ())?;
    assert_eq!(read(region, plan.output().1)?, [0, 0]);
    Ok(())
}
