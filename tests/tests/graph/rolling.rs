//! Long loops are rolled, and mean what they mean unrolled.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use gexec::prelude::*;
use gexec::{CompileOptions, Error, PlanStats, Result};
use gexec_tests::*;

use crate::common::*;

/// Runs `build` on `items` with and without the optimiser. Asserts that it is rolled, and that it
/// gives the same unrolled, rolled, and in one workgroup.
fn rolled_result(
    items: &[u32],
    build: impl Fn(&mut Graph<'_>, Words) -> Result<Words> + Send + Sync + 'static,
) -> Result<Vec<u32>> {
    let execution = GExecution::<(), Words>::build(move |graph, _, items| build(graph, items));
    let region = &mut new_region();
    let mut outcome = |options: CompileOptions| -> Result<_> {
        let items = region.upload(items)?;
        let mut plan = execution.compile_with(region, &(), items, &options)?;
        Ok((rerun(&mut plan, region)?, plan.stats()))
    };
    let [(rolled, stats), (unrolled, plain)] = [outcome(as_if_large())?, outcome(unoptimised())?];
    assert_eq!(outcome(CompileOptions::default())?.0, unrolled);
    assert_eq!(rolled, unrolled);
    assert!(stats.rolled > stats.dispatches / 2 && plain.rolled == 0, "{stats:?}");
    Ok(rolled)
}

#[test]
fn the_closure_is_called_for_every_iteration() -> Result<()> {
    let calls = Arc::new(AtomicU32::new(0));
    let counted = calls.clone();
    let result = rolled_result(&[0], move |graph, items| {
        graph.repeat(300, items, |graph, items| {
            counted.fetch_add(1, Ordering::Relaxed);
            graph.add(increment(), items)
        })
    })?;
    assert_eq!((result, calls.load(Ordering::Relaxed)), (vec![300], 3 * 300));
    Ok(())
}

#[test]
fn each_of_two_nested_loops_counts_its_own_iterations() -> Result<()> {
    let note = in_place("note", "data[i] = data[i] * 3u + loop_iteration();");
    let result = rolled_result(&[1], move |graph, items| {
        graph.repeat(7, items, |graph, items| {
            graph.repeat(41, items, |graph, items| graph.add(&note, items))?;
            graph.add(&note, items)
        })
    })?;
    let numbers = (0..7).flat_map(|outer| (0..41).chain([outer]));
    assert_eq!(result, [numbers.fold(1_u32, |x, number| x.wrapping_mul(3).wrapping_add(number))]);
    Ok(())
}

#[test]
fn the_iteration_number_follows_a_change_of_length() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[0; 4])?;
    let sum = in_place("sum", "data[i] += loop_iteration();").repeat(|_| 100);
    let mut plan = sum.compile(region, &(), items)?;
    region.set_len(items, 2)?;
    plan.run(region)?;
    region.set_len(items, 4)?;
    assert_eq!(rerun(&mut plan, region)?, [9900, 9900, 4950, 4950]);
    Ok(())
}

#[test]
fn each_iteration_can_compute_from_the_new_buffers_of_the_last_two() -> Result<()> {
    let add = GProgram::<(), [Words; 3]>::each("add", |l| l[0], "_2[i] += _0[i] + _1[i];")?;
    let result = rolled_result(&[1], move |graph, ones| {
        let zeros = graph.transient(ones)?;
        let [_, last] = graph.repeat(40, [zeros, ones], |graph, [older, old]| {
            let new = graph.transient(old)?;
            graph.add(&add, [older, old, new]).map(|_| [old, new])
        })?;
        Ok(last)
    })?;
    assert_eq!(result, [165_580_141]);
    Ok(())
}

#[test]
fn a_chain_of_maps_is_still_fused() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[5])?;
    let mut plan = plan_with(region, &as_if_large(), move |graph| {
        graph.repeat(1000, items, |graph, items| graph.map::<u32>(items, "x + 1u"))
    })?;
    assert_eq!(rerun(&mut plan, region)?, [1005]);
    let stats = plan.stats();
    assert!(stats.rolled > 0 && stats.dispatches < 80, "{stats:?}");
    Ok(())
}

#[test]
fn a_chain_of_counted_buffers_starts_each_one_empty() -> Result<()> {
    let keep = step("keep", "if input[i] > loop_iteration() { output_push(input[i]); }");
    let result = rolled_result(&Vec::from_iter(0..64), move |graph, items| {
        let kept = graph.transient(Size::counted(64))?;
        graph.copy(items, kept)?;
        let left = graph.repeat(60, kept, |graph, input| {
            let output = graph.transient(Size::counted(64))?;
            Ok(graph.add(&keep, Step { input, output })?.output)
        })?;
        // Pushes land in any order.
        graph.add(sort::keys(), left)
    })?;
    assert_eq!(result, [60, 61, 62, 63]);
    Ok(())
}

