//! Nothing comes near Metal's limit of 4,096 command buffers. wgpu makes as many on Vulkan.

use std::time::Duration;

use gexec::Result;
use gexec::prelude::*;
use gexec_tests::{read, unoptimised};

use crate::common::*;
use crate::driver::Driver;
use crate::process::on_wrapped_driver;

/// What 256 passes take.
const MOST_IN_A_SUBMISSION: usize = 515;
const MOST_IN_FLIGHT: usize = 2048;

/// Eight independent chains of increments. Each level is wide enough for a pass of its own.
fn chains(region: &mut GBufferRegion, links: u32) -> Result<GPlan<[Words; 8]>> {
    let buffers: [Words; 8] = std::array::from_fn(|_| region.upload(&[0]).unwrap());
    let increment = increment();
    let chains = GExecution::build(move |graph, _, buffers: [Words; 8]| {
        for _ in 0..links {
            for buffer in buffers {
                graph.add(&increment, buffer)?;
            }
        }
        Ok(buffers)
    });
    chains.compile_with(region, &(), buffers, &unoptimised())
}

fn assert_all_equal(region: &GBufferRegion, buffers: [Words; 8], expected: u32) -> Result<()> {
    for buffer in buffers {
        assert_eq!(read(region, buffer)?, [expected]);
    }
    Ok(())
}

fn largest_submission(driver: &Driver) -> usize {
    driver.submissions().iter().map(|submission| submission.command_buffers).max().unwrap()
}

/// Calls `work` while nothing finishes, and gives the command buffers in flight when it blocks.
fn in_flight_when_blocked(
    driver: &Driver,
    work: impl FnOnce() -> Result<()> + Send,
) -> Result<usize> {
    let finished = driver.submissions().len();
    driver.hold();
    std::thread::scope(|scope| {
        let worker = scope.spawn(work);
        driver.wait_until_blocked();
        let held = driver.submissions().split_off(finished);
        driver.release_all();
        worker.join().unwrap()?;
        Ok(held.iter().map(|submission| submission.command_buffers).sum())
    })
}

#[test]
fn a_deep_and_wide_graph_is_one_small_submission() {
    on_wrapped_driver("command_buffers::a_deep_and_wide_graph_is_one_small_submission", |driver| {
        let region = &mut GBufferRegion::new(&Owner::Gexec.open(driver)?);
        let mut plan = chains(region, 2100)?;
        driver.reset();
        plan.run(region)?.wait()?;
        assert_eq!((driver.submissions().len(), plan.stats().passes), (1, 256));
        assert!((512..=MOST_IN_A_SUBMISSION).contains(&largest_submission(driver)));
        assert_all_equal(region, plan.output(), 2100)
    });
}

#[test]
fn a_profile_times_each_of_thousands_of_dispatches() {
    let name = "command_buffers::a_profile_times_each_of_thousands_of_dispatches";
    on_wrapped_driver(name, |driver| {
        let region = &mut GBufferRegion::new(&Owner::Gexec.open(driver)?);
        let mut plan = chains(region, 300)?;
        let in_flight = in_flight_when_blocked(driver, || {
            let profile = plan.profile(region)?.wait()?;
            assert_eq!(profile.timings().len(), 2400);
            assert!(profile.timings().iter().all(|timing| timing.time() > Duration::ZERO));
            Ok(())
        })?;
        assert!(in_flight <= MOST_IN_FLIGHT, "{in_flight}");
        assert!(largest_submission(driver) <= MOST_IN_A_SUBMISSION);
        assert_all_equal(region, plan.output(), 300)
    });
}

#[test]
fn timestamps_are_resolved_after_their_run_has_finished() {
    let name = "command_buffers::timestamps_are_resolved_after_their_run_has_finished";
    on_wrapped_driver(name, |driver| {
        let Counting { region, data, plan } = &mut Counting::new(&Owner::Gexec.open(driver)?)?;
        for way in WAYS {
            driver.hold();
            let profile = plan.profile(region)?.map(|profile| profile.total());
            let mut both = region.read(*data)?.zip(profile);
            let before = driver.submissions().len();
            assert!(both.try_take()?.is_none());
            assert_eq!(driver.submissions().len(), before);
            driver.release_all();
            assert!(way.take(both)?.1 > Duration::ZERO);
            assert_eq!(driver.submissions().len(), before + 1);
        }
        Ok(())
    });
}

#[test]
fn runs_of_several_plans_wait_for_room() {
    on_wrapped_driver("command_buffers::runs_of_several_plans_wait_for_room", |driver| {
        let region = &mut GBufferRegion::new(&Owner::Gexec.open(driver)?);
        let mut plans = [chains(region, 100)?, chains(region, 100)?];
        let in_flight = in_flight_when_blocked(driver, || {
            (0..24).try_for_each(|index| plans[index % 2].run(region).map(drop))
        })?;
        assert!((MOST_IN_FLIGHT * 3 / 4..=MOST_IN_FLIGHT).contains(&in_flight), "{in_flight}");
        plans.iter().try_for_each(|plan| assert_all_equal(region, plan.output(), 1200))
    });
}

#[test]
fn thousands_of_writes_wait_for_room() {
    on_wrapped_driver("command_buffers::thousands_of_writes_wait_for_room", |driver| {
        let Counting { region, data, .. } = &mut Counting::new(&Owner::Gexec.open(driver)?)?;
        let in_flight = in_flight_when_blocked(driver, || {
            (1..=2500).try_for_each(|value| region.write(*data, &[value]))
        })?;
        assert!(in_flight <= MOST_IN_FLIGHT, "{in_flight}");
        assert_eq!(read(region, *data)?, [2500]);
        Ok(())
    });
}

#[test]
fn many_runs_in_one_encoder_merge_their_passes() {
    on_wrapped_driver("command_buffers::many_runs_in_one_encoder_merge_their_passes", |driver| {
        let gpu = Owner::Gexec.open(driver)?;
        let region = &mut GBufferRegion::new(&gpu);
        let mut plan = chains(region, 100)?;
        let mut command_buffers_of = |runs| -> Result<usize> {
            driver.reset();
            let mut encoder = new_encoder(&gpu);
            let runs = (0..runs).map(|_| plan.encode(region, &mut encoder));
            let runs = runs.collect::<Result<Vec<_>>>()?;
            gpu.queue().submit([encoder.finish()]);
            runs.into_iter().try_for_each(|run| run.wait().map(drop))?;
            Ok(largest_submission(driver))
        };
        assert!(command_buffers_of(25)? < 1200);
        // Once those have run, a run has all its passes again.
        assert!(command_buffers_of(1)? > 200);
        assert_all_equal(region, plan.output(), 2600)
    });
}

#[test]
fn polling_a_busy_device_does_not_flood_its_queue() {
    let name = "command_buffers::polling_a_busy_device_does_not_flood_its_queue";
    on_wrapped_driver(name, |driver| {
        let Counting { region, data, .. } = &Counting::new(&Owner::Application.open(driver)?)?;
        driver.hold();
        let mut items = region.read(*data)?;
        for _ in 0..20_000 {
            assert_eq!(items.try_take()?, None);
        }
        assert!(driver.submissions().len() < 4096);
        driver.release_all();
        assert_eq!(Way::TryTake.take(items)?, [1]);
        Ok(())
    });
}
