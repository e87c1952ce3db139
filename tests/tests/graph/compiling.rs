//! Compiling with options, in parallel, and on another thread.

use std::sync::{Arc, Mutex};
use std::thread;

use gexec::prelude::*;
use gexec::{CompileOptions, PendingPlan, Result};
use gexec_tests::*;
use pollster::FutureExt as _;

use crate::common::*;

/// Gives `2x + 1` in a new buffer.
fn odd_numbers() -> GExecution<(), Words> {
    GExecution::build(|graph, _, items| {
        let (input, output) = (graph.map(items, "2u * x")?, graph.transient(items)?);
        Ok(graph.add(add_one(), Step { input, output })?.output)
    })
}

fn start(
    execution: &GExecution<(), Words>,
    region: &GBufferRegion,
    items: Words,
) -> Result<PendingPlan<Words>> {
    execution.start_compile(region, &(), items, &CompileOptions::default())
}

/// A kernel whose workgroup has this many invocations, and whose text is longer the more it has.
fn kernel_of(threads: u32) -> GExecution<(), Words> {
    let statements = "data[thread] += 1u;".repeat(threads as usize / 8);
    let source = format!(
        "@compute @workgroup_size({threads})
        fn main(@builtin(local_invocation_index) thread: u32) {{ {statements} }}"
    );
    let builder = GProgram::<(), Words>::builder(&format!("of_{threads}")).over(|_, _| 1);
    builder.kernel(&source).unwrap().into_execution()
}

#[test]
fn maps_are_fused_without_the_optimiser_too() -> Result<()> {
    let region = &mut new_region();
    let (items, options) = (region.upload(&[1, 2])?, CompileOptions::default().optimise(false));
    let mut plan = odd_numbers().compile_with(region, &(), items, &options)?;
    assert_eq!((rerun(&mut plan, region)?, plan.stats().fused), (vec![3, 5], 1));
    Ok(())
}

#[test]
fn each_node_gets_its_own_pipeline_from_a_parallel_compile() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    let mut chain = GExecution::<(), Words>::new();
    // The texts have lengths in no order, and each is used twice.
    for digit in [3, 1, 4, 2, 2, 4, 1, 3] {
        let padding = "data[i] += 0u;".repeat(digit);
        let body = format!("{padding} data[i] = 10u * data[i] + {digit}u;");
        chain = chain.then(in_place("append", &body));
    }
    let (items, options) = (region.upload(&[0])?, CompileOptions::default().optimise(false));
    let mut plan = chain.compile_with(region, &(), items, &options)?;
    assert_eq!((rerun(&mut plan, region)?, region.gpu().pipeline_count()), (vec![31_422_413], 4));
    Ok(())
}

#[test]
fn the_first_node_that_fails_is_the_one_that_is_reported() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[0])?;
    // The device allows 256 invocations.
    for (sizes, first) in [([8, 264, 512, 272], "of_264"), ([8, 512, 272, 264], "of_512")] {
        let chain =
            sizes.into_iter().fold(GExecution::new(), |chain, size| chain.then(kernel_of(size)));
        assert_error(chain.compile(region, &(), items), &[first, "max_compute_workgroup_size_x"]);
    }
    Ok(())
}

#[test]
fn a_pending_plan_can_be_polled_awaited_or_blocked_on() -> Result<()> {
    let ways: [fn(&mut PendingPlan<Words>); 3] = [
        |pending| {
            while !pending.is_ready() {
                thread::yield_now();
            }
        },
        |pending| {
            // The future can move to a thread of an executor.
            let ready = pending.ready();
            thread::scope(|scope| drop(scope.spawn(|| ready.block_on())));
            assert!(pending.is_ready());
        },
        |_| {},
    ];
    for wait in ways {
        let region = &mut GBufferRegion::new(&own_caches());
        let items = region.upload(&[1, 2])?;
        let mut pending = start(&odd_numbers(), region, items)?;
        wait(&mut pending);
        assert_eq!(rerun(&mut pending.finish(region)?, region)?, [3, 5]);
    }
    Ok(())
}

#[test]
fn the_region_may_change_while_a_plan_is_pending() -> Result<()> {
    let callers = Arc::new(Mutex::new(Vec::new()));
    let noted = callers.clone();
    let execution = GExecution::<(), Words>::build(move |graph, _, items| {
        noted.lock().unwrap().push(thread::current().id());
        graph.add(odd_numbers(), items)
    });
    // Only a new capacity makes it trace again.
    for (written, expected, traces) in [(&[5][..], &[13][..], 1), (&[5, 6, 7], &[13, 15, 17], 2)] {
        let region = &mut new_region();
        let items = region.upload(&[1, 2])?;
        let pending = start(&execution, region, items)?;
        region.write(items, written)?;
        run(region, increment(), items)?;
        assert_eq!(rerun(&mut pending.finish(region)?, region)?, expected);
        let callers = std::mem::take(&mut *callers.lock().unwrap());
        assert_eq!(callers, vec![thread::current().id(); traces]);
    }
    Ok(())
}

#[test]
fn a_pending_plan_has_its_errors_as_values() -> Result<()> {
    let region = &mut new_region();
    let items = region.upload(&[1, 2])?;
    let misspelt = GExecution::<(), Words>::build(|graph, _, items| graph.map(items, "z"));
    assert_error(start(&misspelt, region, items), &["WGSL error", "`z`"]);
    assert_error(start(&kernel_of(512), region, items)?.finish(region), &["node `of_512`"]);
    let elsewhere = start(&odd_numbers(), region, items)?.finish(&mut new_region());
    assert_error(elsewhere, &["the pending plan", "another region"]);

    // Its input is the result of a plan that is dropped meanwhile.
    let producer = odd_numbers().compile(region, &(), items)?;
    let pending = start(&odd_numbers(), region, producer.output())?;
    drop(producer);
    assert_error(pending.finish(region), &["was freed"]);

    let pending = start(&odd_numbers(), region, items)?;
    region.free(&items)?;
    assert_error(pending.finish(region), &["was freed"]);
    Ok(())
}

#[test]
fn dropping_a_pending_plan_leaves_its_pipelines_cached() -> Result<()> {
    let region = &mut GBufferRegion::new(&own_caches());
    let items = region.upload(&[1, 2])?;
    drop(start(&odd_numbers(), region, items)?);
    assert_eq!(region.gpu().pipeline_count(), 1);
    assert_eq!(output(region, odd_numbers(), items)?, [3, 5]);
    assert_eq!(region.gpu().pipeline_count(), 1);
    Ok(())
}
