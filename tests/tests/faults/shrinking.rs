//! `shrink_to` and `shrink` give back a capacity that has grown.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn shrinking_keeps_the_items_and_frees_the_rest() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[1_u32, 2, 3])?;
    region.reserve(items, 10_000)?;
    let mut plan = reduce::sum().compile(region, &(), items)?;
    let bytes_before = region.allocated_bytes();
    region.shrink_to(items, 5)?;
    assert_eq!(region.capacity(items)?, 5);
    assert!(region.allocated_bytes() + 39_000 < bytes_before);
    assert_eq!(read(region, items)?, [1, 2, 3]);
    plan.run(region)?;
    assert_eq!(read(region, plan.output())?, [6]);
    Ok(())
}

#[test]
fn shrinking_never_grows_and_stops_at_a_host_known_length() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[1_u32, 2, 3])?;
    region.reserve(items, 8)?;
    region.shrink_to(items, 100)?;
    assert_eq!(region.capacity(items)?, 8);
    region.shrink_to(items, 0)?;
    assert_eq!(region.capacity(items)?, 3);
    assert_eq!(read(region, items)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_counted_buffer_that_still_fits_stays_clean() -> Result<()> {
    let region = &mut new_region();
    let items = counted(region, &[1_u32, 2, 3], 20)?;
    region.shrink_to(items, 3)?;
    assert_eq!(region.capacity(items)?, 3);
    assert_eq!(read(region, items)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn dropping_items_of_a_counted_buffer_is_an_overflow() -> Result<()> {
    let region = &mut new_region();
    let (items, counter) = (region.upload(&[1_u32, 2, 3, 4])?, region.upload(&[3])?);
    region.set_counter(items, counter, 0)?;
    region.shrink_to(items, 2)?;
    assert_tainted(read(region, items));
    assert_eq!(region.read_truncated(items)?.wait()?, [1, 2]);
    assert_eq!(region.read_truncated(counter)?.wait()?, [3]);

    // The counter fits again, but the third item is lost.
    region.reserve(items, 4)?;
    assert_tainted(read(region, items));
    Ok(())
}

#[test]
fn imports_and_results_cannot_shrink() -> Result<()> {
    let region = &mut new_region();
    let own = own_buffer(region, 64);
    let imported = region.import::<u32>(&own, ..)?;
    region.set_len(imported, 1)?;
    let (plan, _) = run(region, scan::inclusive(), imported)?;
    assert_error(region.shrink_to(imported, 2), &["import"]);
    assert_error(region.shrink_to(plan.output(), 2), &["result"]);
    Ok(())
}

#[test]
fn a_plan_shrinks_back_to_the_capacities_of_its_execution() -> Result<()> {
    let region = &mut new_region();
    let len = region.uniform(10_000_u32)?;
    let count = GExecution::<(), ()>::build(move |graph, _, ()| {
        let ones = graph.transient::<u32>(Size::counted(4))?;
        graph.set_len(ones, len)?;
        graph.fill(ones, 1)?;
        graph.add(reduce::sum(), ones)
    });
    let (mut plan, report) = run_with(region, count, (), &unoptimised())?;
    let first_bytes = plan.stats().scratch_bytes;
    assert!(plan.grow(region, &report)?);
    plan.run(region)?;
    assert!(plan.stats().scratch_bytes >= 40_000);

    plan.shrink(region)?;
    assert_eq!(read(region, plan.output())?, [10_000]);
    assert_eq!(plan.run(region)?.wait()?.overflows()[0].capacity, 4);
    assert_eq!(plan.stats().scratch_bytes, first_bytes);

    region.set(len, 3)?;
    plan.run(region)?;
    assert_eq!(read(region, plan.output())?, [3]);
    Ok(())
}

#[test]
fn a_result_stays_whole_until_a_run_of_the_shrunk_plan_has_replaced_it() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[1_u32, 2, 3, 4])?;
    let mut plan = plan_of(region, move |graph| {
        let queue = GQueue::transient(graph, 2)?;
        graph.add(queue::extend(), (items, queue))?;
        graph.add(queue::pop(2), queue).map(|_| queue)
    })?;
    let report = plan.run(region)?.wait()?;
    plan.grow(region, &report)?;
    plan.run(region)?;

    plan.shrink(region)?;
    plan.set_checked(region, true)?;
    for _ in 0..2 {
        plan.encode(region, &mut encoder(region))?;
        assert_eq!(plan.output().read(region)?.wait()?, [3, 4]);
    }

    region.write(items, &[5])?;
    for capacity in [4, 2] {
        let mut commands = encoder(region);
        let run = plan.encode(region, &mut commands)?;
        submit(region, commands);
        run.wait()?;
        assert_eq!(plan.output().capacity(region)?, capacity);
        assert!(plan.output().read(region)?.wait()?.is_empty());
    }
    Ok(())
}
