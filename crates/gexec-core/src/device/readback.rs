//! Results on their way from the GPU.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::follow_up::FollowUp;
use super::progress;
#[cfg(not(target_family = "wasm"))]
use super::signal::Awaited;
use super::signal::Signal;
use crate::base::error::{Error, Result};
use crate::device::Gpu;

/// How long an idle queue is given before the work counts as not submitted. Another thread may be
/// about to submit it, or be in the middle of its callback.
const GRACE_MILLISECONDS: u32 = 1000;

/// What holds wgpu's objects is `Send + Sync` exactly where they are.
pub(crate) trait Finish<T>: FnOnce() -> Result<T> + wgpu::WasmNotSendSync {}

impl<T, F: FnOnce() -> Result<T> + wgpu::WasmNotSendSync> Finish<T> for F {}

/// A value that the GPU will deliver. [`wait`](Self::wait) for it, [`try_take`](Self::try_take)
/// it once a frame, or `.await` it on any executor. Dropping it is harmless.
///
/// If the device is lost first, all three give [`Error::DeviceLost`].
pub struct Readback<T> {
    gpu: Gpu,
    submission: Option<wgpu::SubmissionIndex>,
    signals: Vec<Arc<Signal>>,
    /// Work that is not submitted yet. Its signals come after those of the work that it follows.
    follow_ups: Vec<FollowUp>,
    /// How many of the device's [late verdicts](super::late) are about its work, or earlier work.
    verdicts: u64,
    /// `None` once the value has been taken.
    finish: Option<Box<dyn Finish<T>>>,
    #[cfg(not(target_family = "wasm"))]
    awaited: Option<Arc<Awaited>>,
}

impl<T> Readback<T> {
    pub(crate) fn new(
        gpu: &Gpu,
        signals: Vec<Arc<Signal>>,
        finish: impl Finish<T> + 'static,
    ) -> Self {
        Self {
            gpu: gpu.clone(),
            submission: None,
            signals,
            follow_ups: Vec::new(),
            verdicts: gpu.late_errors().watched(),
            finish: Some(Box::new(finish)),
            #[cfg(not(target_family = "wasm"))]
            awaited: None,
        }
    }

    pub(crate) fn submitted(mut self, submission: Option<wgpu::SubmissionIndex>) -> Self {
        self.signals.iter().for_each(|signal| signal.mark_submitted());
        self.submission = submission;
        self.verdicts = self.gpu.late_errors().watched();
        self
    }

    /// What `finish` makes once this has succeeded, and `follow_up` has run after it.
    pub(crate) fn followed_by<U>(
        mut self,
        follow_up: FollowUp,
        finish: impl Finish<U> + 'static,
    ) -> Readback<U>
    where
        T: 'static,
    {
        let (gpu, submission) = (self.gpu.clone(), self.submission.clone());
        let signals = [&self.signals[..], follow_up.signals()].concat();
        let mut follow_ups = std::mem::take(&mut self.follow_ups);
        follow_ups.push(follow_up);
        let both = Readback::new(&gpu, signals, move || self.take().and_then(|_| finish()));
        Readback { submission, follow_ups, ..both }
    }

