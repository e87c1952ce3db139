//! Runs that look like cures, but leave truncated data in place.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_plan_with_other_parameters_does_not_end_the_taint() -> Result<()> {
    let region = &mut new_region();
    let (n, out) = (region.uniform(10)?, region.buffer(2)?);
    let execution = GExecution::<u32, ()>::build(move |graph, slot, ()| {
        let store = once::<(Words, Words)>("store", &format!("_1[{slot}] = _0_len();"));
        ones_in_room_for_four(graph, n).and_then(|found| graph.add(store, (found, out))).map(drop)
    });
    execution.compile(region, &0, ())?.run(region)?;
    region.set(n, 2)?;
    execution.compile(region, &1, ())?.run(region)?;
    assert_tainted(read(region, out));
    Ok(())
}

#[test]
fn a_node_that_is_not_dispatched_does_not_end_the_taint() -> Result<()> {
    let region = &mut new_region();
    let (n, items, out) = (region.uniform(10)?, region.uniform(1)?, region.buffer(1)?);
    let store = GProgram::<(), (Words, Words, Count)>::each("store", |l| l.2, "_1[i] = _0_len();")?;
    let mut plan = plan_of(region, move |graph| {
        ones_in_room_for_four(graph, n)
            .and_then(|found| graph.add(&store, (found, out, items)))
            .map(drop)
    })?;
    plan.run(region)?;
    region.set(n, 2)?;
    region.set(items, 0)?;
    plan.run(region)?;
    assert_tainted(read(region, out));
    Ok(())
}

#[test]
fn a_partial_write_after_grow_does_not_end_the_taint_from_a_closed_gate() -> Result<()> {
    let region = &mut new_region();
    let (n, is_on, out) = (region.uniform(10)?, region.uniform(1_u32)?, region.buffer(2)?);
    let mut plan = plan_of(region, move |graph| {
        graph.add(once::<Words>("mark", "data[1] = 7u;"), out)?;
        graph.when(is_on, (), |graph, ()| {
            ones_in_room_for_four(graph, n).and_then(|found| graph.store_len(found, out, 0))
        })
    })?;
    let report = plan.run(region)?.wait()?;
    plan.grow(region, &report)?;
    region.set(is_on, 0)?;
    plan.run(region)?;
    assert_tainted(read(region, out));
    Ok(())
}
