//! A counter that the application has left past a capacity is an overflow only if a plan uses it so.

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_reset_under_a_gate_counts_if_the_gate_opens() -> Result<()> {
    let region = &mut new_region();
    let (list, counter, out) = (region.buffer(2)?, region.buffer(1)?, region.buffer(1)?);
    region.set_counter(list, counter, 0)?;
    let (on_host, on_gpu) = (region.uniform(0_u32)?, region.buffer::<u32>(1)?);
    for gate in ["host", "GPU", "loop"] {
        let mut plan = plan_of(region, move |graph| {
            let refill = |graph: &mut Graph<'_>, ()| {
                graph.set_len(list, 0)?;
                graph.add(push_ones(1), list).map(drop)
            };
            match gate {
                "host" => graph.when(on_host, (), refill),
                "GPU" => graph.when(on_gpu, (), refill),
                _ => graph.repeat_until(2, (), |()| !Flag::from(on_gpu), refill),
            }?;
            let total = graph.add(reduce::sum(), list)?;
            graph.when(Flag::NO_OVERFLOW, (), |graph, ()| graph.copy(total, out))
        })?;
        for (is_open, needed, committed) in [(0, vec![100], 7), (1, vec![], 1)] {
            region.write(counter, &[100])?;
            region.write(out, &[7])?;
            region.write(on_gpu, &[is_open])?;
            region.set(on_host, is_open)?;
            let report = plan.run(region)?.wait()?;
            let found = Vec::from_iter(report.overflows().iter().map(|each| each.needed));
            assert_eq!((found, read(region, out)?), (needed, vec![committed]), "{gate}");
        }
    }
    Ok(())
}

#[test]
fn the_capacity_of_a_buffer_that_only_shares_the_counter_does_not_count() -> Result<()> {
    let region = &mut new_region();
    let (large, small) = (region.upload(&[1_u32, 2, 3, 4, 5])?, region.buffer::<u32>(2)?);
    let counter = region.upload(&[4])?;
    region.set_counter(large, counter, 0)?;
    region.set_counter(small, counter, 0)?;
    let (plan, report) = run(region, scan::inclusive(), large)?;
    assert!(report.overflows().is_empty(), "{report:?}");
    assert_eq!(read(region, plan.output())?, [1, 3, 6, 10]);
    assert_tainted(read(region, small));
    Ok(())
}