    /// Also waits for `verdict`, and fails if that does.
    pub(crate) fn subject_to(mut self, verdict: Option<Arc<Signal>>) -> Self {
        self.signals.extend(verdict);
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
        while let Some(signal) = self.advance()? {
            progress::wait(&self.gpu, self.submission.clone(), &signal)?;
            if !signal.is_settled() {
                // If gexec submitted the work, another thread is running its callback, so there is no deadline.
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
            progress::poll(&self.gpu)?;
        }
        let is_ready = self.advance()?.is_none() && self.has_its_verdicts(None);
        if is_ready { self.take().map(Some) } else { Ok(None) }
    }

    /// Delivers what `f` makes of the value.
    pub fn map<U>(mut self, f: impl FnOnce(T) -> U + Send + Sync + 'static) -> Readback<U>
    where
        T: 'static,
    {
        let (gpu, submission) = (self.gpu.clone(), self.submission.clone());
        let signals = self.signals.clone();
        let follow_ups = std::mem::take(&mut self.follow_ups);
        let mapped = Readback::new(&gpu, signals, move || self.take().map(f));
        Readback { submission, follow_ups, ..mapped }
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
        let follow_ups = self.follow_ups.drain(..).chain(other.follow_ups.drain(..)).collect();
        let zipped = Readback::new(&gpu, signals, move || Ok((self.take()?, other.take()?)));
        Readback { follow_ups, ..zipped }
    }

    /// The signal to wait for. After one has failed, the others do not matter.
    fn pending(&self) -> Option<&Arc<Signal>> {
        for signal in &self.signals {
            // Another thread may settle a signal at any time, so each is looked at only once.
            match signal.outcome() {
                None => return Some(signal),
                Some(Err(_)) => break,
                Some(Ok(_)) => {}
            }
        }
        None
    }

    /// Submits the follow-ups that are due, and gives the signal to wait for next, if any.
    fn advance(&mut self) -> Result<Option<Arc<Signal>>> {
        // The signal is chosen before the follow-ups are submitted. So if it belongs to a follow-up,
        // the work before that has settled, and the loop below is sure to submit it.
        let pending = self.pending().cloned();
        while let Some(due) = self.follow_ups.iter().position(FollowUp::is_due) {
            let submission = self.follow_ups.remove(due).submit(&self.gpu)?;
            self.verdicts = self.gpu.late_errors().watched();
            if self.submission.is_some() {
                self.submission = submission;
            }
        }
        Ok(pending)
    }

    /// A browser can map the buffer before it tells that it has refused the copy into it.
    fn has_its_verdicts(&self, waker: Option<&Waker>) -> bool {
        self.signals.iter().any(|signal| matches!(signal.outcome(), Some(Err(_))))
            || self.gpu.late_errors().have_arrived(self.verdicts, waker)
    }

    fn take(&mut self) -> Result<T> {
        let finish = self.finish.take();
        let finish =
            finish.ok_or_else(|| Error::invalid("a readback", "its value was taken before"))?;
        // gexec checks the device after its own submissions, but cannot after the application's.
        if !self.signals.iter().all(|signal| signal.is_submitted()) {
            self.gpu.check_alive()?;
        }
        self.gpu.late_errors().take()?;
        for signal in &self.signals {
            if let Some(Err(error)) = signal.outcome() {
                return Err(error.clone());
            }
        }
        finish()
    }

    /// Has the device polled until `signal` settles.
    #[cfg(not(target_family = "wasm"))]
    fn keep_polling(&mut self, signal: Arc<Signal>) -> Result<()> {
        if self.awaited.as_ref().is_none_or(|awaited| !Arc::ptr_eq(&awaited.0, &signal)) {
            let awaited = Arc::new(Awaited(signal));
            self.gpu.poller().watch(&self.gpu, &awaited)?;
            self.awaited = Some(awaited);
        }
        Ok(())
    }

    /// A browser polls the device by itself.
    #[cfg(target_family = "wasm")]
    fn keep_polling(&mut self, _: Arc<Signal>) -> Result<()> {
        Ok(())
    }
}

impl<T> Future for Readback<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        while let Some(signal) = self.advance()? {
            signal.wake_when_settled(context.waker());
            // It may have settled before the waker was in place.
            if !signal.is_settled() {
                self.keep_polling(signal)?;
                return Poll::Pending;
            }
        }
        if !self.has_its_verdicts(Some(context.waker())) {
            return Poll::Pending;
        }
        Poll::Ready(self.take())
    }
}

impl<T> fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Readback").field("ready", &self.pending().is_none()).finish_non_exhaustive()
    }
}
