//! Taint follows what ran, which a gate decides.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_closed_gate_leaves_taint_in_place() -> Result<()> {
    let region = &mut new_region();
    let (is_on, total) = (region.uniform(1_u32)?, region.buffer(1)?);
    let gated = GExecution::<(), Words>::build(move |graph, _, total| {
        graph.when(is_on, (), |graph, ()| graph.add(truncated_sum(), total))
    });
    let (mut plan, _) = run(region, gated, total)?;
    assert_tainted(read(region, total));
    region.set(is_on, 0)?;
    plan.run(region)?.wait()?;
    assert_tainted(read(region, total));
    Ok(())
}

#[test]
fn an_overflow_within_a_no_overflow_gate_taints_what_follows() -> Result<()> {
    let region = &mut new_region();
    let (found, total) = (region.counted(4)?, region.buffer(1)?);
    let execution = GExecution::<(), (Words, Words)>::build(|graph, _, (found, total)| {
        graph.add(push_ones(2), found)?;
        graph.when(Flag::NO_OVERFLOW, (), |graph, ()| {
            graph.add(push_ones(8), found)?;
            let sum = graph.add(reduce::sum(), found)?;
            graph.copy(sum, total)
        })
    });
    let (_, report) = run(region, execution, (found, total))?;
    assert_eq!(report.overflows()[0].needed, 10);
    assert_tainted(read(region, total));
    Ok(())
}

#[test]
fn a_node_under_a_closed_gate_spreads_no_taint() -> Result<()> {
    let region = &mut new_region();
    let (total, copy, is_on) = (region.buffer(1)?, region.upload(&[7])?, region.upload(&[0_u32])?);
    run(region, truncated_sum(), total)?;
    let gated = GExecution::<(), (Words, Words)>::build(move |graph, _, (total, copy)| {
        graph.when(is_on, (), |graph, ()| graph.copy(total, copy))
    });
    run(region, gated, (total, copy))?;
    assert_eq!(read(region, copy)?, [7]);
    Ok(())
}
