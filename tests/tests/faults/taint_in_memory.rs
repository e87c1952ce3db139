//! Taint belongs to a range of memory, under any handle.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

/// Two words that are far apart in one buffer of the application's.
fn two_imports(region: &mut GBufferRegion) -> Result<(Words, Words)> {
    let arena = own_buffer(region, 512);
    Ok((region.import(&arena, 0..4)?, region.import(&arena, 256..260)?))
}

#[test]
fn overwriting_one_part_of_a_buffer_leaves_the_taint_of_another() -> Result<()> {
    let region = &mut new_region();
    let (total, other) = two_imports(region)?;
    let execution = GExecution::<(), (Words, Words)>::build(|graph, _, (total, other)| {
        graph.add(truncated_sum(), total)?;
        graph.fill(other, 7)
    });
    run(region, execution, (total, other))?;
    assert_tainted(read(region, total));
    Ok(())
}

#[test]
fn tainting_one_part_of_a_buffer_leaves_another_clean() -> Result<()> {
    let region = &mut new_region();
    let (total, other) = two_imports(region)?;
    let execution = GExecution::<(), (Words, Words)>::build(|graph, _, (total, other)| {
        graph.fill(other, 7)?;
        graph.add(truncated_sum(), total)
    });
    run(region, execution, (total, other))?;
    assert_eq!(read(region, other)?, [7]);
    Ok(())
}

#[test]
fn an_overlapping_import_shows_the_taint() -> Result<()> {
    let region = &mut new_region();
    let arena = own_buffer(region, 512);
    let (total, wider) = (region.import(&arena, 0..4)?, region.import::<u32>(&arena, 0..8)?);
    run(region, truncated_sum(), total)?;
    assert_tainted(read(region, wider));
    Ok(())
}

#[test]
fn a_counter_past_the_capacity_taints_a_plan_that_only_reads_it() -> Result<()> {
    let region = &mut new_region();
    let (items, counter) = (region.upload(&[1_u32; 4])?, region.upload(&[10])?);
    region.set_counter(items, counter, 0)?;
    let (plan, report) = run(region, reduce::sum(), items)?;
    assert_tainted(read(region, plan.output()));
    assert_eq!(report.overflows()[0].needed, 10);
    Ok(())
}

#[test]
fn resetting_one_counter_leaves_the_taint_of_its_neighbour() -> Result<()> {
    let region = &mut new_region();
    let (found, other, counters) = (region.buffer(4)?, region.buffer::<u32>(4)?, region.buffer(2)?);
    region.set_counter(found, counters, 0)?;
    region.set_counter(other, counters, 1)?;
    run(region, push_ones(10), found)?;
    region.write(other, &[7])?;
    assert_tainted(read(region, counters));
    assert_eq!(read(region, other)?, [7]);
    Ok(())
}

#[test]
fn emptying_a_buffer_within_the_run_ends_the_taint_of_its_overflow() -> Result<()> {
    let region = &mut new_region();
    let found = region.counted(4)?;
    let empty = GExecution::<(), Words>::build(|graph, _, found| graph.set_len(found, 0));
    run(region, push_ones(10).then(empty), found)?;
    assert!(read(region, found)?.is_empty());
    Ok(())
}
