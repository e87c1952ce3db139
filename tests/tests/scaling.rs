//! The host's work grows no faster than what it is asked to do. Work is counted in allocations,
//! which do not depend on the machine's load. This is alone in its process, whose allocator counts.

use std::alloc::System;
use std::sync::{Mutex, PoisonError};

use gexec::prelude::*;
use gexec::{Error, Result};
use gexec_tests::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The allocator counts for all threads, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

type Words = GBuffer<u32>;

/// Asserts that `work` allocates less than twice as much for each unit when there are eight times
/// as many. Quadratic work would allocate up to eight times as much.
fn assert_linear(units: u32, work: impl Fn(&mut GBufferRegion, u32) -> Result<()>) -> Result<()> {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // This region keeps the device's caches warm.
    let warm = &mut GBufferRegion::new(baseline());
    work(warm, units)?;
    let measure = |units| -> Result<[usize; 2]> {
        let counted = stats_alloc::Region::new(ALLOCATOR);
        work(&mut GBufferRegion::new(baseline()), units)?;
        let change = counted.change();
        Ok([change.allocations, change.bytes_allocated])
    };
    let (few, many) = (measure(units)?, measure(8 * units)?);
    println!("[allocations, bytes] are {few:?} for {units}, and {many:?} for {}", 8 * units);
    assert!(many[0] < 16 * few[0], "allocations rose from {} to {}", few[0], many[0]);
    assert!(many[1] < 16 * few[1], "bytes rose from {} to {}", few[1], many[1]);
    Ok(())
}

fn push_one() -> GProgram<(), Words> {
    GProgram::each("push", |_| 1, "data_push(1u);").unwrap()
}

#[test]
fn work_is_linear_in_the_encodes_of_one_encoder() -> Result<()> {
    let push = push_one();
    assert_linear(15, |region, encodes| {
        let items = region.counted(1000)?;
        let mut plan = push.compile(region, &(), items)?;
        let mut encoder = region.gpu().device().create_command_encoder(&Default::default());
        for _ in 0..encodes {
            plan.encode(region, &mut encoder)?;
        }
        region.gpu().queue().submit([encoder.finish()]);
        assert_eq!(read(region, items)?.len(), encodes as usize);
        Ok(())
    })
}

#[test]
fn work_is_linear_in_the_live_plans() -> Result<()> {
    let sum = reduce::sum::<u32>();
    assert_linear(250, |region, count| {
        let items = region.upload(&[1; 4])?;
        let plans: Result<Vec<_>> = (0..count).map(|_| sum.compile(region, &(), items)).collect();
        plans.map(drop)
    })
}

#[test]
fn work_is_linear_in_the_runs_that_overflow() -> Result<()> {
    let push = push_one();
    assert_linear(100, |region, runs| {
        let full = counted(region, &[1; 4], 0)?;
        let mut plan = push.compile(region, &(), full)?;
        for _ in 0..runs {
            plan.run(region)?;
            assert!(matches!(read(region, full), Err(Error::Overflow { .. })));
        }
        Ok(())
    })
}

#[test]
fn work_is_linear_in_the_buffers_that_overflow_in_one_plan() -> Result<()> {
    let push = push_one();
    let add_len = GProgram::<(), (Words, Words)>::each("add", |_| 1, "_1[0] += _0_len();")?;
    assert_linear(50, |region, buffers| {
        let (push, add_len, total) = (push.clone(), add_len.clone(), region.buffer(1)?);
        let overflow_all = GExecution::<(), Words>::build(move |graph, _, total| {
            for _ in 0..buffers {
                let no_room = graph.transient(Size::counted(0))?;
                graph.add(&push, no_room)?;
                graph.add(&add_len, (no_room, total))?;
            }
            Ok(())
        });
        let (_, report) = run(region, overflow_all, total)?;
        assert_eq!(report.overflows().len(), buffers as usize);
        Ok(())
    })
}

#[test]
fn work_is_linear_in_the_iterations_of_a_loop() -> Result<()> {
    let push = push_one();
    assert_linear(100, |region, iterations| {
        let items = region.counted(1000)?;
        run(region, push.repeat_until(move |_| iterations, |_| !Flag::NO_OVERFLOW), items)?;
        assert_eq!(read(region, items)?.len(), iterations as usize);
        Ok(())
    })
}

#[test]
fn work_is_linear_in_the_iterations_that_make_a_counted_view() -> Result<()> {
    let push = push_one();
    let iteration = GExecution::<(), Words>::build(move |graph, _, counter| {
        graph.clear(counter)?;
        let items = graph.transient::<u32>(16)?;
        let view = graph.counted_by(items, counter, 0)?;
        graph.add(&push, view).map(|_| counter)
    });
    assert_linear(20, |region, iterations| {
        let counter = region.buffer(1)?;
        run(region, iteration.repeat(move |_| iterations), counter)?;
        assert_eq!(read(region, counter)?, [1]);
        Ok(())
    })
}