#[test]
fn a_limit_can_end_a_swapping_loop_within_a_turn() -> Result<()> {
    assert!(limit_a_swapping_loop(&as_if_large())?.rolled > 0);
    let stats = limit_a_swapping_loop(&CompileOptions::default())?;
    assert!(stats.dispatches < 5 || uses_fxc(baseline()), "{stats:?}");
    Ok(())
}

fn limit_a_swapping_loop(options: &CompileOptions) -> Result<PlanStats> {
    let region = &mut new_region();
    let (input, output, done) = (region.upload(&[0])?, region.upload(&[0])?, region.upload(&[0])?);
    let mut plan = plan_with(region, options, move |graph| {
        let swap = |graph: &mut Graph<'_>, layout: Step| {
            graph.add(add_one(), layout)?;
            Ok(Step { input: layout.output, output: layout.input })
        };
        Ok(graph.repeat_until(101, Step { input, output }, |_| done, swap)?.input)
    })?;
    for limit in [0, 1, 2, 37, 38, 99, 100, 101] {
        region.write(input, &[0])?;
        plan.limit_loop("loop", limit)?;
        let report = plan.run(region)?.wait()?;
        assert_eq!((report.loops()[0].iterations, report.finished()), (limit, false));
        assert_eq!(read(region, input)?, [limit]);
    }
    Ok(plan.stats())
}

#[test]
fn bind_groups_and_scratch_do_not_follow_the_maximum() -> Result<()> {
    let add = step("add", "output[i] += input[0] + loop_iteration();");
    let stats = |max| -> Result<_> {
        let (region, add) = (&mut new_region(), add.clone());
        let (items, done) = (region.upload(&[1; 8])?, region.upload(&[0])?);
        let plan = plan_with(region, &as_if_large(), move |graph| {
            graph.repeat_until(
                max,
                items,
                |_| done,
                |graph, output| {
                    let input = graph.add(reduce::sum(), output)?;
                    Ok(graph.add(&add, Step { input, output })?.output)
                },
            )
        })?;
        Ok(plan.stats())
    };
    let [short, long] = [stats(20)?, stats(2000)?];
    assert_eq!(long.dispatches - 1, 100 * (short.dispatches - 1));
    assert_eq!(long.dispatches - long.rolled, short.dispatches - short.rolled);
    assert_eq!(long.bind_groups_created, short.bind_groups_created);
    assert_eq!(long.scratch_bytes, short.scratch_bytes);
    Ok(())
}

#[test]
fn a_transient_does_not_hand_its_taint_to_the_next_iteration() -> Result<()> {
    let region = &mut new_region();
    let (source, found) = (region.upload(&[1, 2, 3])?, region.counted(2)?);
    let output = region.upload(&[0, 0])?;
    run(region, push(), Step { input: source, output: found })?;
    // Nothing proves that this overwrites its output, so only a new output is clean.
    let note = step("note", "output[1u - i] = input[i];");
    let mut plan = plan_with(region, &as_if_large(), move |graph| {
        graph.repeat(40, (), |graph, ()| {
            let notes = graph.uninit(2)?;
            graph.add(&note, Step { input: found, output: notes })?;
            graph.copy(notes, output)?;
            graph.set_len(found, 0)
        })
    })?;
    assert!(plan.stats().rolled > 0);
    assert!(matches!(read(region, found), Err(Error::Overflow { .. })));
    plan.run(region)?.wait()?;
    assert_eq!(read(region, output)?.len(), 2);
    Ok(())
}

#[test]
fn an_overflow_does_not_taint_the_next_iteration() -> Result<()> {
    let keep = step("keep", "if i == 0u || loop_iteration() == 18u { output_push(input[i]); }");
    for options in [unoptimised(), as_if_large(), CompileOptions::default()] {
        let (region, keep) = (&mut new_region(), keep.clone());
        let (input, output, done) =
            (region.upload(&[7; 8])?, region.counted(4)?, region.upload(&[0])?);
        let mut plan = plan_with(region, &options, move |graph| {
            let refill = |graph: &mut Graph<'_>, ()| {
                graph.set_len(output, 0)?;
                graph.add(&keep, Step { input, output }).map(drop)
            };
            graph.repeat_until(20, (), |_| done, refill)
        })?;
        assert_eq!(plan.run(region)?.wait()?.overflows()[0].needed, 8);
        assert_eq!(read(region, output)?, [7]);
    }
    Ok(())
}
