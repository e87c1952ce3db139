//! Taint follows the order in which the GPU runs things, and not that of the host's calls.

use std::thread;

use gexec::prelude::*;
use gexec::{Readback, Result, wgpu};
use gexec_tests::*;

use crate::common::*;

#[test]
fn a_write_does_not_cure_an_overflow_that_is_submitted_after_it() -> Result<()> {
    let region = &mut new_region();
    let found = region.counted(4)?;
    let mut plan = push_ones(10).compile(region, &(), found)?;
    let mut open = encoder(region);
    plan.encode(region, &mut open)?;
    region.write(found, &[5])?;
    submit(region, open);
    assert_tainted(read(region, found));
    Ok(())
}

#[test]
fn an_encoded_read_shows_an_overflow_that_is_submitted_before_it() -> Result<()> {
    let region = &mut new_region();
    let found = region.counted(4)?;
    let mut open = encoder(region);
    let encoded_read = region.encode_read(&mut open, found)?;
    run(region, push_ones(10), found)?;
    submit(region, open);
    assert_tainted(encoded_read.wait());
    Ok(())
}

#[test]
fn a_read_does_not_show_an_overflow_that_is_submitted_after_it() -> Result<()> {
    let region = &mut new_region();
    let found = counted(region, &[5], 3)?;
    let mut plan = push_ones(10).compile(region, &(), found)?;
    let mut open = encoder(region);
    plan.encode(region, &mut open)?;
    let earlier_read = region.read(found)?;
    submit(region, open);
    assert_tainted(read(region, found));
    assert_eq!(earlier_read.wait()?, [5]);
    Ok(())
}

/// The other thread takes wgpu's callbacks, so a read can arrive before the news of the run.
#[test]
fn a_read_shows_taint_while_another_thread_polls_the_device() {
    let gpu = new_baseline();
    thread::scope(|scope| {
        let reader = scope.spawn(|| read_tainted_totals(&mut GBufferRegion::new(&gpu)).unwrap());
        while !reader.is_finished() {
            gpu.device().poll(wgpu::PollType::Poll).unwrap();
            thread::yield_now();
        }
    });
}

fn read_tainted_totals(region: &mut GBufferRegion) -> Result<()> {
    let total = region.buffer(1)?;
    let mut plan = truncated_sum().compile(region, &(), total)?;
    for _ in 0..500 {
        for reads_in_the_encoder in [true, false] {
            region.write(total, &[0])?;
            let mut open = encoder(region);
            plan.encode(region, &mut open)?;
            let encoded = reads_in_the_encoder.then(|| region.encode_read(&mut open, total));
            submit(region, open);
            assert_tainted(take_when_ready(encoded.unwrap_or_else(|| region.read(total))?));
        }
    }
    Ok(())
}

fn take_when_ready<T>(mut readback: Readback<T>) -> Result<T> {
    loop {
        if let Some(value) = readback.try_take()? {
            return Ok(value);
        }
        thread::yield_now();
    }
}
