//! The news that the GPU has got past a point in an encoder, or never will.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;

use crate::base::error::{Error, Result};
use crate::base::sync::lock;

#[derive(Debug, Default)]
pub(crate) struct Signal {
    /// A few words such as a run's status, or none.
    outcome: OnceLock<Result<Vec<u32>>>,
    /// Whether gexec itself submitted the encoder, so that waiting is sure to end.
    submitted: AtomicBool,
    wakers: Mutex<Vec<Waker>>,
}

/// The sending end, which lives in a wgpu callback. wgpu drops those with their encoder.
pub(crate) struct Trigger(Arc<Signal>);

/// A signal that a future is waiting for. The device is polled for it while this is alive.
#[cfg(not(target_family = "wasm"))]
#[derive(Debug)]
pub(super) struct Awaited(pub(super) Arc<Signal>);

impl Signal {
    pub(crate) fn new() -> (Arc<Self>, Trigger) {
        let signal = Arc::<Self>::default();
        (signal.clone(), Trigger(signal))
    }

    /// Settles when the GPU has run `encoder`. wgpu also settles it if a lost device refused the
    /// encoder, so it proves nothing unless the device was alive after the submission.
    pub(crate) fn after(encoder: &wgpu::CommandEncoder) -> Arc<Self> {
        let (signal, trigger) = Self::new();
        encoder.on_submitted_work_done(move || trigger.fire(Ok(Vec::new())));
        signal
    }

    /// Settles when the GPU has run all that was submitted so far.
    pub(super) fn after_submitted_work(queue: &wgpu::Queue) -> Arc<Self> {
        let (signal, trigger) = Self::new();
        queue.on_submitted_work_done(move || trigger.fire(Ok(Vec::new())));
        signal
    }

    pub(crate) fn outcome(&self) -> Option<&Result<Vec<u32>>> {
        self.outcome.get()
    }

    /// The words that it delivered, or why there are none.
    pub(crate) fn words(&self) -> Result<&[u32]> {
        self.outcome().ok_or(Error::NotSubmitted {})?.as_deref().map_err(Error::clone)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.outcome().is_some()
    }

    pub(crate) fn mark_submitted(&self) {
        self.submitted.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_submitted(&self) -> bool {
        self.submitted.load(Ordering::Relaxed)
    }

    pub(crate) fn is_in_flight(&self) -> bool {
        self.is_submitted() && !self.is_settled()
    }

    pub(crate) fn wake_when_settled(&self, waker: &Waker) {
        let mut wakers = lock(&self.wakers);
        if !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
    }

    /// Settles with `error`, unless it has settled already.
    pub(super) fn fail(&self, error: Error) {
        self.settle(Err(error));
    }

    fn settle(&self, outcome: Result<Vec<u32>>) {
        self.outcome.get_or_init(|| outcome);
        let wakers = std::mem::take(&mut *lock(&self.wakers));
        wakers.into_iter().for_each(Waker::wake);
    }
}

impl Trigger {
    pub(crate) fn fire(self, outcome: Result<Vec<u32>>) {
        self.0.settle(outcome);
    }
}

impl Drop for Trigger {
    fn drop(&mut self) {
        self.0.fail(Error::NotSubmitted {});
    }
}
