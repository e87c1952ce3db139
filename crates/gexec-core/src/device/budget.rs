//! Keeps the command buffers of one [`Gpu`] well below Metal's limit of 4,096.
//!
//! wgpu turns an encoder into several of the back end's command buffers: two for each pass, and
//! one for each stretch of copies. Metal blocks while 4,096 of them are unfinished, and wgpu loses
//! the device if that many are not submitted yet. The scheduler caps the passes of one run, and this
//! module caps the sum over many runs. To be tested everywhere, it applies to all back ends, except
//! that only Metal ever refuses work.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::progress;
use super::signal::Signal;
use crate::base::error::{Limit, Result};
use crate::base::sync::lock;
use crate::device::Gpu;

/// The most unfinished command buffers in gexec's own submissions. A further one waits.
const MOST_SUBMITTED: usize = 2048;
/// With more unfinished command buffers in the application's encoders, a run takes only one pass.
const MERGE_PASSES_ABOVE: usize = 1024;
/// The most unfinished command buffers in the application's encoders on Metal.
const MOST_ENCODED_ON_METAL: Limit = Limit {
    name: "gexec's share of Metal's 4,096 command buffers",
    allowed: 3072,
    cure: "submit the encoder and go on in a new one, or use `repeat` in one plan",
};

/// An upper bound on the command buffers of one submission with this many passes. The three others
/// are the copies before and after the passes, and the barriers that wgpu puts in front.
fn of_submission(passes: usize) -> usize {
    2 * passes + 3
}

/// What a run adds to an encoder. Its last copies share a command buffer with the next run's first.
fn of_encoded_run(passes: usize) -> usize {
    2 * passes + 1
}

#[derive(Debug, Default)]
pub(crate) struct Budget {
    submitted: Counter,
    /// gexec's own submissions that may be unfinished, oldest first.
    in_flight: Mutex<VecDeque<InFlight>>,
    encoded: Counter,
}

#[derive(Debug)]
struct InFlight {
    submission: Option<wgpu::SubmissionIndex>,
    done: Arc<Signal>,
    _reservation: Reservation,
}

impl Budget {
    /// Submits `encoder`, which has `passes` passes, once there is room for its command buffers.
    pub(crate) fn submit(
        &self,
        gpu: &Gpu,
        what: &str,
        encoder: wgpu::CommandEncoder,
        passes: usize,
    ) -> Result<Option<wgpu::SubmissionIndex>> {
        // A browser cannot wait, and paces its queue by itself.
        if cfg!(target_family = "wasm") {
            return gpu.submit_at_once(what, encoder);
        }
        let reservation = self.wait_for_room(gpu, of_submission(passes).min(MOST_SUBMITTED))?;
        let done = Signal::after(&encoder);
        let submission = gpu.submit_at_once(what, encoder)?;
        let entry = InFlight { submission: submission.clone(), done, _reservation: reservation };
        lock(&self.in_flight).push_back(entry);
        Ok(submission)
    }

    fn wait_for_room(&self, gpu: &Gpu, command_buffers: usize) -> Result<Reservation> {
        loop {
            let mut in_flight = lock(&self.in_flight);
            while in_flight.front().is_some_and(|oldest| oldest.done.is_settled()) {
                in_flight.pop_front();
            }
            if let Some(reservation) = self.submitted.reserve(command_buffers, MOST_SUBMITTED) {
                return Ok(reservation);
            }
            let oldest = in_flight.pop_front();
            drop(in_flight);
            match oldest {
                Some(oldest) => progress::wait(gpu, oldest.submission.clone(), &oldest.done)?,
                // Other threads hold the whole budget, and are submitting or waiting right now.
                None => std::thread::sleep(std::time::Duration::from_millis(1)),
            }
        }
    }

    /// Makes room for a run of `passes` passes in an encoder of the application's, and tells
    /// whether they must be merged. That leaves the `fewest`.
    pub(crate) fn add_run(
        &self,
        gpu: &Gpu,
        encoder: &wgpu::CommandEncoder,
        [passes, fewest]: [usize; 2],
    ) -> Result<Passes> {
        let backend = gpu.info().backend;
        let (passes, reservation) = self.reserve_run(backend, passes, fewest).or_else(|_| {
            // An encoder counts until it has run, because wgpu does not tell when it is submitted.
            progress::wait(gpu, None, &Signal::after_submitted_work(gpu.queue()))?;
            self.reserve_run(backend, passes, fewest)
        })?;
        encoder.on_submitted_work_done(move || drop(reservation));
        Ok(passes)
    }

    fn reserve_run(
        &self,
        backend: wgpu::Backend,
        passes: usize,
        fewest: usize,
    ) -> Result<(Passes, Reservation)> {
        if let Some(reservation) = self.encoded.reserve(of_encoded_run(passes), MERGE_PASSES_ABOVE)
        {
            return Ok((Passes::AsScheduled, reservation));
        }
        let most = match backend {
            wgpu::Backend::Metal => MOST_ENCODED_ON_METAL.allowed as usize,
            _ => usize::MAX,
        };
        let reservation = self.encoded.reserve(of_encoded_run(fewest), most).ok_or_else(|| {
            let needed = self.encoded.total() + of_encoded_run(fewest);
            MOST_ENCODED_ON_METAL.error(needed as u64, "encoding one more run".to_owned())
        })?;
        Ok((Passes::Merged, reservation))
    }
}

/// How a run is divided into passes. Results never depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passes {
    AsScheduled,
    Merged,
}

/// A number of command buffers.
#[derive(Debug, Default)]
struct Counter(Arc<AtomicUsize>);

/// A part of a [`Counter`], which is taken off it again when this is dropped.
#[derive(Debug)]
struct Reservation {
    total: Arc<AtomicUsize>,
    count: usize,
}

impl Counter {
    fn total(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Adds `count`, unless the total would then be more than `most`.
    fn reserve(&self, count: usize, most: usize) -> Option<Reservation> {
        let before = self.0.fetch_add(count, Ordering::Relaxed);
        let reservation = Reservation { total: self.0.clone(), count };
        (before + count <= most).then_some(reservation)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.total.fetch_sub(self.count, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use wgpu::Backend;

    use super::*;
    use crate::schedule::MOST_PASSES;

    #[test]
    fn the_largest_submission_fits_beside_full_encoders() {
        let largest = of_submission(MOST_PASSES);
        assert!(2 * largest <= MOST_SUBMITTED);
        assert!(largest + (MOST_ENCODED_ON_METAL.allowed as usize) < 4096);
    }

    #[test]
    fn encoded_runs_are_merged_and_then_refused_only_on_metal() {
        let budget = Budget::default();
        let runs = (0..4096).map_while(|_| budget.reserve_run(Backend::Metal, 100, 1).ok());
        let runs: Vec<_> = runs.collect();
        let scheduled = runs.iter().take_while(|(passes, _)| *passes == Passes::AsScheduled);
        assert_eq!((scheduled.count(), runs.len(), budget.encoded.total()), (5, 694, 3072));

        let error = budget.reserve_run(Backend::Metal, 1, 1).unwrap_err().to_string();
        assert!(error.contains("needs 3075") && error.contains("submit the encoder"), "{error}");
        assert_eq!(budget.reserve_run(Backend::Vulkan, 100, 1).unwrap().0, Passes::Merged);

        drop(runs);
        assert_eq!(budget.reserve_run(Backend::Metal, 100, 1).unwrap().0, Passes::AsScheduled);
    }
}
