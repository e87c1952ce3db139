//! A plan does no more, and is planned no more often, than its work needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gexec::prelude::*;
use gexec::{Result, wgpu};
use gexec_tests::*;

use crate::common::*;

#[test]
fn dispatches_grow_linearly_with_the_iterations_that_make_a_counted_view() -> Result<()> {
    let region = &mut new_region();
    let (counter, push) = (region.buffer(1)?, push_ones(1));
    let iteration = GExecution::<(), Words>::build(move |graph, _, counter| {
        graph.clear(counter)?;
        let items = graph.transient::<u32>(16)?;
        let view = graph.counted_by(items, counter, 0)?;
        graph.add(&push, view)?;
        Ok(counter)
    });
    let dispatches = iteration.repeat(|_| 200).compile(region, &(), counter)?.stats().dispatches;
    assert!(dispatches < 4000, "200 iterations are {dispatches} dispatches");
    Ok(())
}

#[test]
fn a_map_that_is_never_stored_can_be_larger_than_a_binding() -> Result<()> {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let region = &mut GBufferRegion::new(&with_limits(limits));
    // As `u64`, these would take 8 bytes more than 1 MiB.
    let words = region.upload(&vec![u32::MAX; 131_073])?;
    let wide_sum = GExecution::<(), Words>::build(|graph, _, words| {
        let wide = graph.map::<u64>(words, "vec2(x, 0u)")?;
        graph.add(reduce::sum(), wide)
    });
    assert_eq!(output(region, wide_sum, words)?, [131_073 * u64::from(u32::MAX)]);
    Ok(())
}

#[test]
fn alternating_between_imports_of_two_sizes_plans_each_size_once() -> Result<()> {
    let region = &mut new_region();
    let buffers = [16, 64].map(|words| (own_buffer(region, 4 * words), words as u32));
    let input = region.import(&buffers[0].0, ..)?;
    let builds = Arc::new(AtomicUsize::new(0));
    let counted_builds = builds.clone();
    let count_items = GExecution::<(), Words>::build(move |graph, _, input| {
        counted_builds.fetch_add(1, Ordering::Relaxed);
        let ones = graph.transient::<u32>(input)?;
        graph.fill(ones, 1)?;
        graph.add(reduce::sum(), ones)
    });
    let mut plan = count_items.compile(region, &(), input)?;
    let mut take_turn = || -> Result<_> {
        for (buffer, words) in &buffers {
            region.reimport(input, buffer, ..)?;
            plan.run(region)?;
            assert_eq!(read(region, plan.output())?, [*words]);
        }
        let stats = plan.stats();
        Ok((builds.load(Ordering::Relaxed), stats.buffers_created, stats.bind_groups_created))
    };
    let after_first_turn = take_turn()?;
    for _ in 0..3 {
        assert_eq!(take_turn()?, after_first_turn, "builds, buffers and bind groups");
    }
    Ok(())
}

#[test]
fn a_node_keeps_its_name_when_a_helper_has_the_same() -> Result<()> {
    // The helpers that test a loop's flag, clear a transient and check for overflow come first.
    for name in ["test", "clear", "zero", "check overflow"] {
        let region = &mut new_region();
        let add_len = GProgram::<(), (Words, Words)>::each(name, |_| 1, "_1[0] += _0_len();")?;
        let iteration = GExecution::<(), Words>::build(move |graph, _, total| {
            let ones = graph.transient(Size::counted(4))?;
            graph.add(push_ones(3), ones)?;
            graph.add(&add_len, (ones, total)).map(|_| total)
        });
        let total = region.buffer(1)?;
        let until_not_zero = iteration.repeat_until(|_| 2, |total| Flag::from(*total));
        let mut plan = until_not_zero.compile(region, &(), total)?;
        let tap = plan.tap::<u32>(region, &format!("loop/{name}._1"))?;
        plan.run(region)?;
        assert_eq!(read(region, tap)?, [3], "{name}");
    }
    Ok(())
}
