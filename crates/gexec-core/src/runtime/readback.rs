//! Results on their way from the GPU.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use super::signal::Signal;
use super::taint::Suspect;
use crate::error::{Error, Result};
use crate::gpu::Gpu;

/// How long an idle queue is given before the work counts as not submitted. Another thread may be
/// about to submit it, or be in the middle of its callback.
const GRACE_MILLISECONDS: u32 = 1000;

/// What holds wgpu's objects is `Send + Sync` exactly where they are.
pub(crate) trait Finish<T>: FnOnce() -> Result<T> + wgpu::WasmNotSendSync {}

impl<T, F: FnOnce() -> Result<T> + wgpu::WasmNotSendSync> Finish<T> for F {}

/// A value that the GPU will deliver. [`wait`](Self::wait) for it, [`try_take`](Self::try_take)
/// it once a frame, or `.await` it on any executor. Dropping it is harmless.
pub struct Readback<T> {
    gpu: Gpu,
    submission: Option<wgpu::SubmissionIndex>,
    signals: Vec<Arc<Signal>>,
    suspects: Vec<Suspect>,
    /// `None` once the value has been taken.
    finish: Option<Box<dyn Finish<T>>>,
    /// Alive while a thread should poll the device for the future.
    awaited: Option<Arc<()>>,
}

impl<T> Readback<T> {
    pub(crate) fn new(
        gpu: &Gpu,
        signals: Vec<Arc<Signal>>,
        finish: impl Finish<T> + 'static,
    ) -> Self {
        let (gpu, suspects) = (gpu.clone(), Vec::new());
        Self {
            gpu,
            submission: None,
            signals,
            suspects,
            finish: Some(Box::new(finish)),
            awaited: None,
        }
    }

    pub(crate) fn submitted(mut self, submission: Option<wgpu::SubmissionIndex>) -> Self {
        self.signals.iter().for_each(|signal| signal.mark_submitted());
        self.submission = submission;
        self
    }

    /// What `finish` makes once this has succeeded and `signals`, of the same submission, have
    /// settled too.
    pub(crate) fn followed_by<U>(
        mut self,
        signals: Vec<Arc<Signal>>,
        finish: impl Finish<U> + 'static,
    ) -> Readback<U>
    where
        T: 'static,
    {
        let (gpu, submission) = (self.gpu.clone(), self.submission.clone());
        let signals = [self.signals.clone(), signals].concat();
        Readback::new(&gpu, signals, move || self.take().and_then(|_| finish()))
            .submitted(submission)
    }

    pub(crate) fn unless_faulty(mut self, suspects: Vec<Suspect>) -> Self {
        self.suspects = suspects;
        self
    }

    /// Blocks until the value is there. A browser cannot block: `.await` it there.
    ///
    /// If its encoder was dropped, or is still unsubmitted after a second, the result is
    /// [`Error::NotSubmitted`].
    pub fn wait(mut self) -> Result<T> {
        if cfg!(target_family = "wasm") && self.pending().is_some() {
            return Err(Error::invalid(
                "`wait`",
                "a browser cannot block; use `.await` or `try_take`",
            ));
        }
        let mut grace = GRACE_MILLISECONDS;
        while let Some(signal) = self.pending() {
            wait_for(&self.gpu, self.submission.clone())?;
            if !signal.is_settled() {
                // A callback that another thread has taken is sure to come.
                grace = grace
                    .checked_sub((!signal.is_in_flight()).into())
                    .ok_or(Error::NotSubmitted {})?;
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        self.take()
    }

    /// The value if it is there, without blocking. It can be taken once.
    pub fn try_take(&mut self) -> Result<Option<T>> {
        if self.pending().is_some() {
            self.gpu.device().poll(wgpu::PollType::Poll).map_err(polling_failed)?;
        }
        if self.pending().is_some() { Ok(None) } else { self.take().map(Some) }
    }

    /// Delivers what `f` makes of the value.
    pub fn map<U>(mut self, f: impl FnOnce(T) -> U + Send + Sync + 'static) -> Readback<U>
    where
        T: 'static,
    {
        let (gpu, submission) = (self.gpu.clone(), self.submission.clone());
        let (signals, suspects) = (self.signals.clone(), self.suspects.clone());
        let mapped = Readback::new(&gpu, signals, move || self.take().map(f));
        Readback { submission, suspects, ..mapped }
    }

    /// Delivers this value and that of `other`, which is on the same [`Gpu`], when both are there.
    pub fn zip<U: 'static>(mut self, mut other: Readback<U>) -> Readback<(T, U)>
    where
        T: 'static,
    {
        let gpu = self.gpu.clone();
        if !std::ptr::eq(gpu.device(), other.gpu.device()) {
            let problem = "the readbacks are on two `Gpu`s; wait for each by itself";
            return Readback::new(&gpu, Vec::new(), move || Err(Error::invalid("`zip`", problem)));
        }
        let signals = [&self.signals[..], &other.signals].concat();
        let suspects = [&self.suspects[..], &other.suspects].concat();
        Readback::new(&gpu, signals, move || Ok((self.take()?, other.take()?)))
            .unless_faulty(suspects)
    }

    fn pending(&self) -> Option<&Arc<Signal>> {
        let own = self.signals.iter().find(|signal| !signal.is_settled());
        own.or_else(|| {
            self.suspects.iter().flat_map(Suspect::signals).find(|run| run.is_in_flight())
        })
    }

    fn take(&mut self) -> Result<T> {
        let finish = self.finish.take();
        let finish =
            finish.ok_or_else(|| Error::invalid("a readback", "its value was taken before"))?;
        self.gpu.late_errors().take()?;
        for signal in &self.signals {
            if let Some(Err(error)) = signal.outcome() {
                return Err(error.clone());
            }
        }
        self.suspects.iter().try_for_each(Suspect::check)?;
        finish()
    }

    /// Native wgpu calls back only from within `poll`, which no executor knows to call.
    #[cfg(not(target_family = "wasm"))]
    fn keep_polling(&mut self) -> Result<()> {
        if self.awaited.is_none() {
            let awaited = Arc::downgrade(self.awaited.insert(Arc::default()));
            let (gpu, submission) = (self.gpu.clone(), self.submission.clone());
            let poll = move || {
                while awaited.strong_count() > 0 && wait_for(&gpu, submission.clone()).is_ok() {
                    std::thread::sleep(Duration::from_millis(1));
                }
            };
            let thread = std::thread::Builder::new().name("gexec readback".to_owned());
            thread.spawn(poll).map_err(polling_failed)?;
        }
        Ok(())
    }

    #[cfg(target_family = "wasm")]
    fn keep_polling(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Blocks until `submission`, or else all submitted work, is done.
pub(super) fn wait_for(gpu: &Gpu, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
    let wait = wgpu::PollType::Wait { submission_index, timeout: None };
    gpu.device().poll(wait).map(drop).map_err(polling_failed)
}

fn polling_failed(error: impl fmt::Display) -> Error {
    Error::device("waiting for the device", error)
}

impl<T> Future for Readback<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        while let Some(signal) = self.pending() {
            signal.wake_when_settled(context.waker());
            // It may have settled before the waker was in place.
            if !signal.is_settled() {
                self.keep_polling()?;
                return Poll::Pending;
            }
        }
        self.awaited = None;
        Poll::Ready(self.take())
    }
}

impl<T> fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Readback").field("ready", &self.pending().is_none()).finish_non_exhaustive()
    }
}
