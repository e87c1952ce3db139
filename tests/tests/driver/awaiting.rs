//! The one thread of a `Gpu` that serves its awaited readbacks.

use std::fs;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use gexec::{Error, Readback, Result};

use crate::common::*;
use crate::process::{on_wrapped_driver, take_panics};

/// A readback that was polled once as a future, and is polled again only after it is woken.
struct Task<T> {
    readback: Readback<T>,
    woken: Arc<Woken>,
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

impl<T> Task<T> {
    fn start(readback: Readback<T>) -> Self {
        let mut task = Self { readback, woken: Arc::default() };
        assert!(task.poll().is_pending());
        task
    }

    fn poll(&mut self) -> Poll<Result<T>> {
        let waker = Waker::from(self.woken.clone());
        Pin::new(&mut self.readback).poll(&mut Context::from_waker(&waker))
    }

    fn is_woken(&self) -> bool {
        self.woken.0.load(Ordering::SeqCst)
    }

    /// A readback that waits for several signals may be woken for each of them.
    fn finish(mut self) -> Result<T> {
        loop {
            wait_until(|| self.is_woken());
            self.woken.0.store(false, Ordering::SeqCst);
            if let Poll::Ready(outcome) = self.poll() {
                return outcome;
            }
        }
    }
}

/// The folders in `/proc` of gexec's threads.
fn readback_threads() -> Vec<PathBuf> {
    let threads = fs::read_dir("/proc/self/task").unwrap().map(|entry| entry.unwrap().path());
    let name_of = |thread: &PathBuf| fs::read_to_string(thread.join("comm")).unwrap_or_default();
    threads.filter(|thread| name_of(thread).trim() == "gexec readback").collect()
}

/// Returns once the only thread is asleep and has stopped waking up.
fn wait_until_asleep() {
    let [thread] = &readback_threads()[..] else { panic!("there is not exactly one thread") };
    let activity = || {
        let status = fs::read_to_string(thread.join("status")).unwrap();
        let lines = status.lines().filter(|line| line.contains("State") || line.contains("switch"));
        lines.collect::<String>()
    };
    wait_until(|| {
        let before = activity();
        std::thread::sleep(Duration::from_millis(200));
        before.contains("sleeping") && activity() == before
    });
}

#[test]
fn one_thread_serves_hundreds_and_ends_with_its_gpu() {
    on_wrapped_driver("awaiting::one_thread_serves_hundreds_and_ends_with_its_gpu", |driver| {
        for owner in OWNERS {
            let mut counting = Counting::new(&owner.open(driver)?)?;
            let Counting { region, data, plan } = &mut counting;
            assert!(readback_threads().is_empty());

            driver.hold();
            plan.run(region)?;
            let tasks = (0..300).map(|_| region.read(*data).map(Task::start));
            let tasks = tasks.collect::<Result<Vec<_>>>()?;
            wait_until(|| !readback_threads().is_empty());
            let threads = readback_threads();
            assert_eq!(threads.len(), 1);
            driver.release_all();
            for task in tasks {
                assert_eq!(task.finish()?, [2]);
            }
            wait_until_asleep();

            // The same thread wakes for more, and a future that is dropped does not keep it busy.
            driver.hold();
            let task = Task::start(region.read(*data)?);
            let submission = driver.latest();
            drop(Task::start(region.read(*data)?));
            driver.release_up_to(submission);
            assert_eq!(task.finish()?, [2]);
            wait_until_asleep();
            assert_eq!(readback_threads(), threads);

            drop(counting);
            wait_until(|| readback_threads().is_empty());
        }
        Ok(())
    });
}

#[test]
fn later_submissions_do_not_hold_up_an_earlier_one() {
    on_wrapped_driver("awaiting::later_submissions_do_not_hold_up_an_earlier_one", |driver| {
        for owner in OWNERS {
            let gpu = owner.open(driver)?;
            let Counting { region, data, plan } = &mut Counting::new(&gpu)?;
            driver.hold();
            let mut encoder = new_encoder(&gpu);
            let encoded = region.encode_read(&mut encoder, *data)?;
            gpu.queue().submit([encoder.finish()]);
            let early = region.read(*data)?;
            let last_early_submission = driver.latest();
            plan.run(region)?;

            let late = Task::start(region.read(*data)?);
            wait_until(|| !readback_threads().is_empty());
            let early = [encoded, early].map(Task::start);
            driver.release_up_to(last_early_submission);
            for task in early {
                assert_eq!(task.finish()?, [1]);
            }
            assert!(!late.is_woken());
            driver.release_all();
            assert_eq!(late.finish()?, [2]);
        }
        Ok(())
    });
}

#[test]
fn a_loss_wakes_every_waiter() {
    on_wrapped_driver("awaiting::a_loss_wakes_every_waiter", |driver| {
        for owner in OWNERS {
            for is_destroyed in [false, true] {
                let gpu = owner.open(driver)?;
                let Counting { region, data, .. } = &Counting::new(&gpu)?;
                driver.hold();
                let mut never_submitted = new_encoder(&gpu);
                let mut tasks = vec![Task::start(region.encode_read(&mut never_submitted, *data)?)];
                for _ in 0..100 {
                    tasks.push(Task::start(region.read(*data)?));
                }
                if is_destroyed {
                    gpu.device().destroy();
                } else {
                    driver.lose_at_wait();
                }
                for task in tasks {
                    assert!(matches!(task.finish(), Err(Error::DeviceLost { .. })));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn the_thread_outlives_a_panicking_callback() {
    on_wrapped_driver("awaiting::the_thread_outlives_a_panicking_callback", |driver| {
        let gpu = Owner::Gexec.open(driver)?;
        let Counting { region, data, .. } = &Counting::new(&gpu)?;
        for _ in 0..2 {
            driver.hold();
            let task = Task::start(region.read(*data)?);
            gpu.queue().on_submitted_work_done(|| panic!("the application's own"));
            driver.release_all();
            assert_eq!(task.finish()?, [1]);
            wait_until(|| take_panics() == 1);
        }
        Ok(())
    });
}
