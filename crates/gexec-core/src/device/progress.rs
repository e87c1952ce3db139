//! Makes native wgpu run the callbacks of finished work, and survives a lost device meanwhile.
//!
//! wgpu runs callbacks only inside `Device::poll` and `Queue::submit`. Only `poll` can block, but
//! it panics if the driver reports a lost device. An empty submission never panics, but it costs
//! more. So the choice depends on what would become of the panic:
//!
//! | Device | Without blocking | Blocking |
//! | --- | --- | --- |
//! | gexec's own | `poll`, caught silently | `poll`, caught silently |
//! | The application's | An empty submission | `poll`, caught after the panic hook has run |
//! | Any, with `panic = "abort"` | An empty submission | Empty submissions with pauses between |

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::signal::Signal;
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::device::Gpu;

/// The time between two empty submissions, for each earlier one that the GPU has not reached yet.
/// A caller that polls without pause during 10 seconds of work thus queues 1,000 of them.
const SPACING: Duration = Duration::from_micros(20);
/// Work that ends this soon is over before a sleeping thread would wake.
const SPIN_TIME: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// Runs the callbacks of the work that has finished, without blocking.
pub(super) fn poll(gpu: &Gpu) -> Result<()> {
    // A browser runs callbacks by itself.
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    gpu.check_alive()?;
    if gpu.loss().can_catch_silently() {
        poll_device(gpu, wgpu::PollType::Poll)
    } else {
        gpu.empty_submissions().submit_if_due(gpu)
    }
}

/// Blocks until `signal` settles or `submission` is done. `None` stands for all submitted work.
///
/// The signal may still be unsettled afterwards: its encoder may not have been submitted, or
/// another thread may be about to run its callback.
pub(crate) fn wait(
    gpu: &Gpu,
    submission: Option<wgpu::SubmissionIndex>,
    signal: &Signal,
) -> Result<()> {
    gpu.check_alive()?;
    if cfg!(panic = "unwind") {
        let wait = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        return poll_device(gpu, wait);
    }
    let (start, all_work) = (Instant::now(), Signal::after_submitted_work(gpu.queue()));
    while !signal.is_settled() && !all_work.is_settled() {
        pause(start.elapsed());
        poll(gpu)?;
    }
    Ok(())
}

/// Pauses between two polls, for a small part of the time that was `waited` so far.
pub(super) fn pause(waited: Duration) {
    if waited < SPIN_TIME {
        std::thread::yield_now();
    } else {
        std::thread::sleep((waited / 32).min(LONGEST_PAUSE));
    }
}

fn poll_device(gpu: &Gpu, poll_type: wgpu::PollType) -> Result<()> {
    match gpu.loss().catch(gpu.device(), || gpu.device().poll(poll_type))? {
        // OpenGL gives up after four seconds even when no timeout was asked for.
        Ok(_) | Err(wgpu::PollError::Timeout) => Ok(()),
        Err(error) => Err(Error::device("waiting for the device", error)),
    }
}

/// Spaces out the empty submissions that stand in for `Device::poll`, because each of them stays
/// in the queue until the work before it is done.
#[derive(Debug, Default)]
pub(crate) struct EmptySubmissions {
    latest: Mutex<Option<Instant>>,
    /// Each unfinished submission holds a clone.
    unfinished: Arc<()>,
}

impl EmptySubmissions {
    fn submit_if_due(&self, gpu: &Gpu) -> Result<()> {
        let spacing = SPACING * (Arc::strong_count(&self.unfinished) - 1) as u32;
        {
            let mut latest = lock(&self.latest);
            if latest.is_some_and(|latest| latest.elapsed() < spacing) {
                return Ok(());
            }
            *latest = Some(Instant::now());
        }
        gpu.scoped(|| "polling the device".to_owned(), || gpu.queue().submit([]))?;
        let unfinished = self.unfinished.clone();
        gpu.queue().on_submitted_work_done(move || drop(unfinished));
        Ok(())
    }
}
