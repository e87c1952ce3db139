//! A lost device is an error: never a panic, a hang, or success for work that did not run.

use std::sync::mpsc;

use gexec::prelude::*;
use gexec::texel::R32Uint;
use gexec::{Error, Result, wgpu};
use gexec_tests::assert_error;

use crate::common::*;
use crate::driver::Driver;
use crate::process::{on_wrapped_driver, take_panics};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Submit,
    Wait,
    Destroy,
}

impl Cause {
    fn strike(self, driver: &Driver, gpu: &Gpu) {
        println!("lost by {self:?}");
        match self {
            Self::Submit => driver.lose_at_submit(),
            Self::Wait => driver.lose_at_wait(),
            Self::Destroy => gpu.device().destroy(),
        }
    }
}

#[track_caller]
fn assert_lost<T>(result: Result<T>) {
    let error = assert_error(result, &["the device is lost", "make a new `Gpu`"]);
    assert!(matches!(error, Error::DeviceLost { .. }));
}

/// wgpu panics when a blocking wait is the first to learn of the loss. gexec catches that, but only
/// on a device of its own can it keep the panic hook from running.
#[track_caller]
fn assert_panics_of_blocking_wait(owner: Owner) {
    assert_eq!(take_panics(), usize::from(owner == Owner::Application));
}

/// The calls that submit work, each of which can be the first to meet the loss.
const SUBMITTING_CALLS: [fn(&mut Counting) -> Result<()>; 7] = [
    |it| it.plan.run(&mut it.region).map(drop),
    |it| it.plan.profile(&mut it.region).map(drop),
    |it| it.region.read(it.data).map(drop),
    |it| it.region.write(it.data, &[5]),
    |it| it.region.upload(&[5_u32; 1000]).map(drop),
    |it| it.region.reserve(it.data, 1000),
    |it| increment().apply(it.region.gpu(), &[5]).map(drop),
];

#[test]
fn every_call_fails_from_the_first_on() {
    on_wrapped_driver("loss::every_call_fails_from_the_first_on", |driver| {
        for owner in OWNERS {
            for cause in [Cause::Submit, Cause::Wait, Cause::Destroy] {
                for first_call in SUBMITTING_CALLS {
                    let gpu = owner.open(driver)?;
                    let mut counting = Counting::new(&gpu)?;
                    cause.strike(driver, &gpu);
                    assert_lost(first_call(&mut counting));

                    SUBMITTING_CALLS.iter().for_each(|call| assert_lost(call(&mut counting)));
                    let Counting { region, data, plan } = &mut counting;
                    assert_lost(plan.encode(region, &mut new_encoder(&gpu)));
                    assert_lost(increment().compile(region, &(), *data));
                    let uncached = GProgram::<(), Words>::each("new", |&l| l, "data[i] = 0u;")?;
                    assert_lost(uncached.into_execution().compile(region, &(), *data));
                    assert_lost(region.buffer::<u32>(1));
                    assert_lost(region.texture::<R32Uint, 2>([1, 1]));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn work_in_flight_fails_however_it_is_taken() {
    on_wrapped_driver("loss::work_in_flight_fails_however_it_is_taken", |driver| {
        for owner in OWNERS {
            for cause in [Cause::Wait, Cause::Destroy] {
                for way in WAYS {
                    let gpu = owner.open(driver)?;
                    let Counting { region, data, plan } = &mut Counting::new(&gpu)?;
                    driver.hold();
                    let (run, items) = (plan.run(region)?, region.read(*data)?);
                    let (profile, never_taken) = (plan.profile(region)?, region.read(*data)?);
                    cause.strike(driver, &gpu);
                    assert_lost(way.take(run));
                    if (cause, way) == (Cause::Wait, Way::Wait) {
                        assert_panics_of_blocking_wait(owner);
                    }
                    assert_lost(way.take(items));
                    assert_lost(way.take(profile));
                    drop(never_taken);
                    assert_eq!(take_panics(), 0);
                }
            }
        }
        Ok(())
    });
}

#[test]
fn work_that_the_application_fails_to_submit_is_not_done() {
    on_wrapped_driver("loss::work_that_the_application_fails_to_submit_is_not_done", |driver| {
        for owner in OWNERS {
            for cause in [Cause::Submit, Cause::Destroy] {
                for way in WAYS {
                    let gpu = owner.open(driver)?;
                    let Counting { region, data, plan } = &mut Counting::new(&gpu)?;
                    let mut encoder = new_encoder(&gpu);
                    let run = plan.encode(region, &mut encoder)?;
                    let items = region.encode_read(&mut encoder, *data)?;
                    cause.strike(driver, &gpu);
                    gpu.queue().submit([encoder.finish()]);
                    // With a driver that answers again, wgpu calls the refused work done.
                    driver.reset();
                    gpu.device().poll(wgpu::PollType::Poll).unwrap();
                    assert_lost(way.take(run));
                    assert_lost(way.take(items));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_run_that_waits_for_earlier_runs_fails() {
    on_wrapped_driver("loss::a_run_that_waits_for_earlier_runs_fails", |driver| {
        for owner in OWNERS {
            let Counting { region, plan, .. } = &mut Counting::new(&owner.open(driver)?)?;
            driver.hold();
            for _ in 0..64 {
                plan.run(region)?;
            }
            std::thread::scope(|scope| {
                let blocked = scope.spawn(|| plan.run(region));
                driver.wait_until_blocked();
                driver.lose_at_wait();
                assert_lost(blocked.join().unwrap());
            });
            assert_panics_of_blocking_wait(owner);
        }
        Ok(())
    });
}

#[test]
fn the_applications_callback_still_hears_of_the_loss() {
    on_wrapped_driver("loss::the_applications_callback_still_hears_of_the_loss", |driver| {
        let first = Owner::Application.open(driver)?;
        let (sender, reasons) = mpsc::channel();
        first.device().set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
        let gpu = Gpu::from_device(first.device(), first.queue());
        let Counting { region, plan, .. } = &mut Counting::new(&gpu)?;
        driver.lose_at_submit();
        assert_lost(plan.run(region));
        assert_eq!(reasons.try_recv(), Ok(wgpu::DeviceLostReason::Unknown));

        // The cure that the error gives works.
        assert_eq!(increment().apply(&Owner::Gexec.open(driver)?, &[1])?, [2]);
        Ok(())
    });
}

#[test]
fn a_panic_of_the_application_is_not_taken_for_a_loss() {
    on_wrapped_driver("loss::a_panic_of_the_application_is_not_taken_for_a_loss", |driver| {
        let gpu = Owner::Gexec.open(driver)?;
        let Counting { region, data, plan } = &mut Counting::new(&gpu)?;
        driver.hold();
        let run = plan.run(region)?;
        gpu.queue().on_submitted_work_done(|| panic!("the application's own"));
        driver.release_all();
        assert!(std::thread::spawn(|| run.wait()).join().is_err());
        assert_eq!(take_panics(), 1);
        assert_eq!(region.read(*data)?.wait()?, [2]);
        Ok(())
    });
}
