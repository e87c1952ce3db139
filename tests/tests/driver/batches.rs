//! A run in batches keeps the GPU fed, stops with its loop, and survives a lost device.

use gexec::prelude::*;
use gexec::{Error, Report, Result};
use gexec_tests::{as_if_large, read};
use pollster::FutureExt as _;

use crate::common::*;
use crate::process::{on_wrapped_driver, take_panics};

/// A plan that counts `left` down to zero in at most 20,000 iterations.
fn count_down(region: &mut GBufferRegion, left: u32) -> Result<GPlan<Words>> {
    let decrement = GProgram::<(), Words>::each("decrement", |&data| data, "data[i] -= 1u;")?;
    let left = region.upload(&[left])?;
    decrement.repeat_until(|_| 20_000, |&left| !Flag::from(left)).compile_with(
        region,
        &(),
        left,
        &as_if_large(),
    )
}

fn to_end(way: Way, plan: &mut GPlan<Words>, region: &mut GBufferRegion) -> Result<Report> {
    match way {
        Way::Wait => plan.run_to_end(region),
        Way::Await => plan.run_to_end_async(region).block_on(),
        Way::TryTake => {
            let mut run = plan.run_in_slices(region, 128)?;
            loop {
                if let Some(report) = run.advance(plan, region, 128)? {
                    return Ok(report);
                }
                std::thread::yield_now();
            }
        }
    }
}

#[test]
fn submitting_stops_soon_after_the_loop_ends() {
    on_wrapped_driver("batches::submitting_stops_soon_after_the_loop_ends", |driver| {
        let region = &mut GBufferRegion::new(&Owner::Gexec.open(driver)?);
        for way in WAYS {
            let mut plan = count_down(region, 300)?;
            driver.reset();
            assert_eq!(to_end(way, &mut plan, region)?.loops()[0].iterations, 300);
            // Five batches hold the 601 dispatches. One more may follow, and then the last.
            assert!((6..=7).contains(&driver.submissions().len()));
            assert_eq!(read(region, plan.output())?, [0]);
        }
        Ok(())
    });
}

#[test]
fn a_plan_whose_loops_cannot_end_early_is_one_submission() {
    on_wrapped_driver("batches::a_plan_whose_loops_cannot_end_early_is_one_submission", |driver| {
        let region = &mut GBufferRegion::new(&Owner::Gexec.open(driver)?);
        let data = region.upload(&[0])?;
        let mut plan = increment().repeat(|_| 2000).compile(region, &(), data)?;
        driver.reset();
        plan.run_to_end(region)?;
        assert_eq!(driver.submissions().len(), 1);
        assert_eq!(read(region, data)?, [2000]);
        Ok(())
    });
}

#[test]
fn two_batches_are_queued_before_the_first_reports() {
    on_wrapped_driver("batches::two_batches_are_queued_before_the_first_reports", |driver| {
        let region = &mut GBufferRegion::new(&Owner::Gexec.open(driver)?);
        let mut plan = count_down(region, 1000)?;
        read(region, plan.output())?;
        driver.reset();
        driver.hold();
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| plan.run_to_end(region));
            driver.wait_until_blocked();
            let queued = driver.submissions().len();
            driver.release_all();
            assert!(worker.join().unwrap()?.finished());
            assert_eq!(queued, 2);
            Ok(())
        })
    });
}

#[test]
fn a_lost_device_is_an_error() {
    on_wrapped_driver("batches::a_lost_device_is_an_error", |driver| {
        for owner in OWNERS {
            for way in WAYS {
                let region = &mut GBufferRegion::new(&owner.open(driver)?);
                let mut plan = count_down(region, 10_000)?;
                driver.lose_at_wait();
                assert!(matches!(to_end(way, &mut plan, region), Err(Error::DeviceLost { .. })));
            }
            let gpu = owner.open(driver)?;
            let region = &mut GBufferRegion::new(&gpu);
            let mut plan = count_down(region, 10_000)?;
            let mut run = plan.run_in_slices(region, 10)?;
            gpu.device().destroy();
            let mut outcome = Ok(None);
            wait_until(|| {
                outcome = run.advance(&mut plan, region, 10);
                !matches!(outcome, Ok(None))
            });
            assert!(matches!(outcome, Err(Error::DeviceLost { .. })));
        }
        assert_eq!(take_panics(), 0);
        Ok(())
    });
}
